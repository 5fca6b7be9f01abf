"""Dialboard as its users start it: a process of its own, on its own data folder."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

from tests.support import ROOT

_DIRECT = build_opener(ProxyHandler({}))


def _environment(home, **more):
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("DIALBOARD_", "DJANGO_"))}
    return kept | {"DIALBOARD_HOME": str(home), **more}


def dialboard(home, *arguments, stdin=None, **environment):
    return subprocess.run(
        [sys.executable, "-m", "dialboard", *map(str, arguments)],
        env=_environment(home, **environment),
        cwd=ROOT,
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        timeout=180,
    )


def eventually(find, seconds=90):
    """The first thing that `find` gives."""
    deadline = time.monotonic() + seconds
    while not (found := find()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return found


@dataclass
class Server:
    process: subprocess.Popen
    home: Path
    log: Path

    @property
    def output(self):
        return self.log.read_text()

    @property
    def url(self):
        return re.search(r"Dialboard is at (\S+)/", self.output)[1]

    @property
    def link(self):
        return re.search(r"http\S+/join/\S+", self.output)[0]

    def token(self, *scopes):
        return dialboard(self.home, "token", "create", "job", "--scope", *scopes).stdout.strip()

    def request(self, path, body=None, token=None, **headers):
        """The status and the text."""
        if token:
            headers["Authorization"] = f"Bearer {token}"
        try:
            response = _DIRECT.open(Request(self.url + path, body, headers), timeout=60)
        except HTTPError as error:
            response = error
        with response:
            return response.status, response.read().decode()

    def stop(self, how=signal.SIGINT):
        self.process.send_signal(how)
        return self.process.wait(60)


@contextmanager
def serving(home, *arguments, **environment):
    home.mkdir(exist_ok=True)
    log = home / "server.log"
    command = [sys.executable, "-m", "dialboard", "serve", "--port", "0", *arguments]
    with log.open("w") as out:
        process = subprocess.Popen(command, env=_environment(home, **environment), cwd=ROOT, stdout=out, stderr=out)
    server = Server(process, home, log)
    try:
        eventually(lambda: "Ctrl-C" in server.output or process.poll() is not None)
        assert process.poll() is None, server.output
        yield server
    finally:
        process.kill()
        process.wait()
