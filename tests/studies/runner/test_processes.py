import json
import os
import subprocess
import sys
import threading
import time

import psutil
import pytest

from dialboard.studies.runner import processes
from dialboard.studies.runner.processes import StoppedError, end_abandoned_programs, run_program

SLEEPER = "import os, sys, time; open(sys.argv[1], 'w').write(str(os.getpid())); time.sleep(300)"
FAMILY = f"""
import os, subprocess, sys, time
sleeper = [sys.executable, "-c", {SLEEPER!r}]
subprocess.Popen([*sleeper, "child.pid"])
subprocess.Popen([*sleeper, "own-session.pid"], start_new_session=True, env={{}})
if os.fork() == 0:
    subprocess.Popen([*sleeper, "daemon.pid"], start_new_session=True)
    subprocess.Popen([*sleeper, "orphan.pid"], env={{}})
    os._exit(0)
time.sleep(300)
"""


def python(code, folder, timeout=120, stop=None, given=""):
    return run_program([sys.executable, "-c", code], folder, timeout, stop or threading.Event(), given)


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return True
        time.sleep(0.05)
    return False


def pids(folder):
    return [int(text) for path in folder.glob("*.pid") if (text := path.read_text())]


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_program_gets_its_input_and_its_output_is_kept(tmp_path):
    raw = python("import sys; print(input().upper()); sys.exit('first\\nlast words')", tmp_path, given="héllo")

    assert raw.stdout == "HÉLLO\n"
    assert raw.fault((0,)) == "exited with 1: last words"
    assert raw.fault((0, 1)) is None


def test_arguments_are_never_shell_text(tmp_path):
    command = [sys.executable, "-c", "import sys; print(sys.argv[1])", "$(touch made); *"]

    assert run_program(command, tmp_path, 120, threading.Event()).stdout == "$(touch made); *\n"
    assert list(tmp_path.iterdir()) == []


def test_a_time_out_ends_every_descendant_however_it_detached(tmp_path, monkeypatch):
    class Clock:
        """It jumps once the whole family is up."""

        @staticmethod
        def monotonic():
            return 1000 if len(pids(tmp_path)) == 4 else 0

    monkeypatch.setattr(processes, "time", Clock)

    raw = python(FAMILY, tmp_path, timeout=5)

    assert raw.fault((0,)) == "timed out after 5 s"
    assert len(pids(tmp_path)) == 4
    assert wait_until(lambda: all(map(has_ended, pids(tmp_path))))


def test_a_stop_is_no_answer_and_ends_the_tree(tmp_path):
    stop = threading.Event()
    threading.Thread(target=lambda: (wait_until(lambda: len(pids(tmp_path)) == 4), stop.set())).start()

    with pytest.raises(StoppedError):
        python(FAMILY, tmp_path, stop=stop)

    assert wait_until(lambda: all(map(has_ended, pids(tmp_path))))


def test_a_child_that_outlives_its_program_holds_nothing_up(tmp_path):
    code = "import subprocess, sys; print(subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(300)']).pid)"

    raw = python(code, tmp_path)

    assert raw.exit_code == 0
    assert wait_until(lambda: has_ended(int(raw.stdout)))


def test_the_programs_of_a_killed_study_are_ended_and_a_live_studys_are_not(tmp_path):
    study = (
        "import sys, threading, pathlib; from dialboard.studies.runner.processes import run_program; "
        f"run_program([sys.executable, '-c', {SLEEPER!r}, 'lane.pid'], pathlib.Path.cwd(), 300, threading.Event())"
    )
    with subprocess.Popen([sys.executable, "-c", study], cwd=tmp_path) as runner:
        assert wait_until(lambda: pids(tmp_path))
        [lane] = pids(tmp_path)
        end_abandoned_programs()
        assert not has_ended(lane)
        runner.kill()

    end_abandoned_programs()

    assert wait_until(lambda: has_ended(lane))


def test_endless_output_is_cut_off(tmp_path, monkeypatch):
    monkeypatch.setattr(processes, "MAX_OUTPUT_MB", 1)

    raw = python("while True: print('x' * 1000)", tmp_path)

    assert (raw.cut_off, raw.stdout) == ("printed more than 1 MB", "")


def test_a_program_that_cannot_start_is_a_fault(tmp_path):
    raw = run_program([str(tmp_path / "gone")], tmp_path, 5, threading.Event())

    assert raw.fault((0,)) == "could not be started: No such file or directory"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_output_with_a_byte_order_mark_reads_the_same(tmp_path, encoding):
    assert python(f"import sys; sys.stdout.buffer.write('{{é}}'.encode({encoding!r}))", tmp_path).stdout == "{é}"


def test_a_program_inherits_its_own_keys_but_no_way_to_the_answers(tmp_path, monkeypatch):
    hidden = ["DIALBOARD_HOME", "DATABASE_URL", "GIT_DIR", "OLDPWD", "GITHUB_TOKEN"]
    for name in [*hidden, "OPENAI_API_KEY"]:
        monkeypatch.setenv(name, "set")

    seen = json.loads(python("import json, os; print(json.dumps(dict(os.environ)))", tmp_path).stdout)

    assert not seen.keys() & set(hidden)
    assert (seen["OPENAI_API_KEY"], seen["PWD"], seen["PATH"]) == ("set", str(tmp_path), os.environ["PATH"])
