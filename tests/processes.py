"""Dialboard as its users start it: a process of its own, on its own data folder."""

import os
import re
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import psycopg

from tests.services import ON_POSTGRES, shared_postgres
from tests.support import ROOT

_DIRECT = build_opener(ProxyHandler({}))

# Settings are changed from outside, so that the product needs no switch for tests. Ticks come every second, and the
# demo, which never takes DATABASE_URL, can be put on PostgreSQL.
_ADJUSTED = """
import os, sys
if "--demo" in sys.argv:
    os.environ["DIALBOARD_DEMO"] = "true"
from dialboard import cli, settings
for entry in settings.CELERY_BEAT_SCHEDULE.values():
    entry["schedule"] = 1
if settings.DEMO and (url := os.environ.get("TEST_DEMO_DATABASE_URL")):
    settings.DATABASES["default"] = settings.database(url, settings.HOME)
cli.main()
"""


@cache
def _database_of(home):
    return shared_postgres().new_database() if ON_POSTGRES else ""


def sql(home, statement, url=None):
    """The rows that it gives, from the database of the processes on that folder."""
    url = _database_of(home) if url is None else url
    connection = psycopg.connect(url) if url else sqlite3.connect(home / "dialboard.sqlite3", timeout=60)
    with closing(connection), connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else []


def _environment(home, **more):
    """Unless it is given a DATABASE_URL, each folder has a database of the kind that the suite is running on."""
    if "DATABASE_URL" not in more:
        more["DATABASE_URL"] = more["TEST_DEMO_DATABASE_URL"] = _database_of(home)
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
    environment: dict
    address: str = ""
    """Where it listens, if DIALBOARD_URL keeps it from saying so."""

    @property
    def output(self):
        return self.log.read_text()

    @property
    def url(self):
        return self.address or re.search(r"Dialboard is at (\S+)/", self.output)[1]

    @property
    def link(self):
        return re.search(r"http\S+/join/\S+", self.output)[0]

    def token(self, *scopes):
        return dialboard(self.home, "token", "create", "job", "--scope", *scopes, **self.environment).stdout.strip()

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
def running(home, *arguments, log, as_installed=False, **environment):
    """A command that goes on until it is stopped."""
    home.mkdir(exist_ok=True)
    program = [Path(sys.executable).with_name("dialboard")] if as_installed else [sys.executable, "-c", _ADJUSTED]
    with log.open("w") as out:
        process = subprocess.Popen(
            [*program, *arguments], env=_environment(home, **environment), cwd=ROOT, stdout=out, stderr=out
        )
    try:
        yield Server(process, home, log, environment)
    finally:
        process.kill()
        process.wait()


@contextmanager
def serving(home, *arguments, log=None, **environment):
    with running(home, "serve", "--port", "0", *arguments, log=log or home / "server.log", **environment) as server:
        eventually(lambda: "Ctrl-C" in server.output or server.process.poll() is not None)
        assert server.process.poll() is None, server.output
        yield server
