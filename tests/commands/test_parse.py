import json

import pytest

from tests import releases
from tests.processes import dialboard
from tests.services import free_port, shared_postgres
from tests.support import RECORDS, block

SET_UP = """
from postmortems.models import IngestSettings
IngestSettings.objects.create(primary_lane="opus", aliases={"acme/shop": "acme/new"}, name_aliases={"opus": "claude"})
"""


def parse(home, text, *options, **environment):
    done = dialboard(home, "parse", "-", *options, stdin=text, **environment)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)


def test_it_prints_the_run_without_django_and_makes_no_data_folder(tmp_path):
    arguments = ("parse", RECORDS / "07-reviews-with-ids.yaml", "--repo", "acme/shop")
    done = dialboard(tmp_path / "home", *arguments, PYTHONPROFILEIMPORTTIME="1")
    expected = json.loads((RECORDS / "07-reviews-with-ids.expected.json").read_text())
    assert json.loads(done.stdout)["key"] == expected["key"]
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "postmortems.parsing" in imported
    assert "django" not in imported
    assert not (tmp_path / "home").exists()


def test_it_exits_1_with_the_cause(tmp_path):
    done = dialboard(tmp_path, "parse", "-", stdin="pr: acme/shop#1\nzone: 1\nzone: 2\n")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr == "-: line 3: duplicate key “zone”; keep one of them\n"
    assert dialboard(tmp_path, "parse", "missing.md").stderr == "missing.md: No such file or directory\n"


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_it_uses_the_installations_primary_lane_and_aliases(tmp_path, database):
    url = shared_postgres().new_database() if database == "postgres" else ""
    run = parse(tmp_path, block(findings=None), DATABASE_URL=url)
    assert (run["key"], run["lanes"]) == ("acme/shop#1", ["codex"])
    dialboard(tmp_path, "migrate", DATABASE_URL=url)
    dialboard(tmp_path, "shell", "-c", SET_UP, DATABASE_URL=url)
    run = parse(tmp_path, block(findings=None), DATABASE_URL=url)
    assert (run["key"], run["lanes"]) == ("acme/new#1", ["claude"])


def test_it_reads_the_settings_of_a_release_and_leaves_its_data_folder_as_it_was(tmp_path):
    database = releases.write_data_folder(tmp_path)
    before = database.read_bytes()
    assert parse(tmp_path, block(repo="acme/store"), DATABASE_URL="")["key"] == "acme/shop#1"
    assert (list(tmp_path.iterdir()), database.read_bytes()) == ([database], before)


def test_a_database_that_is_down_is_an_error_since_its_settings_may_change_the_run(tmp_path):
    url = f"postgres://user:hunter2@127.0.0.1:{free_port()}/dials"
    done = dialboard(tmp_path, "parse", "-", stdin=block(), DATABASE_URL=url)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("The data in PostgreSQL's database dials could not be used: ")
    assert "hunter2" not in done.stderr


def test_it_takes_the_options_that_every_command_has_and_gives_help_both_ways(tmp_path):
    assert parse(tmp_path, block(), "--no-color", "-v", "0")["pr"] == 1
    help_text = dialboard(tmp_path, "parse", "--help").stdout
    assert help_text.startswith("usage: dialboard parse [-h] [--repo REPO] FILE\n")
    assert dialboard(tmp_path, "help", "parse").stdout == help_text


def test_its_output_is_utf_8_whatever_encoding_the_system_gives_it(tmp_path):
    text = block(deviations="plan → 2 passes 🙂")
    assert parse(tmp_path, text, PYTHONIOENCODING="cp1252")["deviations"] == "plan → 2 passes 🙂"
