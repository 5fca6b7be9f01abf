"""Throwaway PostgreSQL and Redis servers, each on a free loopback port."""

import atexit
import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from functools import cache
from pathlib import Path

import psycopg
import pytest
import redis

ON_POSTGRES = os.environ.get("TEST_DATABASE") == "postgres"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def postgres_programs():
    """Their folder, which Debian keeps off PATH."""
    found = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)]
    return next((Path(path).resolve().parent for path in found if path), None)


class _Service:
    """It keeps its port and its data from one start to the next. Leaving a `with` removes it."""

    def __init__(self, within=None):
        self.folder = Path(tempfile.mkdtemp(prefix="dialboard-service-", dir=within))
        self.port, self.process, self.account = free_port(), None, {}

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    @property
    def is_running(self):
        return self.process is not None and self.process.poll() is None

    def start(self):
        log, deadline = self.folder / "log", time.monotonic() + 90
        with log.open("a") as out:
            self.process = subprocess.Popen(self.command(), cwd=self.folder, stdout=out, stderr=out, **self.account)
        while not self.answers():
            assert self.is_running, log.read_text()
            assert time.monotonic() < deadline, log.read_text()
            time.sleep(0.05)

    def stop(self):
        """As in a crash: with no word to its clients."""
        if self.is_running:
            self.process.send_signal(self.crash)
            self.process.wait(60)


class Postgres(_Service):
    crash = signal.SIGQUIT
    user = "dialboard"

    def __init__(self, within=None):
        self.programs = postgres_programs() or pytest.skip("PostgreSQL is not installed")
        super().__init__(within)
        self.password = secrets.token_hex()
        (self.folder / "password").write_text(self.password)
        if os.geteuid() == 0:
            self.account = {"user": "postgres", "group": "postgres", "extra_groups": []}
            for path in (self.folder, self.folder / "password"):
                shutil.chown(path, "postgres")

    def __enter__(self):
        command = [self.programs / "initdb", "data", f"--username={self.user}", "--pwfile=password", "--auth=password"]
        command += ["--encoding=UTF8", "--locale=C", "--no-sync"]
        # Sort by language, as most servers do and SQLite doesn't. Before version 15, initdb has no such option.
        for sorting in (["--locale-provider=icu", "--icu-locale=en-US"], []):
            done = subprocess.run([*command, *sorting], cwd=self.folder, capture_output=True, **self.account)
            if done.returncode == 0:
                return super().__enter__()
        self.__exit__()
        raise RuntimeError(done.stderr.decode())

    def command(self):
        options = ["--listen_addresses=127.0.0.1", "--unix_socket_directories=", "--fsync=off"]
        return [self.programs / "postgres", "-D", "data", f"--port={self.port}", *options]

    def url(self, name):
        return f"postgres://{self.user}:{self.password}@127.0.0.1:{self.port}/{name}"

    def answers(self):
        try:
            psycopg.connect(self.url("postgres")).close()
        except psycopg.OperationalError:
            return False
        return True

    def new_database(self):
        """The address of an empty one."""
        name = f"dialboard_{secrets.token_hex(4)}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)


class Redis(_Service):
    crash = signal.SIGKILL

    def __init__(self):
        self.program = shutil.which("redis-server") or pytest.skip("Redis is not installed")
        super().__init__()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def command(self):
        return [self.program, "--bind", "127.0.0.1", "--port", str(self.port), "--save", "", "--appendonly", "no"]

    def answers(self):
        try:
            with redis.Redis.from_url(self.url) as client:
                return client.ping()
        except redis.ConnectionError:
            return False


@cache
def shared_postgres():
    """One for all the tests that don't harm it."""
    server = Postgres().__enter__()
    atexit.register(server.__exit__)
    return server
