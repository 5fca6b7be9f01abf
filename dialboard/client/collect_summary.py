"""The few lines with which `dialboard collect` ends."""

from collections.abc import Sequence

from postmortems.transcripts.documents import Collection
from postmortems.transcripts.rows import Row
from postmortems.transcripts.sessions import Lane
from postmortems.transcripts.verdicts import PROMPT_LINE

from .transcript_reading import SessionsRead

MOST_PROBLEMS_SHOWN = 50
_HEADINGS = ["", "Reviews", "Must Fixes", "Not countable", "Failed", "Tokens", "List price"]


def summary(read: SessionsRead, collection: Collection) -> list[str]:
    lines = [f"Read {_count(read.files, 'file')}, {read.unchanged:,} of them unchanged since the last time.", ""]
    lines += _aligned([_HEADINGS, *_table_rows(collection)])
    lines += [
        "",
        "Tokens leave out cache reads, and list prices don't. If you pay by subscription, you paid another sum.",
    ]
    if not collection.reviews:
        lines.append("No review was recognised. The manual says which agents and commands count, and how to add yours.")
    if any("found" not in row and "status" not in row for row in collection.reviews):
        lines.append(f"To make every answer countable, add this to your reviewers' prompts: {PROMPT_LINE}")
    if collection.unplaced:
        lines.append(
            f"No repository is known for {_count(collection.unplaced, 'review')}. Such a review is in the bill, "
            "but in no run. To give it one, collect again with --repo OWNER/NAME."
        )
    return lines + _problem_lines(read.problems)


def _table_rows(collection: Collection) -> list[list[str]]:
    rows = []
    for lane in Lane:
        reviews = [row for row in collection.reviews if row["lane"] == lane]
        if reviews:
            rows.append(_reviews_row(lane.capitalize(), reviews))
    if len(rows) != 1:
        rows.append(_reviews_row("All reviews", collection.reviews))
    other = [row["other"] for row in collection.sums if "other" in row]
    rows.append(["Not review", "", "", "", "", _tokens(other), _money(other)])
    return rows


def _reviews_row(name: str, reviews: list[Row]) -> list[str]:
    counts = [row["found"] for row in reviews if "found" in row]
    failed = sum("status" in row for row in reviews)
    not_countable = len(reviews) - len(counts) - failed
    must_fixes = f"{sum(counts):,}" if counts or not reviews else "unknown"
    return [
        name,
        f"{len(reviews):,}",
        must_fixes,
        f"{not_countable:,}",
        f"{failed:,}",
        _tokens(reviews),
        _money(reviews),
    ]


def _tokens(rows: Sequence[Row]) -> str:
    known = [row["tokens"] for row in rows if "tokens" in row]
    if rows and not known:
        return "unknown"
    total = sum(tokens["input"] + tokens["output"] + tokens["cache_write"] for tokens in known)
    is_exact = len(known) == len(rows) and not any(row.get("tokens_lower_bound") for row in rows)
    return f"{total:,}" if is_exact else f"at least {total:,}"


def _money(rows: Sequence[Row]) -> str:
    priced = [row for row in rows if "list_usd" in row or "cost_usd" in row]
    if rows and not priced:
        return "unknown"
    total = sum(row["cost_usd"] if "cost_usd" in row else row["list_usd"] for row in priced)
    is_exact = len(priced) == len(rows) and not any(row.get("list_lower_bound") for row in rows)
    return f"${total:,.2f}" if is_exact else f"at least ${total:,.2f}"


def _aligned(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for name, *numbers in rows:
        cells = [number.rjust(width) for number, width in zip(numbers, widths[1:], strict=True)]
        lines.append("  ".join([name.ljust(widths[0]), *cells]))
    return lines


def _problem_lines(problems: list[str]) -> list[str]:
    if not problems:
        return []
    lines = ["", f"{_count(len(problems), 'file')} could not be read whole:"]
    for problem in problems[:MOST_PROBLEMS_SHOWN]:
        # A file's name may hold anything, such as a terminal's control codes.
        lines.append("  " + "".join(character if character.isprintable() else "?" for character in problem))
    if len(problems) > MOST_PROBLEMS_SHOWN:
        lines.append(f"  and {len(problems) - MOST_PROBLEMS_SHOWN:,} more")
    return lines


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"
