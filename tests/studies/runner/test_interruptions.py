import signal
from pathlib import Path

import psutil
import pytest

from tests.processes import dialboard, eventually, running


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize(("how", "exit_code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGKILL, -9)])
def test_the_same_command_resumes_and_leaves_nothing_behind(trial, tmp_path, how, exit_code):
    home = tmp_path / "home"
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    command = ["study", "run", str(trial.spec), "--out", str(trial.out)]
    trial.script(wren={"race": {"hang": True}})
    with running(home, *command, log=tmp_path / "log", TMPDIR=str(temporary)) as first:
        eventually(lambda: len(trial.calls) == 4)
        assert first.stop(how) == exit_code
    hung = trial.lines_of("calls")[-1]
    if how != signal.SIGKILL:
        assert first.output.endswith(
            "of 6\nInterrupted. Every finished review is kept, and the same command resumes.\n"
        )
        assert (is_alive(hung["pid"]), Path(hung["cwd"]).exists()) == (False, False)

    trial.script()
    done = dialboard(home, *command, TMPDIR=str(temporary))
    assert (done.returncode, done.stderr) == (0, "Reviewing: 1 of 3\nReviewing: 2 of 3\nReviewing: 3 of 3\n")
    assert trial.calls[4:] == [("race", "wren"), ("clean", "heron"), ("clean", "wren")]
    assert [(review["status"], review["attempt"]) for review in trial.reviews] == [("ok", 1)] * 6
    assert (is_alive(hung["pid"]), list(temporary.iterdir())) == (False, [])
