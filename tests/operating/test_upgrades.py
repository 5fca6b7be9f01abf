"""Real processes on the data that the release b208d86 stored."""

import json
import re
import sqlite3
from contextlib import closing

from tests import releases
from tests.operating.acts import assert_whole
from tests.processes import eventually

# Rows that the lead or the team made, by columns that no migration has cause to change.
KEPT = {
    "intake_feed": "id, kind, name",
    "postmortems_decision": "id, action, path, reason",
    "postmortems_document": "id, digest, body",
    "postmortems_posting": "id, ref, document_id",
    "postmortems_pullrequest": "id, repo, number",
    "profiles_escape": "id, title, document_id",
    "profiles_storedplan": "id, public_id, item",
    "profiles_version": "number, kind, reason",
    "reports_recipient": "id, address",
    "reports_snapshot": "id, revision, markdown",
    "studies_rating": "id, mark, document_id",
    "studies_registration": "id, frozen_hash, study_id",
    "studies_storedstudy": "id, data, body",
    "team_person": "id, username, password",
    "team_token": "id, name, hashed_key",
}


def dump(path):
    with closing(sqlite3.connect(path)) as file:
        return list(file.iterdump())


def assert_has_all_of(installation, backup):
    with closing(sqlite3.connect(backup)) as stored:
        for table, columns in KEPT.items():
            rows = set(stored.execute(f"SELECT {columns} FROM {table}"))
            assert rows, table
            assert rows <= set(installation.sql(f"SELECT {columns} FROM {table}")), table


def rebuilds(installation):
    """How many have been asked for, and whether one is due."""
    [(asked_for, done_through)] = installation.sql("SELECT rebuilds, rebuild_after FROM postmortems_conventions")
    return asked_for, done_through is not None


def test_a_backup_is_upgraded_as_it_is_restored_and_is_itself_left_alone(install, database, tmp_path):
    here, backup = install(database), releases.write_backup(tmp_path)
    before = backup.read_bytes()
    assert here.run("restore", backup).startswith("Restored 90 runs and 97 documents into ")
    assert backup.read_bytes() == before
    asked_for, is_due = rebuilds(here)
    assert is_due

    # A command that prints figures doesn't wait for a server.
    report = json.loads(here.run("report", "--week", "2026-W30", "--format", "json"))
    assert "security" in {row["loop"] for row in report["lanes"]}
    assert rebuilds(here) == (asked_for, False)
    assert_has_all_of(here, backup)
    assert_whole(here)


def test_serve_backs_up_a_data_folder_migrates_it_and_derives_its_runs_again_only_once(install, tmp_path):
    here, backup = install("sqlite"), releases.write_backup(tmp_path)
    releases.write_data_folder(here.home)
    server = here.serve()
    kept = re.search(r"It is backed up as (\S+)", server.output)[1]
    assert dump(kept) == dump(backup)
    eventually(lambda: here.sql("SELECT id FROM postmortems_storedrun WHERE key = 'acme/shop#611'"))
    assert server.request("/api/v1/escapes/", token=releases.TOKEN)[0] == 200
    assert_has_all_of(here, backup)
    assert_whole(here)

    before = rebuilds(here)
    here.token()
    assert rebuilds(here) == before
    assert [str(path) for path in (here.home / "backups").iterdir()] == [kept]


def test_djangos_own_migrate_does_not_make_the_next_command_forget_to_derive_again(install):
    here = install("sqlite")
    releases.write_data_folder(here.home)
    here.run("migrate")
    here.token()
    assert rebuilds(here)[1]


def test_with_no_backup_there_is_no_migration(install):
    here = install("sqlite")
    database = releases.write_data_folder(here.home)
    before = dump(database)
    (here.home / "backups").write_text("in the way")
    done = here.attempt("serve", "--port", "0")
    assert (done.returncode, done.stderr.startswith("No backup was written")) == (1, True)
    assert dump(database) == before


def test_a_new_database_needs_no_backup_and_a_later_one_is_refused(install, database):
    here = install(database)
    here.token()
    assert not (here.home / "backups").exists()
    here.sql("INSERT INTO django_migrations (app, name, applied) VALUES ('postmortems', '9999_later', '2030-01-01')")
    done = here.attempt("serve", "--port", "0")
    assert (done.returncode, "is from a later version of Dialboard" in done.stderr) == (1, True)
