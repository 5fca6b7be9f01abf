from contextlib import ExitStack

import pytest

from tests.processes import running
from tests.services import Redis


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def redis(cleanup):
    return cleanup.enter_context(Redis())


@pytest.fixture
def start(cleanup, tmp_path):
    """`start("worker", REDIS_URL=...)` starts that process. Its heartbeat file is `tmp_path / "worker"`."""

    def process(command, **environment):
        arguments = [command, "--heartbeat", tmp_path / command]
        log = tmp_path / f"{command}.log"
        return cleanup.enter_context(running(tmp_path / "home", *arguments, log=log, **environment))

    yield process
    # Shown if the test failed.
    for log in sorted(tmp_path.glob("*.log")):
        print(f"--- {log.name}", log.read_text()[-3000:], sep="\n")
