"""Each is refused in a sentence, and what was there stays."""

import re
import shutil
import sqlite3
from contextlib import closing
from functools import cache

import pytest

from tests.operating.acts import assert_whole, document, documents
from tests.operating.installation import Installation


def changed(statement):
    def change(path):
        with closing(sqlite3.connect(path)) as file, file:
            file.execute(statement)

    return change


def cut_short(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def with_a_page_lost(path):
    with closing(sqlite3.connect(path)) as file:
        [(page,)] = file.execute("SELECT rootpage FROM sqlite_master WHERE name = 'postmortems_storedrun'")
    with path.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(bytes(4096))


def of_another_program(path):
    path.unlink()
    changed("CREATE TABLE django_migrations (id)")(path)


LATER = "INSERT INTO django_migrations (app, name, applied) VALUES ('postmortems', '9999_later', '2030-01-01')"
FAULTS = {
    "missing": (lambda path: path.unlink(), "No such file"),
    "empty": (lambda path: path.write_bytes(b""), "is not a whole Dialboard backup"),
    "text": (lambda path: path.write_text("zone: 1\n" * 100), "is not a whole Dialboard backup"),
    "cut short": (cut_short, "is not a whole Dialboard backup"),
    "a page lost": (with_a_page_lost, "is not a whole Dialboard backup|is damaged"),
    "foreign": (of_another_program, "is not a whole Dialboard backup"),
    "later": (changed(LATER), "is from a later version"),
    "a table lost": (changed("DROP TABLE reports_snapshot"), "Nothing was restored"),
    "a row lost": (changed("DELETE FROM postmortems_storedrun"), "Nothing was restored"),
}


def ingested(installation, *prs):
    for pr in prs:
        (installation.logs / f"{pr}.yaml").write_bytes(document(pr))
    installation.run("ingest", *(installation.logs / f"{pr}.yaml" for pr in prs))
    return installation


@pytest.fixture(scope="module")
def good(tmp_path_factory):
    return ingested(Installation(tmp_path_factory.mktemp("good") / "home"), 1).run("backup")


@pytest.fixture(scope="module")
def targets(tmp_path_factory):
    return cache(lambda database: ingested(Installation(tmp_path_factory.mktemp(database) / "home", database), 2, 3))


@pytest.mark.parametrize(("database", "fault"), [*(("sqlite", fault) for fault in FAULTS), ("postgres", "a row lost")])
def test_it_is_refused(good, targets, tmp_path, database, fault):
    here, (spoil, sentence) = targets(database), FAULTS[fault]
    spoil(path := shutil.copyfile(good, tmp_path / "backup"))
    before = documents(here)
    done = here.attempt("restore", path, "--overwrite")
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    assert re.search(sentence, done.stderr)
    assert documents(here) == before
    assert list(here.home.glob(".*")) == []
    if database == "postgres":
        # A rollback doesn't put its sequences back.
        assert documents(ingested(here, 4)) == {*before, document(4)}
    assert_whole(here)
