"""The two automatic judges. Each gives, for each finding, the ids of its defects, or None if it can't tell."""

import json
import random
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from typing import NamedTuple, TypeAlias

from pydantic import BaseModel

from dialboard.studies.scoring.fields import Name

from .answers import Finding
from .outputs import UnreadableOutputError, parsed
from .plan import Judge, KnownDefect, Place
from .processes import run_program

NEAR_LINES = 3
LONGEST_SPAN = 10
"""A finding that spans more lines is placed at its first, or one that named a whole file would catch everything."""

Matches: TypeAlias = tuple[str, ...] | None


class JudgeError(Exception):
    """The judge's command gave no usable answer, so its findings are not judged."""


def judge_by_location(defects: Sequence[KnownDefect], findings: Sequence[Finding]) -> list[Matches]:
    """Return the defects within three lines of each finding."""
    return [_matches_by_location(defects, finding) for finding in findings]


def _matches_by_location(defects: Sequence[KnownDefect], finding: Finding) -> Matches:
    matches = []
    for defect in defects:
        if any(_is_at(place, finding) for place in defect.places):
            matches.append(defect.id)
    if not matches and any(_is_too_vague(defect, finding) for defect in defects):
        return None
    return tuple(matches)


def _is_too_vague(defect: KnownDefect, finding: Finding) -> bool:
    """Say whether the defect or the finding has too little of a place to rule out a match."""
    if not defect.places or finding.path is None:
        return True
    return finding.line is None and any(place.path == finding.path for place in defect.places)


def _is_at(place: Place, finding: Finding) -> bool:
    if place.path != finding.path:
        return False
    if not place.spans:
        return True
    if finding.line is None:
        return False
    last_line = finding.line
    if finding.end_line and finding.line < finding.end_line < finding.line + LONGEST_SPAN:
        last_line = finding.end_line
    return any(first - NEAR_LINES <= last_line and finding.line <= last + NEAR_LINES for first, last in place.spans)


class _BlindFinding(NamedTuple):
    """All that a judge sees of a finding."""

    path: str | None
    line: int | None
    title: str
    text: str


class _Judgment(BaseModel):
    matches: dict[str, list[Name] | None]


def judge_by_command(
    judge: Judge, defects: Sequence[KnownDefect], findings: Sequence[Finding], stop: Event
) -> list[Matches]:
    """Return what the judge's command says of one case's findings, or raise JudgeError.

    Findings that read the same are asked about once, so that their number tells nothing and their answers agree.
    """
    if not (defects and findings):
        return [() for _ in findings]
    blinded = [_BlindFinding(finding.path, finding.line, finding.title, finding.text) for finding in findings]
    distinct = list(set(blinded))
    random.SystemRandom().shuffle(distinct)
    ids = {finding: f"f{number}" for number, finding in enumerate(distinct, 1)}
    answered = _ask(judge, _question(defects, ids), stop)
    _check(answered, finding_ids=set(ids.values()), defect_ids={defect.id for defect in defects})
    judged: list[Matches] = []
    for finding in blinded:
        matches = answered.get(ids[finding])
        judged.append(None if matches is None else tuple(sorted(set(matches))))
    return judged


def _question(defects: Sequence[KnownDefect], ids: dict[_BlindFinding, str]) -> str:
    defect_rows = []
    for defect in defects:
        places = [{"path": place.path, "lines": place.spans} for place in defect.places]
        defect_rows.append({"id": defect.id, "title": defect.title, "places": places})
    finding_rows = []
    for finding, finding_id in ids.items():
        finding_rows.append({"id": finding_id, **finding._asdict()})
    return json.dumps({"defects": defect_rows, "findings": finding_rows})


def _ask(judge: Judge, question: str, stop: Event) -> dict[str, list[str] | None]:
    with TemporaryDirectory(ignore_cleanup_errors=True) as empty_folder:
        raw = run_program(judge.command, Path(empty_folder), judge.timeout, stop, given=question)
    if fault := raw.fault(ok_exit_codes=(0,)):
        raise JudgeError(fault)
    try:
        return parsed(raw.stdout, _Judgment).matches
    except UnreadableOutputError as error:
        raise JudgeError(f'{error}. Expected {{"matches": {{"f1": ["DEFECT"], "f2": []}}}}') from None


def _check(answered: dict[str, list[str] | None], finding_ids: set[str], defect_ids: set[str]) -> None:
    for finding_id, matches in answered.items():
        if finding_id not in finding_ids:
            raise JudgeError(f"it names the finding {finding_id[:50]!r}, which it was not given")
        for defect_id in matches or []:
            if defect_id not in defect_ids:
                raise JudgeError(f"it names the defect {defect_id!r}, which the case does not have")
