"""Dialboard beside Datasette and markdown-it-py, on synthetic corpora. Needs Linux. See docs/speed.md."""

import argparse
import json
import re
import sqlite3
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import study_spec
from corpora import REPOSITORIES, Corpora
from harness import Finished, Server, dialboard, in_turn, run

ROUNDS = 101
PAGES = {"report": "/", "profile": "/profiles/"}
PLANNER = "/cuts/?goal=30"
POSTMORTEMS = "/api/v1/postmortems/"
PLANS = "/api/v1/plans/"
LONG_HISTORY_RUNS = 7_000
LONG_HISTORY_DAYS = 1_100
MOST_MB_OF_TALLIES = 32
WEEK_BY_LANE_BY_PASS = """
    select strftime('%Y-%W', at) as week, loop.key as loop, stage.key as stage, lane.key as lane,
           count(*) as runs, sum(lane.value) as findings, sum(lane.value > 0) as runs_with_findings
    from runs, json_each(runs.findings) as loop, json_each(loop.value) as stage, json_each(stage.value) as lane
    group by 1, 2, 3, 4
"""
PARSE_MARKDOWN = """
import pathlib, sys
from markdown_it import MarkdownIt
parser = MarkdownIt()
for file in pathlib.Path(sys.argv[1]).iterdir():
    parser.parse(file.read_text())
"""
LOAD_EACH_LINE = """
import json, pathlib, sys
for file in pathlib.Path(sys.argv[1]).rglob("*.jsonl"):
    for line in file.open("rb"):
        try:
            json.loads(line)
        except ValueError:
            pass
"""
PARSER_ALONE = """
import pathlib, sys
from postmortems.parsing import read_document
read_document(pathlib.Path(sys.argv[1]).read_bytes())
"""
PARSE_AND_LOOK_FOR_DJANGO = """
import sys
from dialboard.cli import main
sys.argv[0:1] = ["dialboard", "parse"]
main()
print("django" in sys.modules)
"""


def say(work: str, measured: str, target: str, met: bool) -> None:
    print(f"| {work} | {measured} | {target} | {'met' if met else '**missed**'} |", flush=True)


def probe(home: Path, name: str, *arguments: object) -> Any:
    script = Path(__file__).with_name("probes.py")
    return json.loads(run([sys.executable, script, name, *map(json.dumps, arguments)], home).output)


@contextmanager
def serving(home: Path) -> Iterator[Server]:
    """Serve a data folder with the draft table adopted, once its background work is done."""
    token = dialboard(home, "token", "create", "bench", "--scope", "ingest", "plan", "lead", "read").output
    with ExitStack() as stack:
        server = Server(stack, [sys.executable, "-m", "dialboard", "serve"], home, token)
        if not server.json("/api/v1/profiles/")["adopted"]:
            server.ask("/api/v1/profiles/adopt/", '{"profiles": {}}')
        while probe(home, "snapshots_due"):
            time.sleep(3)
        yield server


def after_a_post(
    server: Server, document: Callable[[], str], path: str, body: Callable[[], str] | None = None
) -> float:
    """Time a request after a post, which is not timed, so that the server can't answer from its caches alone."""
    server.ask(POSTMORTEMS, document())
    return server.ask(path, body() if body else None)


def as_row(generated_run: dict) -> dict[str, str]:
    row = {}
    for key, value in generated_run.items():
        row[key] = json.dumps(value) if isinstance(value, dict | list | tuple) else str(value)
    return row


