"""Each size limit of the API, with a costly input of any given size."""

import json
from collections.abc import Callable
from dataclasses import dataclass

from dialboard.profiles import request_schemas
from dialboard.studies.scoring import reading
from dialboard.studies.scoring.study import MAX_A_LINE, MAX_REPEATS
from postmortems.parsing import errors
from tests.support import block
from tests.web.sample_requests import PLAN, case, review, study

STUDY_SIZE = f"{reading.MAX_BYTES >> 20} MB"


@dataclass(frozen=True)
class Limit:
    """`slack` is what the rest of the input may use up of `most`."""

    route: str
    most: int
    make: Callable
    refusal: str
    slack: int = 0


def markdown(rest):
    return f"# Postmortem — 4\n\n## Dial record\n\n```yaml\n{block()}```\n\n## Notes\n\n{rest}".encode()


def table(rows):
    return f"# Postmortem — 4\n\n## Dial record\n\n| Dial | Value |\n|---|---|\n| Zone | 1 |\n{rows}".encode()


def reviews(lanes):
    return block(findings=None, lanes=None, reviews=[{"loop": "plan", "pass": 1, "lane": f"l{n}"} for n in lanes])


def filled(size, start, unit):
    return (start + unit * (size // len(unit)))[:size]


def plan(**keys):
    return json.dumps(PLAN | keys)


def long_line(size):
    return study(case(), review()) + b"{" + json.dumps(case("d"))[1:].rjust(size - 1).encode()


def spread(defects):
    return [case(n, min(MAX_A_LINE, defects - n)) for n in range(0, defects, MAX_A_LINE)]


def with_findings(count):
    starts = range(0, count, MAX_A_LINE)
    reviews = (review(of=n, findings=[{}] * min(MAX_A_LINE, count - n)) for n in starts)
    return study(*map(case, starts), *reviews)


def document(*details, **more):
    return Limit("postmortems/?repo=acme/shop", *details, **more)


def a_study(*details):
    return Limit("studies/", *details)


LIMITS = {
    "bytes of brackets": document(errors.MAX_BYTES, lambda n: filled(n, markdown(""), b"[*`<"), "1 MB"),
    "bytes of one value": document(errors.MAX_BYTES, lambda n: filled(n, block() + "lanes_note: ", "1 a, "), "1 MB"),
    "lines": document(errors.MAX_LINES, lambda n: markdown("a\n" * n), "100,000 lines", slack=50),
    "elements": document(errors.MAX_MARKUP // 3, lambda n: markdown("# a\n" * n), "100,000 Markdown", slack=10),
    "depth": document(errors.MAX_DEPTH, lambda n: block() + "x: " + "[" * (n - 1) + "]" * (n - 1), "20 levels"),
    "values": document(errors.MAX_VALUES, lambda n: block() + f"x: [{'a,' * n}]", "30,000 keys", slack=50),
    "entries": document(errors.MAX_ROWS, lambda n: block(agents=[{"role": f"r{i}"} for i in range(n)]), "is 500"),
    "lanes": document(errors.MAX_LANES, lambda n: reviews(range(n)), "is 64"),
    "table rows": document(
        errors.MAX_ROWS, lambda n: table("".join(f"| d{i} | 1 |\n" for i in range(n))), "500 rows", slack=1
    ),
    "table cells": document(errors.MAX_CELLS, lambda n: table("| a " + "|" * n), "5,000 cells", slack=20),
    "JSON bytes": Limit("plans/", errors.MAX_BYTES, lambda n: plan().ljust(n), "1 MB"),
    "paths": Limit(
        "plans/",
        request_schemas.MAX_PATHS,
        lambda n: plan(paths=[f"{'a/' * 45}{i}" for i in range(n)]),
        "at most 10000",
    ),
    "path length": Limit(
        "plans/", 1000, lambda n: plan(paths=[f"{i}{'/a' * n}"[:n] for i in range(1000)]), "at most 1000"
    ),
    "surfaces": Limit("plans/", 100, lambda n: plan(surfaces=["ui"] * n), "at most 100"),
    "study bytes": a_study(
        reading.MAX_BYTES, lambda n: filled(n, study(case(), review()), b"\n".rjust(99)), STUDY_SIZE
    ),
    "study line": a_study(reading.MAX_LINE, long_line, "1 MB"),
    "study lanes": a_study(
        reading.MAX_LANES,
        lambda n: study(case(defects=n), *(review(f"l{i}", findings=[{"matches": [i]}]) for i in range(n))),
        "200 lanes",
    ),
    "study groups": a_study(
        reading.MAX_GROUPS,
        lambda n: study(*(case(i, group=f"g{i}") for i in range(n)), *(review(f"l{i}", 0) for i in range(200))),
        "200 groups",
    ),
    "study defects": a_study(reading.MAX_DEFECTS, lambda n: study(*spread(n), review(of=0)), "200,000 defects"),
    "study findings": a_study(reading.MAX_FINDINGS, with_findings, "1,000,000 findings"),
    "reviews owed": a_study(
        reading.MAX_OWED // MAX_REPEATS,
        lambda n: study(*map(case, range(n)), review(of=0), repeats=MAX_REPEATS),
        "500,000 reviews",
    ),
    "repeats": a_study(MAX_REPEATS, lambda n: study(case(), review(), repeats=n), "equal to 100"),
    "defects a case": a_study(MAX_A_LINE, lambda n: study(case(defects=n), review()), "at most 500"),
    "findings a review": a_study(MAX_A_LINE, lambda n: study(case(), review(findings=[{}] * n)), "at most 500"),
}
