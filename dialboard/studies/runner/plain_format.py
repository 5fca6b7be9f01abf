"""The `json` format: a list of findings, with the review's tokens and cost."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated

from pydantic import AliasChoices, AliasPath, BaseModel, BeforeValidator, Field

from dialboard.studies.scoring.fields import MAX_NAME, MAX_TITLE, Dollars, Quantity, keyword
from dialboard.studies.scoring.study import Severity
from dialboard.studies.scoring.vocabulary import is_given
from postmortems.parsing.tree import printable

from .answers import Answer, Finding
from .outputs import MAX_TEXT, UnreadableOutputError, parsed, path_in_repository

_SEVERITY_WORDS = {
    Severity.CRITICAL: ("critical", "blocker", "p0", "0"),
    Severity.HIGH: ("high", "error", "major", "must_fix", "p1", "1"),
    Severity.MEDIUM: ("medium", "warning", "should_fix", "p2", "2"),
    Severity.LOW: ("low", "note", "minor", "nit", "info", "p3", "3"),
}
_SEVERITY_TAG = re.compile(r"^\[(P[0-3])\] ?")


def _first_of_range(line: object) -> object:
    return line.partition("-")[0] if isinstance(line, str) else line


class _Finding(BaseModel):
    """The second name of each field is the one in Codex's own review format."""

    path: str | None = Field(
        None, validation_alias=AliasChoices("path", AliasPath("code_location", "absolute_file_path"), "file")
    )
    line: Annotated[int | None, BeforeValidator(_first_of_range)] = Field(
        None, ge=0, le=10**9, validation_alias=AliasChoices("line", AliasPath("code_location", "line_range", "start"))
    )
    title: str | None = None
    text: str | None = Field(None, validation_alias=AliasChoices("text", "body"))
    severity: str | int | None = Field(None, validation_alias=AliasChoices("severity", "priority"))
    gating: bool = True


class _Cost(BaseModel):
    tokens: Quantity = None
    cost_usd: Dollars = None


class _Review(_Cost):
    findings: list[_Finding]
    verdict: str | None = None
    error: object = None


def read_plain(output: str, folders: Sequence[str]) -> Answer:
    """Return the review in this output, or raise UnreadableOutputError."""
    review = parsed(output, _Review)
    if is_given(review.error):
        raise UnreadableOutputError(f"it reported an error: {printable(str(review.error)[:200])}")
    findings = []
    for number, stated in enumerate(review.findings):
        if not (stated.path or stated.title or stated.text):
            raise UnreadableOutputError(f"findings.{number} has neither a path nor a title")
        findings.append(_finding(stated, folders))
    return Answer(
        findings=tuple(findings),
        verdict=printable(review.verdict or "")[:MAX_NAME] or None,
        tokens=_whole(review.tokens),
        cost_usd=review.cost_usd,
    )


def read_plain_cost(output: str) -> Answer:
    """Return only the cost that an output states, since a review that failed was still paid for."""
    with suppress(UnreadableOutputError):
        cost = parsed(output, _Cost)
        return Answer(tokens=_whole(cost.tokens), cost_usd=cost.cost_usd)
    return Answer()


def _finding(stated: _Finding, folders: Sequence[str]) -> Finding:
    title = printable((stated.title or stated.text or "")[:MAX_TITLE])
    severity = stated.severity
    if tag := _SEVERITY_TAG.match(title):
        title = title[tag.end() :]
        if severity is None:
            severity = tag[1]
    return Finding(
        title=title,
        path=path_in_repository(stated.path, folders) if stated.path else None,
        line=stated.line or None,
        text=printable((stated.text or "")[:MAX_TEXT]),
        severity=_severity(severity),
        gating=stated.gating,
    )


def _severity(stated: str | int | None) -> Severity | None:
    word = keyword(str(stated))
    for severity, words in _SEVERITY_WORDS.items():
        if word in words:
            return severity
    return None


def _whole(tokens: float | None) -> int | None:
    return None if tokens is None else round(tokens)
