"""Dialboard beside Datasette and markdown-it-py, on two synthetic corpora. Needs Linux. See docs/speed.md."""

import argparse
import json
import runpy
import sqlite3
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from itertools import count
from pathlib import Path
from urllib.parse import urlencode

from harness import Server, dialboard, in_turn, run

ROUNDS = 101
PAGES = {"report": "/reports/2026-W34/", "profile": "/profiles/"}
POSTMORTEMS, PLANS = "/api/v1/postmortems/", "/api/v1/plans/"
WEEK_BY_LANE_BY_PASS = """
    select strftime('%Y-%W', at) as week, loop.key as loop, stage.key as stage, lane.key as lane,
           count(*) as runs, sum(lane.value) as findings, sum(lane.value > 0) as runs_with_findings
    from runs, json_each(runs.findings) as loop, json_each(loop.value) as stage, json_each(stage.value) as lane
    group by 1, 2, 3, 4
"""
PARSE = """
import pathlib, sys
from markdown_it import MarkdownIt
parser = MarkdownIt()
for file in pathlib.Path(sys.argv[1]).iterdir():
    parser.parse(file.read_text())
"""
QUERIES = """
import json
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
client, counts = Client(headers={{"Host": "localhost", "Authorization": "Bearer {token}"}}), []
for path, body in {requests}:
    with CaptureQueriesContext(connection) as queries:
        answer = client.post(path, body, "application/json") if body else client.get(path)
    assert answer.status_code in (200, 201), path
    counts.append(len(queries))
print(json.dumps(counts))
"""
UNFINISHED = "from dialboard.reports.snapshots import due_weeks; print(len(due_weeks()))"


