"""The review passes in a table of the run's steps, which tell what each pass cost."""

import re
from collections.abc import Callable, Collection
from itertools import islice
from typing import TypeVar

from . import models_and_efforts, money, names, paths, times, token_counts, values
from .errors import MAX_ROWS
from .layout import Layout
from .merge_costs import cost_fields
from .record import Facts, Review
from .reviews import numbered_from_one
from .vocabulary import POST_PR, USUAL_LANES, Loop

T = TypeVar("T")

_MAX_TABLES = 10
_TOKENS = r"tok(?:ens?)?"
_COLUMNS = {
    "step": re.compile(r"step|dispatch|role|agent|stage|task|activity|operation|phase|what|review"),
    "loop": re.compile(r"loop$"),
    "pass": re.compile(r"(?:pass|round|iteration)(?:_\w+)?$"),
    "lane": re.compile(r"lane"),
    "model": re.compile(r"model"),
    "wall_clock": re.compile(r"dur|wall|elapsed"),
    "cost": re.compile(r"cost|price|usd"),
    "tokens": re.compile(rf"(?:total_)?{_TOKENS}(?:_(?:total|used|spent|count|usage|in_out))?$"),
    "thousands": re.compile(rf"{_TOKENS}_k$|k_?{_TOKENS}$"),
    "input": re.compile(rf"in(?:put)?_{_TOKENS}$|{_TOKENS}_in(?:put)?$"),
    "output": re.compile(rf"out(?:put)?_{_TOKENS}$|{_TOKENS}_out(?:put)?$"),
}
_NAMES_A_REVIEW = re.compile(r"review|post[ _-]?(?:pr|impl)|\| ?plan ?\|")
_LOOP_BEFORE_REVIEW = re.compile(r"\b([^\W\d]\w*?(?:[ -](?:pr|impl\w*))?)[ _-]review(?:er)?s?\b")
_STARTER_LOOP = re.compile(r"\bpost[ _-]?(?:pr|impl\w*)\b|\bplan\b(?=.*review)|(?<=\()plan\b")
_PASS = re.compile(
    r"(?:\b(?:pass|round|iteration|review|p|r)|#) ?(\d{1,2})\b|\b(\d{1,2})(?:st|nd|rd|th) |\((\d{1,2})/\d+\)"
    r"|(?:^|review(?:er)?)\W*(\d{1,2})\W*$"
)
_ORDINAL = re.compile(r"\b(?:first|second|third|fourth|fifth|initial)\b")
_NO_REVIEW = re.compile(r"\b(?:fix|address|apply|triage|respond|shadow|after|before|for|wait|total)|\d ?[-–+&] ?\d")
_CODE_REVIEW = ("code", "pr", "diff", "impl", "implementation")


def read_steps(layout: Layout, facts: Facts) -> list[Review]:
    """The steps that are one pass of a review and give its tokens. `facts` tell which lanes a step may name."""
    steps: list[Review] = []
    for table in islice(filter(_may_have_steps, layout.paragraphs()), _MAX_TABLES):
        header, _, body = table.partition("\n")
        steps += _read_table(header, body, _lanes_named(facts))
    return numbered_from_one(steps[:MAX_ROWS])


def _may_have_steps(paragraph: str) -> bool:
    header, _, body = paragraph.partition("\n")
    return "|" in header and "tok" in header.lower() and bool(_NAMES_A_REVIEW.search(body.lower()))


def _lanes_named(facts: Facts) -> set[str]:
    counted = filter(None, map(paths.count_path, facts))
    return {path.lane for path in counted}.union(USUAL_LANES)


def _read_table(header: str, body: str, lanes: Collection[str]) -> list[Review]:
    columns = _columns(_cells(header))
    lines = [line for line in body.lower().split("\n") if _NAMES_A_REVIEW.search(line)]
    steps = []
    for line in lines[:MAX_ROWS]:
        cells = _cells(line)
        row = {name: cells[position][:200] for name, position in columns.items() if position < len(cells)}
        if step := _read_step(row, lanes):
            steps.append(step)
    return steps


def _cells(line: str) -> list[str]:
    return [values.plain(cell) for cell in re.split(r"(?<!\\)\|", line.strip().removeprefix("|"), maxsplit=30)]


def _columns(headings: list[str]) -> dict[str, int]:
    """The position of each column that is read. Steps are in the first, unless a heading says otherwise."""
    columns: dict[str, int] = {}
    for position, heading in enumerate(headings):
        for name, pattern in _COLUMNS.items():
            if pattern.match(values.key(heading[:60])):
                columns.setdefault(name, position)
    return {"step": 0} | columns


def _read_step(row: dict[str, str], lanes: Collection[str]) -> Review | None:
    text, lane = _without_lane(row.get("step", ""), lanes)
    if _NO_REVIEW.search(text):
        return None
    loop = _or_none(_loop, row.get("loop") or _loop_named(text))
    number = _pass_number(row.get("pass") or text)
    amount = _or_none(token_counts.amount_with_classes, _tokens_in(row))
    if loop is None or number is None or amount is None:
        return None
    return Review(
        loop=loop,
        number=number,
        lane=_or_none(values.label, row.get("lane")) or lane,
        model=_or_none(models_and_efforts.model, row.get("model")),
        wall_clock_s=_or_none(times.minutes, row.get("wall_clock")),
        **cost_fields("tokens", amount),
        **cost_fields("cost_usd", _or_none(money.named_dollars, row.get("cost"))),
    )


def _loop_named(text: str) -> str | None:
    """The loop in a step such as `security review` or `review 2 (post-PR)`."""
    if before := _LOOP_BEFORE_REVIEW.search(_ORDINAL.sub("", text)):
        return before[1]
    starter = _STARTER_LOOP.search(text)
    return starter[0] if starter else None


def _tokens_in(row: dict[str, str]) -> str | None:
    """The row's tokens as one text, whichever columns give them."""
    parts = [f"{row[name]} {name}" for name in ("input", "output") if row.get(name)]
    if row.get("thousands"):
        return row["thousands"].removesuffix("k") + "k"
    if parts and row.get("tokens"):
        parts.append(f"{row['tokens']} total")
    return "; ".join(parts) or row.get("tokens")


def _without_lane(text: str, lanes: Collection[str]) -> tuple[str, str | None]:
    """The step's name without the lane that it mentions, and that lane if there is just one."""
    mentioned = [lane for lane in lanes if lane in text and re.search(rf"\b{re.escape(lane)}\b", text)]
    for lane in mentioned:
        text = re.sub(rf"\b{re.escape(lane)}\b", "", text)
    return text, mentioned[0] if len(mentioned) == 1 else None


def _loop(text: str) -> Loop:
    return POST_PR if text in _CODE_REVIEW else names.loop(text)


def _pass_number(text: str) -> int | None:
    if match := _PASS.search(text):
        return int(match[match.lastindex or 0])
    ordinal = _ORDINAL.search(text)
    return names.pass_number(ordinal[0] if ordinal else text.rpartition("review")[2].removeprefix("er"))


def _or_none(read: Callable[[str], T], text: str | None) -> T | None:
    """The value in a cell. The table is free text, so one that can't be read is passed over."""
    if text is None or values.is_unknown(text):
        return None
    try:
        return read(text)
    except ValueError:
        return None
