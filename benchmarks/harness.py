"""Processes and timing for `speed.py`."""

import json
import os
import re
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Finished:
    seconds: float
    megabytes: float
    output: str


def environment(home: Path) -> dict[str, str]:
    """None of the caller's databases, sources or channels."""
    kept = {name: os.environ[name] for name in ("PATH", "PYTHONPATH", "HOME", "LANG", "TMPDIR") if name in os.environ}
    return kept | {"DIALBOARD_HOME": str(home), "DIALBOARD_PUBLIC_READ": "true"}


def run(command: Sequence[object], home: Path) -> Finished:
    """With its wall time, start-up included, and its peak resident memory."""
    start = time.perf_counter()
    with tempfile.TemporaryFile("w+") as errors:
        arguments = list(map(str, command))
        process = subprocess.Popen(arguments, env=environment(home), stdout=subprocess.PIPE, stderr=errors, text=True)
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            errors.seek(0)
            sys.exit(f"Failed: {command}\n{errors.read()}")
    return Finished(time.perf_counter() - start, usage.ru_maxrss / 1024, output.strip())


def dialboard(home: Path, *arguments: object) -> Finished:
    return run([sys.executable, "-m", "dialboard", *arguments], home)


class Server:
    def __init__(self, stack: ExitStack, command: Sequence[object], home: Path, token: str) -> None:
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        log = stack.enter_context((home / "server.log").open("w"))
        arguments = [*map(str, command), "--port", str(port)]
        self.process = subprocess.Popen(arguments, env=environment(home), stdout=log, stderr=log)
        stack.callback(self.process.wait)
        stack.callback(self.process.terminate)
        self.connection = HTTPConnection("127.0.0.1", port)
        self.token = token
        while self.process.poll() is None:
            with suppress(ConnectionError):
                self.connection.connect()
                return
            time.sleep(0.2)
        sys.exit(f"It did not start: {(home / 'server.log').read_text()}")

    def ask(self, path: str, body: str | None = None) -> float:
        """Milliseconds until the whole answer has been read, over a connection that is kept."""
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        start = time.perf_counter()
        self.connection.request("POST" if body else "GET", path, body and body.encode(), headers)
        response = self.connection.getresponse()
        text = response.read()
        elapsed = (time.perf_counter() - start) * 1000
        if response.status != (201 if body else 200):
            sys.exit(f"{path} answered {response.status}: {text[:300]}")
        return elapsed

    def json(self, path: str) -> Any:
        self.connection.request("GET", path, headers={"Authorization": f"Bearer {self.token}"})
        return json.load(self.connection.getresponse())

    @property
    def megabytes(self) -> float:
        return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())[1]) / 1024


def in_turn(rounds: int, *works: Callable[[], float]) -> list[float]:
    """Each one's median. They take turns, so that a slow spell of the machine falls on all alike."""
    taken = [[work() for work in works] for _ in range(rounds + 3)][3:]
    return list(map(statistics.median, zip(*taken, strict=True)))
