import pytest
from django.core.management import call_command

from tests.studies.runner.shop import Shop


@pytest.fixture
def trial(tmp_path):
    return Shop(tmp_path)


@pytest.fixture
def run(db, capsys, trial):
    """`run("--jobs", 2)` runs the trial's spec, and returns what was printed."""

    def command(*more, action="run", out=trial.out):
        call_command("study", action, str(trial.spec), "--out", str(out), *map(str, more))
        return capsys.readouterr().out

    return command
