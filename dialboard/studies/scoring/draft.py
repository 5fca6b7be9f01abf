"""A run's study as its judge left it, and the file that it gives once the lead has judged the rest."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TypeAlias

from .lines import SHAPES
from .study import Case, CaseReview, Finding, StudyHeading

Judgements: TypeAlias = Mapping[str, tuple[str, ...]]
"""The ids of the defects that each finding matches, by the finding's key."""


@dataclass(frozen=True)
class BlindDefect:
    id: str
    place: str
    title: str


@dataclass(frozen=True)
class BlindFinding:
    """All that a judge may know of a finding. Reviews that say the same share one."""

    key: str
    place: str
    title: str
    detail: str


@dataclass(frozen=True)
class BlindCase:
    """A case with the findings that are left to the lead. They are in the order of their keys, which are hashes."""

    id: str
    defects: tuple[BlindDefect, ...]
    findings: tuple[BlindFinding, ...]


@dataclass(frozen=True)
class DraftReview:
    """A review, with the key of each of its findings."""

    review: CaseReview
    keys: tuple[str, ...]


@dataclass(frozen=True)
class Draft:
    heading: StudyHeading
    cases: tuple[Case, ...]
    reviews: tuple[DraftReview, ...]
    left_to_the_lead: tuple[BlindCase, ...]
    lead_is_the_judge: bool

    @property
    def open_keys(self) -> list[str]:
        """Return the keys of the findings that are left to the lead."""
        keys: list[str] = []
        for case in self.left_to_the_lead:
            keys += [finding.key for finding in case.findings]
        return keys

    def as_file(self, judgements: Judgements) -> bytes:
        """Return the study's file. A finding that neither the judge nor `judgements` has judged says so."""
        lines = [_line("study", self.heading)]
        for case in self.cases:
            lines.append(_line("case", case))
        for drafted in self.reviews:
            lines.append(_line("review", _with_judgements(drafted, judgements)))
        return "".join(lines).encode()


def judged(finding: Finding, matches: tuple[str, ...]) -> Finding:
    """Return a finding with its matches. To match a known defect is to be confirmed, so that verifies it."""
    return replace(finding, matches=tuple(sorted(matches)), verified=bool(matches), judged=True)


def _with_judgements(drafted: DraftReview, judgements: Judgements) -> CaseReview:
    findings = []
    for finding, key in zip(drafted.review.findings, drafted.keys, strict=True):
        if not finding.judged and key in judgements:
            finding = judged(finding, judgements[key])
        findings.append(finding)
    return replace(drafted.review, findings=tuple(findings))


def _line(kind: str, row: object) -> str:
    fields = {"type": kind} | SHAPES[kind].dump_python(row, mode="json", exclude_none=True)
    if fields.get("tokens") is not None:
        fields["tokens"] = round(fields["tokens"])
    return json.dumps(fields, ensure_ascii=False) + "\n"
