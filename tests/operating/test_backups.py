import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.operating.acts import assert_whole, being_posted_to, document, documents, post
from tests.operating.installation import Installation
from tests.processes import dialboard

ADD = "from dialboard.reports.models import Recipient as R; print(R.objects.create(address='{}@acme.test').pk)"


def test_every_table_goes_to_postgres_and_back_and_no_id_is_used_twice(install, tmp_path):
    filling = ("shell", "-c", "from tests.operating.filling import fill; fill()")
    assert dialboard(tmp_path, *filling, DIALBOARD_DEMO="true", DATABASE_URL="").stderr == ""
    source = install("sqlite", home=tmp_path / "demo")
    before = source.contents()
    assert [table for table, rows in before.items() if not rows] == []

    for target in (install("postgres"), install("sqlite")):
        spent = int(source.python(ADD.format("gone")))
        source.sql(f"DELETE FROM reports_recipient WHERE id = {spent}")
        runs = len(before["postmortems_storedrun"])
        assert target.run("restore", source.run("backup")).startswith(f"Restored {runs:,} runs and ")
        assert target.contents() == before
        assert int(target.python(ADD.format("next"))) == spent + 1
        target.sql(f"DELETE FROM reports_recipient WHERE id = {spent + 1}")
        source = target


def test_a_backup_amid_posts_is_of_one_moment_and_serves_from_the_other_database(install, database):
    source, target = install(database), install("sqlite" if database == "postgres" else "postgres")
    token = source.token()
    with being_posted_to(source.serve(), token, clients=2) as answers:
        answers.await_more(10)
        before = answers.acknowledged
        backup = Path(source.run("backup"))
        answers.await_more(5)
    assert set(answers.values()) == {201}
    assert (list(backup.parent.iterdir()), stat.S_IMODE(backup.stat().st_mode)) == ([backup], 0o600)

    target.run("restore", backup)
    assert before <= documents(target) < answers.acknowledged
    assert_whole(target)
    assert post(target.serve(), token, document(100_000)) == 201


@pytest.fixture(scope="module")
def backup(tmp_path_factory):
    """Of one run."""
    folder = tmp_path_factory.mktemp("backup")
    (folder / "run.yaml").write_bytes(document(100_000))
    source = Installation(folder / "home")
    source.run("ingest", folder / "run.yaml")
    return source.run("backup", folder / "one-run")


def test_data_is_overwritten_only_when_asked_and_is_then_kept(install, database, backup):
    here, elsewhere = install(database), install("sqlite")
    token, server = here.token(), here.serve()
    # Not one that the clients below send again.
    old = document(200_000)
    assert post(server, token, old) == 201
    refused = here.attempt("restore", backup)
    assert (refused.returncode, "--overwrite" in refused.stderr, documents(here)) == (1, True, {old})

    with being_posted_to(server, token, clients=2) as answers:
        kept = here.run("restore", backup, "--overwrite").splitlines()[0].rpartition(" ")[2]
    # The token went with the rest. A post that was already let in joins the restored data.
    assert set(answers.values()) <= {200, 201, 401}
    assert document(100_000) in documents(here)
    assert old not in documents(here)
    assert_whole(here)
    elsewhere.run("restore", kept)
    assert old in documents(elsewhere)
    assert answers.acknowledged <= documents(elsewhere) | documents(here)


def test_a_first_write_that_comes_during_a_restore_is_not_overwritten(install, backup):
    here = install("postgres")
    here.run("migrate")
    write = "INSERT INTO reports_recipient (address) VALUES ('ada@acme.test')"
    with ThreadPoolExecutor() as pool, here.holding(write):
        restoring = pool.submit(here.attempt, "restore", backup)
        here.await_waiting()
    assert "--overwrite" in restoring.result().stderr
    assert here.column("SELECT address FROM reports_recipient") == ["ada@acme.test"]


def test_a_backup_replaces_no_file_and_makes_no_folder(install, tmp_path):
    here = install("sqlite")
    (taken := tmp_path / "taken").write_text("mine")
    assert here.attempt("backup", taken).stderr == f"{taken} already exists. Give another name, or a folder.\n"
    assert taken.read_text() == "mine"
    lost = tmp_path / "missing" / "file"
    assert here.attempt("backup", lost).stderr == f"No backup was written to {lost}: No such file or directory\n"