class Bench:
    def __init__(self, folder: Path, options: argparse.Namespace) -> None:
        self.folder, self.options, self.sizes = folder, options, (options.small, options.large)
        self.stack = ExitStack()
        self.corpus = runpy.run_path(str(options.generator))
        self.numbers = count(10_000_000)
        self.samples = [each for each in self.corpus["make_runs"](1000, 2) if each["verdict"]]
        self.memory: dict[str, float] = {}

    def say(self, work: str, measured: str, target: str, met: bool) -> None:
        print(f"| {work} | {measured} | {target} | {'met' if met else '**missed**'} |", flush=True)

    def home(self, name: object) -> Path:
        (home := self.folder / f"home-{name}").mkdir(exist_ok=True)
        return home

    def fresh_run(self) -> dict:
        number = next(self.numbers)
        return self.samples[number % len(self.samples)] | {"pr": number}

    def postmortem(self, of: dict) -> str:
        return dict(self.corpus["documents"](of))[f"{of['pr']}-postmortem.md"]

    def plan(self) -> str:
        return json.dumps({"repo": "acme/shop", "item": str(next(self.numbers)), "zone": 1, "surfaces": ["api"]})

    def ingest(self) -> None:
        small, large = self.sizes
        for size in self.sizes:
            self.corpus["write"](self.folder / str(size), size, 1)
        parses, ingests = [], []
        for home in map(self.home, ("first", "second", small)):
            parses.append(run([sys.executable, "-c", PARSE, self.folder / str(small)], home).seconds)
            ingests.append(dialboard(home, "ingest", self.folder / str(small)).seconds)
        ours, theirs = statistics.median(ingests), statistics.median(parses)
        measured = f"{ours:.0f} s against {theirs:.0f} s: {ours / theirs:.2f} times"
        self.say(f"Ingest {small:,} runs", measured, "at most 1.5 times markdown-it-py", ours <= 1.5 * theirs)
        big = dialboard(self.home(large), "ingest", self.folder / str(large))
        growth, self.memory["ingesting"] = big.seconds / large / (ours / small), big.megabytes
        measured = f"{big.seconds:.0f} s: {growth:.2f} times as long a run"
        self.say(f"Ingest {large:,} runs", measured, "linear (at most 1.2)", growth <= 1.2)

    def serve(self, size: int) -> Server:
        home = self.home(size)
        token = dialboard(home, "token", "create", "bench", "--scope", "ingest", "plan", "lead").output
        server = Server(self.stack, [sys.executable, "-m", "dialboard", "serve"], home, token)
        server.ask("/api/v1/profiles/adopt/", '{"profiles": {}}')
        while dialboard(home, "shell", "--no-imports", "-c", UNFINISHED).output != "0":
            time.sleep(1)
        return server

    def row(self, of: dict) -> dict:
        return {key: json.dumps(v) if isinstance(v, dict | list | tuple) else str(v) for key, v in of.items()}

    def datasette(self) -> Server:
        home, program = self.home("datasette"), self.options.datasette
        rows = list(map(self.row, self.corpus["make_runs"](self.options.small, 1)))
        with closing(sqlite3.connect(home / "team.db")) as database, database:
            database.execute(f"create table runs ({', '.join(rows[0])})")
            database.executemany(f"insert into runs values ({', '.join(f':{key}' for key in rows[0])})", rows)
        token = run([program, "create-token", "root", "--secret", "bench"], home).output
        settings = ["--setting", "sql_time_limit_ms", "60000", "--root", "--secret", "bench"]
        return Server(self.stack, [program, home / "team.db", *settings], home, token)

    def afresh(self, server: Server, path: str, body: Callable[[], str | None] = lambda: None) -> float:
        """After a post, which is not timed, so that the server can't answer from what it remembers."""
        server.ask(POSTMORTEMS, self.postmortem(self.fresh_run()))
        return server.ask(path, body())

    def pages(self) -> dict[str, Callable[[Server], float]]:
        found = {}
        for name, path in PAGES.items():
            found[f"The {name} page, opened again"] = partial(Server.ask, path=path)
            found[f"The {name} page, first after a post"] = partial(self.afresh, path=path)
        return found

    def against_datasette(self, ours: Server, peer: Server) -> None:
        post, insert = in_turn(
            ROUNDS * 3,
            lambda: ours.ask(POSTMORTEMS, self.postmortem(self.fresh_run())),
            lambda: peer.ask("/team/runs/-/insert", json.dumps({"row": self.row(self.fresh_run())})),
        )
        measured = f"{post:.1f} ms against {insert:.1f} ms: {post / insert:.2f} times"
        self.say("Post one postmortem", measured, "at most 2 times Datasette's insert", post <= 2 * insert)
        query = "/team/-/query.json?" + urlencode({"sql": WEEK_BY_LANE_BY_PASS})
        for name, page_of in self.pages().items():
            page, theirs = in_turn(ROUNDS, partial(page_of, ours), lambda: peer.ask(query))
            measured = f"{page:.0f} ms against {theirs:.0f} ms: {theirs / page:.1f} times faster"
            work = f"{name}, {self.options.small:,} runs"
            self.say(work, measured, "4 times faster than Datasette's query", theirs >= 4 * page)

    def growth(self, servers: list[Server]) -> None:
        late = (each | {"verdict": "underdone", "minutes": 1} for each in self.corpus["make_runs"](self.sizes[0], 1))
        works = {f"The {name} page": (path, lambda: None) for name, path in PAGES.items()}
        works |= {
            "The plan call": (PLANS, self.plan),
            "One late document": (POSTMORTEMS, lambda: self.postmortem(next(late))),
        }
        requests = [(path, body()) for path, body in works.values()]
        queries = [
            json.loads(
                dialboard(
                    self.home(size), "shell", "--no-imports", "-c", QUERIES.format(token=s.token, requests=requests)
                ).output
            )
            for size, s in zip(self.sizes, servers, strict=True)
        ]
        for (work, (path, body)), few, many in zip(works.items(), *queries, strict=True):
            asks = [partial(self.afresh, server, path, body) for server in servers]
            small, large = in_turn(ROUNDS, *asks)
            measured = f"{large:.1f} ms against {small:.1f} ms: {large / small:.2f} times; {many} and {few} queries"
            work = f"{work}, {self.sizes[1]:,} runs against {self.sizes[0]:,}"
            self.say(work, measured, "at most 1.5 times, the same queries", large <= 1.5 * small and few == many)

    def all(self) -> None:
        print("| Work | Measured | Target | Result |\n|---|---|---|---|")
        self.ingest()
        with self.stack:
            servers = [self.serve(size) for size in self.sizes]
            self.growth(servers)
            self.against_datasette(servers[0], self.datasette())
            self.memory["serving"] = servers[1].megabytes
        self.memory["rebuilding"] = dialboard(self.home(self.sizes[1]), "reparse").megabytes
        measured = ", ".join(f"{peak:.0f} MB {name}" for name, peak in self.memory.items())
        self.say(f"Peak memory, {self.sizes[1]:,} runs", measured, "under 250 MB", max(self.memory.values()) < 250)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--generator", type=Path, required=True, help="make_corpus.py")
    parser.add_argument("--datasette", type=Path, required=True, help="the program, version 1.0a")
    parser.add_argument("--small", type=int, default=10_000)
    parser.add_argument("--large", type=int, default=100_000)
    options = parser.parse_args()
    if not options.generator.is_file():
        parser.error(f"{options.generator} is missing. It writes the synthetic corpora.")
    with tempfile.TemporaryDirectory() as folder:
        Bench(Path(folder), options).all()


if __name__ == "__main__":
    main()