class Bench:
    """Each part prints its rows. A corpus is ingested when a part first needs it."""

    def __init__(self, folder: Path, options: argparse.Namespace) -> None:
        self.folder = folder
        self.small = options.small
        self.large = options.large
        self.datasette_program = options.datasette
        self.corpora = Corpora(options.generator)
        self.transcripts_generator = options.generator.parent / "transcripts/make_transcripts.py"
        self._ingests: dict[int, Finished] = {}

    def home(self, name: object) -> Path:
        home = self.folder / f"home-{name}"
        home.mkdir(exist_ok=True)
        return home

    def corpus(self, size: int) -> Path:
        folder = self.folder / f"corpus-{size}"
        if not folder.exists():
            self.corpora.write(folder, size)
        return folder

    def ingested(self, size: int) -> Finished:
        if size not in self._ingests:
            self._ingests[size] = dialboard(self.home(size), "ingest", self.corpus(size))
        return self._ingests[size]

    @contextmanager
    def server_with(self, size: int) -> Iterator[Server]:
        self.ingested(size)
        with serving(self.home(size)) as server:
            yield server

    @contextmanager
    def datasette(self) -> Iterator[Server]:
        home = self.home("datasette")
        rows = list(map(as_row, self.corpora.runs(self.small)))
        with closing(sqlite3.connect(home / "team.db")) as database, database:
            database.execute(f"create table runs ({', '.join(rows[0])})")
            database.executemany(f"insert into runs values ({', '.join(f':{key}' for key in rows[0])})", rows)
        token = run([self.datasette_program, "create-token", "root", "--secret", "bench"], home).output
        settings = ["--setting", "sql_time_limit_ms", "60000", "--root", "--secret", "bench"]
        with ExitStack() as stack:
            yield Server(stack, [self.datasette_program, home / "team.db", *settings], home, token)

    def ingest(self) -> None:
        theirs = run([sys.executable, "-c", PARSE_MARKDOWN, self.corpus(self.small)], self.folder).seconds
        ours = self.ingested(self.small).seconds
        measured = f"{ours:.0f} s against {theirs:.0f} s: {ours / theirs:.2f} times"
        say(f"Ingest {self.small:,} runs", measured, "at most 1.5 times markdown-it-py", ours <= 1.5 * theirs)

    def study(self) -> None:
        spec = study_spec.write_study(self.folder / "study")
        home = self.home("study")
        # The first command on a folder makes its database, which is no part of a review.
        dialboard(home, "study", "escapes")
        seconds = dialboard(home, "study", "run", spec, "--out", spec.with_suffix(".jsonl")).seconds
        each = seconds / study_spec.REVIEWS
        work = f"Run a study: {study_spec.REVIEWS} instant reviews of a repository of {study_spec.FILES:,} files"
        say(work, f"{seconds:.1f} s in all: {each:.2f} s a review", "under 0.5 s a review", each < 0.5)

    def peer(self) -> None:
        with self.server_with(self.small) as ours, self.datasette() as peer:
            post, insert = in_turn(
                ROUNDS * 3,
                lambda: ours.ask(POSTMORTEMS, self.corpora.new_postmortem()),
                lambda: peer.ask("/team/runs/-/insert", json.dumps({"row": as_row(self.corpora.new_run())})),
            )
            measured = f"{post:.1f} ms against {insert:.1f} ms: {post / insert:.2f} times"
            say("Post one postmortem", measured, "at most 2 times Datasette's insert", post <= 2 * insert)

            query = partial(peer.ask, "/team/-/query.json?" + urlencode({"sql": WEEK_BY_LANE_BY_PASS}))
            for name, path in PAGES.items():
                self._against_query(f"The {name} page, opened again", partial(ours.ask, path), query)
                first = partial(after_a_post, ours, self.corpora.new_postmortem, path)
                self._against_query(f"The {name} page, first after a post", first, query)

            planner = partial(after_a_post, ours, self.corpora.new_postmortem, PLANNER)
            planning, querying = in_turn(ROUNDS // 2, planner, query)
            work = f"The planner with a goal of 30%, first after a post, {self.small:,} runs"
            measured = f"{planning:.0f} ms against {querying:.0f} ms: {planning / querying:.2f} times"
            say(work, measured, "at most 2 times Datasette's query", planning <= 2 * querying)

    def _against_query(self, work: str, open_page: Callable[[], float], query: Callable[[], float]) -> None:
        ours, theirs = in_turn(ROUNDS, open_page, query)
        measured = f"{ours:.0f} ms against {theirs:.0f} ms: {theirs / ours:.1f} times faster"
        say(f"{work}, {self.small:,} runs", measured, "4 times faster than Datasette's query", theirs >= 4 * ours)

    def history(self) -> None:
        short_days = LONG_HISTORY_DAYS // 10
        self._ingest_history("short", LONG_HISTORY_RUNS // 10, short_days)
        documents_mb = self._ingest_history("long", LONG_HISTORY_RUNS, LONG_HISTORY_DAYS) / 1e6

        tallies_mb = probe(self.home("long"), "bytes_of_tallies") / 1e6
        work = f"Tallies on disk: {LONG_HISTORY_RUNS:,} runs, {LONG_HISTORY_DAYS:,} days, {REPOSITORIES} repositories"
        measured = f"{tallies_mb:.1f} MB for {documents_mb:.1f} MB of documents"
        say(work, measured, f"at most {MOST_MB_OF_TALLIES} MB", tallies_mb <= MOST_MB_OF_TALLIES)

        with serving(self.home("short")) as short, serving(self.home("long")) as long:
            self._plan_that_goes_down(long)
            pages = [partial(after_a_post, server, self.corpora.postmortem_of_today, "/") for server in (short, long)]
            few, many = in_turn(ROUNDS, *pages)
        work = f"The report page, first after a post, {LONG_HISTORY_DAYS:,} days against {short_days}"
        say(work, f"{many:.1f} ms against {few:.1f} ms: {many / few:.2f} times", "at most 1.5 times", many <= 1.5 * few)

    def _ingest_history(self, name: str, size: int, days: int) -> int:
        written = self.corpora.write_history(self.folder / name, size, days)
        dialboard(self.home(name), "ingest", self.folder / name)
        return written

    def _plan_that_goes_down(self, server: Server) -> None:
        """In the corpus, zone 1's third passes find next to nothing, so the evidence supports a cap of 2."""
        deviation = {"dial": "plan_passes", "to": 2, "reason": "A small change"}
        request = {"repo": "acme/repo-1", "item": "small", "zone": 1, "surfaces": [], "deviations": [deviation]}
        whole, locked = probe(self.home("long"), "lock_held_by_plan", server.token, request)
        work = f"A process's first plan with a downward deviation, {LONG_HISTORY_DAYS:,} days"
        measured = f"{whole:.0f} ms, with the write lock for {locked:.0f} ms"
        say(work, measured, "most of it before the lock", locked < whole / 2)

    def parse(self) -> None:
        home = self.home("parse")
        file = home / "postmortem.md"
        file.write_text(self.corpora.new_postmortem())
        command, alone = in_turn(
            11,
            lambda: dialboard(home, "parse", file).seconds,
            lambda: run([sys.executable, "-c", PARSER_ALONE, file], home).seconds,
        )
        loaded_django = run([sys.executable, "-c", PARSE_AND_LOOK_FOR_DJANGO, file], home).output.endswith("True")
        measured = f"{command:.2f} s, and the parser alone {alone:.2f} s"
        say("`dialboard parse`", measured, "starts without Django", not loaded_django)

    def collect(self) -> None:
        folder = self.folder / "transcripts"
        run([sys.executable, self.transcripts_generator, folder, "--changes", 300, "--pad", 4000], self.folder)
        megabytes = sum(path.stat().st_size for path in folder.rglob("*.jsonl")) / 1e6
        collect = partial(
            dialboard, self.home("collect"), "collect", "--claude", folder / "claude", "--codex", folder / "codex"
        )
        ours, theirs = in_turn(
            5,
            lambda: collect("--dry-run").seconds,
            lambda: run([sys.executable, "-c", LOAD_EACH_LINE, folder], self.folder).seconds,
        )
        work = f"`collect --dry-run` on {megabytes:.0f} MB"
        measured = (
            f"{ours:.2f} s against {theirs:.2f} s: {ours / theirs:.2f} times, and {megabytes / ours:.0f} MB a second"
        )
        say(work, measured, "at most 1.5 times a `json.loads` loop", ours <= 1.5 * theirs)
        peak = collect("--dry-run").megabytes
        say("Its peak memory", f"{peak:.0f} MB", "under 150 MB", peak < 150)

        first = collect()
        second = collect()
        files, unchanged = re.search(r"Read ([\d,]+) files, ([\d,]+) of them unchanged", second.output).groups()
        measured = f"{first.seconds:.1f} s, then {second.seconds:.1f} s with {unchanged} of {files} files skipped"
        say("Collecting them into a database, twice", measured, "unchanged files are skipped", unchanged == files)

    def growth(self) -> None:
        small = self.ingested(self.small)
        large = self.ingested(self.large)
        growth = (large.seconds / self.large) / (small.seconds / self.small)
        measured = f"{large.seconds:.0f} s: {growth:.2f} times as long a run"
        say(f"Ingest {self.large:,} runs", measured, "linear (at most 1.2)", growth <= 1.2)

        with self.server_with(self.small) as few, self.server_with(self.large) as many:
            self._requests_as_runs_grow(few, many)
            peaks = {"ingesting": large.megabytes, "serving": many.megabytes}
        peaks["rebuilding"] = dialboard(self.home(self.large), "reparse").megabytes
        measured = ", ".join(f"{peak:.0f} MB {name}" for name, peak in peaks.items())
        say(f"Peak memory, {self.large:,} runs", measured, "under 250 MB", max(peaks.values()) < 250)

    def _requests_as_runs_grow(self, few: Server, many: Server) -> None:
        known_runs = self.corpora.runs(self.small)

        def late_document() -> str:
            return self.corpora.postmortem(next(known_runs) | {"verdict": "underdone", "minutes": 1})

        works = {f"The {name} page": (path, None) for name, path in PAGES.items()}
        works["The plan call"] = (PLANS, self.corpora.new_plan_request)
        works["One late document"] = (POSTMORTEMS, late_document)

        requests = [(path, body() if body else None) for path, body in works.values()]
        small_queries = probe(self.home(self.small), "queries", few.token, requests)
        large_queries = probe(self.home(self.large), "queries", many.token, requests)
        for position, (work, (path, body)) in enumerate(works.items()):
            asks = [partial(after_a_post, server, self.corpora.new_postmortem, path, body) for server in (few, many)]
            small, large = in_turn(ROUNDS, *asks)
            queries = f"{large_queries[position]} and {small_queries[position]} queries"
            measured = f"{large:.1f} ms against {small:.1f} ms: {large / small:.2f} times; {queries}"
            met = large <= 1.5 * small and large_queries[position] == small_queries[position]
            say(
                f"{work}, {self.large:,} runs against {self.small:,}",
                measured,
                "at most 1.5 times, the same queries",
                met,
            )


PARTS = {
    "parse": Bench.parse,
    "collect": Bench.collect,
    "history": Bench.history,
    "ingest": Bench.ingest,
    "growth": Bench.growth,
    "peer": Bench.peer,
    "study": Bench.study,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--generator", type=Path, required=True, help="make_corpus.py, with transcripts/ beside it")
    parser.add_argument("--datasette", type=Path, required=True, help="the program, version 1.0a")
    parser.add_argument("--small", type=int, default=10_000)
    parser.add_argument("--large", type=int, default=100_000)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS), help="the parts to run, in order")
    options = parser.parse_args()
    if not options.generator.is_file():
        parser.error(f"{options.generator} is missing. It writes the synthetic corpora.")
    print("| Work | Measured | Target | Result |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), options)
        for name in options.only:
            PARTS[name](bench)


if __name__ == "__main__":
    main()
