"""One line of a study's file to the heading, case or review that it states."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from pydantic import TypeAdapter, ValidationError

from postmortems.parsing import UnreadableError

from .keys import KEYS, LATER_KEYS, JsonObject, objects_in, own_keys, quote, refuse_slips, with_lower_case_keys
from .statuses import refuse_failure_as_verdict, stated_cause
from .study import Case, CaseReview, StudyHeading
from .synonyms import MEANINGFUL_NULLS, StrayText, stray_texts, translate_review
from .vocabulary import is_approval

SHAPES: dict[str, TypeAdapter[Any]] = {
    "study": TypeAdapter(StudyHeading),
    "case": TypeAdapter(Case),
    "review": TypeAdapter(CaseReview),
}
_DECODER = json.JSONDecoder(object_pairs_hook=partial(with_lower_case_keys, kept_nulls=MEANINGFUL_NULLS))
_FIRST_RULES_DECODER = json.JSONDecoder(object_pairs_hook=partial(with_lower_case_keys, kept_nulls=frozenset()))


class StudyLine(NamedTuple):
    row: StudyHeading | Case | CaseReview
    ignored_keys: Sequence[str] = ()
    stray_texts: Sequence[StrayText] = ()
    findings_in_approval: int = 0


def read_line(text: str) -> StudyLine:
    """Return what a line states, with what was passed over in it."""
    kind, stated = _typed_object(text, _DECODER)
    ignored: list[str] = []
    strays: list[StrayText] = []
    cause = None
    if not _is_in_the_studys_words(kind, stated):
        _refuse_slips(kind, stated)
        if kind == "review":
            cause = stated_cause(stated)
            translate_review(stated)
            strays = list(stray_texts(stated))
        for part_kind, part in objects_in(kind, stated):
            ignored += own_keys(part_kind, part)
    if kind == "review":
        refuse_failure_as_verdict(stated)
        stated["error"] = cause
    row = _validated(kind, stated)
    if isinstance(row, CaseReview) and is_approval(row.verdict):
        overruled = sum(finding.gating for finding in row.reported)
        return StudyLine(_with_nothing_gating(row), ignored, strays, overruled)
    return StudyLine(row, ignored, strays)


def read_line_by_first_rules(text: str) -> StudyLine:
    """Return what the first rules saw in a line: only the keys that they knew, each taken at its word."""
    kind, stated = _typed_object(text, _FIRST_RULES_DECODER)
    _refuse_slips(kind, stated)
    for _, part in objects_in(kind, stated):
        for key in LATER_KEYS:
            part.pop(key, None)
    return StudyLine(_validated(kind, stated))


def _is_in_the_studys_words(kind: str, stated: JsonObject) -> bool:
    """Say whether a line has nothing to translate. Most have not, and looking key by key would double the time."""
    for part_kind, part in objects_in(kind, stated):
        if not KEYS[part_kind].issuperset(part) or "judged" in part or None in part.values():
            return False
    return True


def _refuse_slips(kind: str, stated: JsonObject) -> None:
    for part_kind, part in objects_in(kind, stated):
        refuse_slips(part_kind, part)


def _with_nothing_gating(review: CaseReview) -> CaseReview:
    findings = tuple(replace(finding, gating=False) for finding in review.findings)
    return replace(review, findings=findings)


def _typed_object(text: str, decoder: json.JSONDecoder) -> tuple[str, JsonObject]:
    """Return a line's type and its object."""
    stated = _json_object(text, decoder)
    kind = str(stated.get("type")).strip().lower()
    if kind not in SHAPES:
        said = quote(stated["type"]) if "type" in stated else "missing"
        raise UnreadableError(f"type is {said}. It must be study, case or review")
    return kind, stated


def _json_object(text: str, decoder: json.JSONDecoder) -> JsonObject:
    try:
        stated = decoder.decode(text)
    except json.JSONDecodeError as error:
        raise UnreadableError(_not_json(error)) from None
    except (ValueError, RecursionError):
        raise UnreadableError("it is nested too deeply, or has too long a number") from None
    if not isinstance(stated, dict):
        raise UnreadableError("each line is one JSON object, with no list around them")
    return stated


def _not_json(error: json.JSONDecodeError) -> str:
    fault = error.msg.removesuffix(" at").lower()
    sentences = [f"it is not JSON ({fault} at column {error.colno})."]
    if error.doc[error.pos :].startswith(("“", "”")):
        sentences.append("Its quotation marks are curly.")
    sentences.append("Write one whole object a line")
    return " ".join(sentences)


def _validated(kind: str, stated: JsonObject) -> StudyHeading | Case | CaseReview:
    try:
        row: StudyHeading | Case | CaseReview = SHAPES[kind].validate_python(stated)
    except ValidationError as error:
        raise UnreadableError(_first_fault(error)) from None
    return row


def _first_fault(error: ValidationError) -> str:
    """Return the first fault in the words of JSON, such as: findings[0].matches is “g”. Input should be a list."""
    fault = error.errors()[0]
    where = _path(fault["loc"])
    if fault["type"] == "missing":
        return f"{where} is missing"
    if fault["type"] == "dataclass_type":
        expected = "Expected an object in braces"
    else:
        expected = fault["msg"].replace("Value error, ", "Expected ").replace("tuple", "list").replace("Tuple", "List")
    return f"{where} is {quote(fault['input'])}. {expected}"


def _path(steps: Sequence[str | int]) -> str:
    path = ""
    for step in steps:
        path += f"[{step}]" if isinstance(step, int) else f".{step}"
    return path.lstrip(".")
