import pytest
from django.core.management import call_command


@pytest.fixture
def study(db, capsys, tmp_path):
    """`study("score", body, ...)` runs the command on a file of those bytes, and returns what it printed."""

    def command(action, body, *more):
        path = tmp_path / "study.jsonl"
        path.write_bytes(body)
        call_command("study", action, str(path), *map(str, more))
        return capsys.readouterr().out

    return command
