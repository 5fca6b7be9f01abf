"""A JSON Lines file to a study. One bad line refuses the whole file."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from postmortems.parsing import UnreadableError
from postmortems.parsing.document import decode

from .keys import check_keys, folded, quote
from .study import Case, CaseReview, Heading, Study

MAX_BYTES = 64 * 1024 * 1024
MAX_LINE = 1024 * 1024
MAX_LANES = 200
MAX_GROUPS = 200
MAX_OWED = 500_000
MAX_DEFECTS = 200_000
MAX_FINDINGS = 1_000_000

T = TypeVar("T", Heading, Case, CaseReview)
SHAPES: dict[str, TypeAdapter[Any]] = {
    "study": TypeAdapter(Heading),
    "case": TypeAdapter(Case),
    "review": TypeAdapter(CaseReview),
}
_DECODER = json.JSONDecoder(object_pairs_hook=folded)
_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")


class StudyTooLargeError(UnreadableError):
    def __init__(self) -> None:
        super().__init__(f"it is over the limit of {MAX_BYTES >> 20} MB")


def _row(line: str) -> Heading | Case | CaseReview:
    if len(line) > MAX_LINE:
        raise UnreadableError(f"a line is at most {MAX_LINE >> 20} MB")
    try:
        row = _DECODER.decode(line)
    except json.JSONDecodeError as error:
        curly = " Its quotation marks are curly." * line[error.pos :].startswith(("“", "”"))
        raise UnreadableError(
            f"it is not JSON ({error.msg.removesuffix(' at').lower()} at column {error.colno}).{curly} "
            "Write one whole object a line"
        ) from None
    except (ValueError, RecursionError):
        raise UnreadableError("it is nested too deeply, or has too long a number") from None
    if not isinstance(row, dict):
        raise UnreadableError("each line is one JSON object, with no list around them")
    if not (shape := SHAPES.get(kind := str(row.get("type")).strip().lower())):
        said = quote(row["type"]) if "type" in row else "missing"
        raise UnreadableError(f"type is {said}. It must be study, case or review")
    check_keys(kind, row)
    try:
        found: Heading | Case | CaseReview = shape.validate_python(row)
    except ValidationError as error:
        fault = error.errors()[0]
        where = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in fault["loc"]).lstrip(".")
        message = fault["msg"].replace("Value error, ", "Expected ").replace("tuple", "list").replace("Tuple", "List")
        if fault["type"] == "dataclass_type":
            message = "Expected an object in braces"
        said = "is missing" if fault["type"] == "missing" else f"is {quote(fault['input'])}. {message}"
        raise UnreadableError(f"{where} {said}") from None
    return found


def _rows(data: bytes) -> Iterator[tuple[int, Heading | Case | CaseReview]]:
    if len(data) > MAX_BYTES:
        raise StudyTooLargeError
    # Not splitlines: JSON may hold other line separators as they are. Files joined with cat keep their marks.
    for number, line in enumerate(_LINE.finditer(decode(data)), 1):
        if text := line[1].strip().lstrip("\ufeff").strip("\x1a"):
            try:
                yield number, _row(text)
            except UnreadableError as error:
                raise UnreadableError(error.cause, number) from None


def _canonical(row: T) -> object:
    """The order of a case's defects, or of a review's findings, means nothing."""
    if isinstance(row, Case):
        return replace(row, defects=()), Counter(row.defects)
    return (replace(row, findings=()), Counter(row.findings)) if isinstance(row, CaseReview) else row


def _once(kept: dict[Any, tuple[int, T]], key: object, line: int, row: T, what: str) -> None:
    first, earlier = kept.setdefault(key, (line, row))
    if earlier is not row and _canonical(earlier) != _canonical(row):
        raise UnreadableError(f"it differs from line {first}, which is also {what}", line)


def read_study(data: bytes, registered: Study | None = None) -> Study:
    """A file with no study line, or no cases, takes those that were `registered`."""
    headings: dict[None, tuple[int, Heading]] = {}
    cases: dict[str, tuple[int, Case]] = {}
    reviews: dict[tuple[str, str, int], tuple[int, CaseReview]] = {}
    lanes: dict[str, str] = {}
    groups: dict[str, str] = {}
    defects = findings = 0
    for line, row in _rows(data):
        if isinstance(row, Heading):
            _once(headings, None, line, row, "the study's own line")
        elif isinstance(row, Case):
            if (group := groups.setdefault(row.group.casefold(), row.group)) != row.group:
                row = replace(row, group=group)
            if len({defect.id for defect in row.defects}) < len(row.defects):
                raise UnreadableError("two of its defects have the same id", line)
            defects += 0 if row.id in cases else len(row.defects)
            _once(cases, row.id, line, row, f"case {quote(row.id)}")
        else:
            if (lane := lanes.setdefault(row.lane.casefold(), row.lane)) != row.lane:
                row = replace(row, lane=lane)
            findings += len(row.findings)
            _once(reviews, (row.case, lane, row.repeat), line, row, "that case, lane and repeat")
        if len(lanes) > MAX_LANES or len(groups) > MAX_GROUPS:
            raise UnreadableError(f"a study has at most {MAX_LANES} lanes and {MAX_GROUPS} groups", line)
        if defects > MAX_DEFECTS or findings > MAX_FINDINGS:
            raise UnreadableError(f"a study has at most {MAX_DEFECTS:,} defects and {MAX_FINDINGS:,} findings", line)
        if max(len(cases), len(reviews)) > MAX_OWED:
            raise UnreadableError(f"a study has at most {MAX_OWED:,} cases, and as many reviews", line)
    if not (heading := headings[None][1] if headings else registered and registered.heading):
        raise UnreadableError('it has no line such as {"type": "study", "name": "...", "scorer": "..."}')
    if not (known := [case for _, case in cases.values()] or (registered and list(registered.cases))):
        raise UnreadableError("it has no cases")
    study = Study(heading, known, [review for _, review in reviews.values()])
    _check_reviews(study, [line for line, _ in reviews.values()])
    _check_size(study)
    return study


def _check_reviews(study: Study, lines: list[int]) -> None:
    defects = {case.id: {defect.id for defect in case.defects} for case in study.cases}
    for line, review in zip(lines, study.reviews, strict=True):
        if review.case not in defects:
            raise UnreadableError(f"there is no case {quote(review.case)}", line)
        if unknown := [
            id_ for finding in review.findings for id_ in finding.matches if id_ not in defects[review.case]
        ]:
            raise UnreadableError(f"case {quote(review.case)} has no defect {quote(unknown[0])}", line)
        if review.repeat > (study.heading.repeats or review.repeat):
            raise UnreadableError(f"it is repeat {review.repeat}, but the study has {study.heading.repeats}", line)


def _check_size(study: Study) -> None:
    owed = 0
    for lane in study.lanes:
        if (owed := owed + sum(study.repeats(lane, case.id) for case in study.cases)) > MAX_OWED:
            raise UnreadableError(f"its lanes, cases and repeats call for over {MAX_OWED:,} reviews")
