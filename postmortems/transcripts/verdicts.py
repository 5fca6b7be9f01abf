"""A review's answer, to its count of Must Fixes. An answer that can't be counted is unknown, never zero."""

import re
from typing import Any

from msgspec import DecodeError, Struct, json

from .prose_verdicts import count_in_prose
from .sessions import UNKNOWN, FindingTitle, ReviewVerdict
from .titles import clean_title, named_finding, place_of

PROMPT_LINE = 'End your answer with the line "Must Fix: N", where N is the number of findings that must be fixed.'
MAX_ANSWER = 200_000
MAX_ANSWER_LINES = 3_000
MAX_NAMED = 50
MAX_MUST_FIXES = 1_000
_LESSER_SEVERITIES = {"2", "3", "p2", "p3", "medium", "low", "minor", "nit", "info", "suggestion", "should_fix"}


class _LineRange(Struct):
    start: int | None = None


class _CodeLocation(Struct):
    absolute_file_path: str = ""
    line_range: _LineRange | None = None


class ListedFinding(Struct):
    """A finding of Codex's built-in review, or of Claude's ReportFindings tool."""

    title: str = ""
    summary: str = ""
    priority: int | str | None = None
    severity: str | None = None
    code_location: _CodeLocation | None = None
    file: str = ""
    line: Any = None
    verdict: str | None = None

    @property
    def is_must_fix(self) -> bool:
        """One with no severity is a Must Fix, since doubt keeps a dial up."""
        if (self.verdict or "").lower() == "refuted":
            return False
        tag = re.match(r"\s*\[(P\d)\]", self.title)
        for stated in self.priority, self.severity, tag and tag[1]:
            if stated is not None:
                return str(stated).lower() not in _LESSER_SEVERITIES
        return True

    def named(self, folder: str) -> FindingTitle:
        path = self.file
        line = self.line
        if self.code_location:
            path = self.code_location.absolute_file_path
            line = self.code_location.line_range and self.code_location.line_range.start
        place = place_of(path, f":{line}" if type(line) is int and 0 < line < 10**7 else "", folder) if path else ""
        title = clean_title(self.title, folder) if self.title else named_finding(self.summary, folder).title
        return FindingTitle(title, place)


class ListedFindings(Struct):
    """Codex writes an empty `overall_correctness` where it could not parse its own reviewer's answer."""

    findings: list[ListedFinding]
    overall_correctness: str | None = None
    overall_explanation: str = ""


def read_verdict(answer: str, folder: str, titles: bool) -> ReviewVerdict:
    """Return what an answer in prose or in JSON counts. Paths are made relative to `folder`."""
    if len(answer) > MAX_ANSWER:
        return UNKNOWN
    listed = _as_listed(answer)
    if listed:
        return verdict_of_list(listed, folder, titles)
    if len(answer.splitlines()) > MAX_ANSWER_LINES:
        return UNKNOWN
    counted = count_in_prose(answer)
    if counted is None or not counted.must_fix:
        among_prose = _as_listed(answer[answer.find("{") : answer.rfind("}") + 1])
        if among_prose and any(finding.is_must_fix for finding in among_prose.findings):
            return verdict_of_list(among_prose, folder, titles)
    if counted is None:
        return UNKNOWN
    first_lines = counted.first_lines if titles else []
    return _verdict(counted.must_fix, [named_finding(line, folder) for line in first_lines[:MAX_NAMED]])


def verdict_of_list(listed: ListedFindings, folder: str, titles: bool) -> ReviewVerdict:
    if not listed.findings and listed.overall_correctness == "":
        return read_verdict(listed.overall_explanation, folder, titles)
    if not listed.findings and listed.overall_correctness not in (None, "patch is correct"):
        return UNKNOWN
    must_fixes = [finding for finding in listed.findings if finding.is_must_fix]
    to_name = must_fixes[:MAX_NAMED] if titles else []
    return _verdict(len(must_fixes), [finding.named(folder) for finding in to_name])


def _verdict(must_fix: int, findings: list[FindingTitle]) -> ReviewVerdict:
    if must_fix > MAX_MUST_FIXES:
        return UNKNOWN
    return ReviewVerdict(must_fix, tuple(finding for finding in findings if finding.title))


def _as_listed(answer: str) -> ListedFindings | None:
    """Return the answer's list of findings, if it is all JSON, perhaps in a code fence."""
    text = answer.strip().removeprefix("```json").removeprefix("```").removesuffix("```")
    if re.match(r"\s*\[\s*\{", text):
        text = f'{{"findings": {text}}}'
    if not text.lstrip().startswith("{"):
        return None
    try:
        return json.decode(text, type=ListedFindings)
    except (DecodeError, UnicodeError, RecursionError):
        return None
