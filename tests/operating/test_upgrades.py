import re
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.operating.acts import await_snapshot, document, documents
from tests.operating.installation import Installation


@pytest.fixture(scope="module")
def earlier(tmp_path_factory):
    """A database with one run, from before the migrations of two apps."""
    folder = tmp_path_factory.mktemp("earlier")
    (folder / "run.yaml").write_bytes(document(1))
    source = Installation(folder / "home")
    source.run("ingest", folder / "run.yaml")
    source.run("migrate", "reports", "zero")
    source.run("migrate", "axes", "0005")
    source.sql(f"VACUUM INTO '{folder}/earlier'")
    return folder / "earlier"


def dump(path):
    with closing(sqlite3.connect(path)) as file:
        return list(file.iterdump())


def test_an_earlier_backup_is_upgraded_as_it_is_restored_and_is_itself_left_alone(install, database, earlier):
    here, before = install(database), earlier.read_bytes()
    assert here.run("restore", earlier).startswith("Restored 1 run and 1 document into ")
    assert (documents(here), earlier.read_bytes()) == ({document(1)}, before)
    here.serve()
    await_snapshot(here, runs=1)


def test_serve_backs_up_sqlite_before_a_migration_and_only_then(install, earlier):
    here = install("sqlite")
    here.home.mkdir()
    shutil.copyfile(earlier, here.home / "dialboard.sqlite3")
    kept = re.search(r"It is backed up as (\S+)", here.serve().output)[1]
    assert dump(kept) == dump(earlier)
    await_snapshot(here, runs=1)
    here.token()
    assert [str(path) for path in (here.home / "backups").iterdir()] == [kept]


def test_with_no_backup_there_is_no_migration(install, earlier):
    here = install("sqlite")
    here.home.mkdir()
    shutil.copyfile(earlier, here.home / "dialboard.sqlite3")
    (here.home / "backups").write_text("in the way")
    done = here.attempt("serve", "--port", "0")
    assert (done.returncode, done.stderr.startswith("No backup was written")) == (1, True)
    assert dump(here.home / "dialboard.sqlite3") == dump(earlier)


def test_a_new_database_needs_no_backup_and_a_later_one_is_refused(install, database):
    here = install(database)
    here.token()
    assert not (here.home / "backups").exists()
    here.sql("INSERT INTO django_migrations (app, name, applied) VALUES ('postmortems', '9999_later', '2030-01-01')")
    done = here.attempt("serve", "--port", "0")
    assert (done.returncode, "is from a later version of Dialboard" in done.stderr) == (1, True)
