"""Do pages slow as the corpus grows? Serves two synthetic corpora side by side and asks each in turn.

    python benchmarks/growth.py [--small 10000] [--large 100000]

Both cover the same 14 weeks, so the larger has ten times the runs in every week.
"""

import argparse
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from http.client import HTTPConnection
from itertools import islice

PAGES = ["/", "/?zone=1&repo=demo/shop", "/?from=2020-W01", "/runs/", "/runs/?behind=lane/plan/pass1/claude/findings"]
ROUNDS = 41


def fill(runs: int) -> None:
    import django

    django.setup()
    from django.utils import timezone

    from dialboard.demo.team import DAYS, documents
    from dialboard.management.base import set_up_database
    from postmortems.ingest import ingest

    set_up_database()
    waiting = documents(timezone.now(), runs_a_day=round(runs / DAYS))
    while batch := list(islice(waiting, 500)):
        ingest(batch)


def serve(stack: ExitStack, runs: int) -> HTTPConnection:
    environment = os.environ | {
        "DIALBOARD_HOME": stack.enter_context(tempfile.TemporaryDirectory()),
        "DIALBOARD_PUBLIC_READ": "true",
        "DJANGO_SETTINGS_MODULE": "dialboard.settings",
    }
    subprocess.run([sys.executable, __file__, "--fill", str(runs)], env=environment, check=True)
    command = [sys.executable, "-m", "dialboard", "serve", "--port", "0"]
    server = stack.enter_context(subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True))
    stack.callback(server.terminate)
    return HTTPConnection(re.search(r"http://(\S+)/", server.stdout.readline())[1])


def milliseconds(server: HTTPConnection, path: str) -> float:
    start = time.perf_counter()
    server.request("GET", path)
    response = server.getresponse()
    response.read()
    assert response.status == 200, path
    return (time.perf_counter() - start) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", type=int, default=10_000)
    parser.add_argument("--large", type=int, default=100_000)
    parser.add_argument("--fill", type=int, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.fill:
        return fill(args.fill)
    with ExitStack() as stack:
        servers = [serve(stack, runs) for runs in (args.small, args.large)]
        print(f"| Page | {args.small:,} runs | {args.large:,} runs | Ratio |\n|---|---|---|---|")
        for path in PAGES:
            rounds = [[milliseconds(server, path) for server in servers] for _ in range(ROUNDS)]
            small, large = map(statistics.median, zip(*rounds, strict=True))
            print(f"| `{path}` | {small:.0f} ms | {large:.0f} ms | {large / small:.2f} |")
    return None


if __name__ == "__main__":
    main()
