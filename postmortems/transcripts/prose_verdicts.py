"""Count the Must Fixes in an answer that is written as Markdown."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from .answer_lines import AnswerLine, leaves_code_open, lines_of

_MUST_FIX = r"must[ -]?fix(?:es)?"
_GRAVE = rf"(?:{_MUST_FIX}|critical|blockers?|blocking|required|high|p[01])"
_LESSER = (
    r"(?:should[ -]?fix|important|major|medium|minor|low|nits?|nitpicks?|suggestions?|warnings?|optional"
    r"|nice to have|non[ -]?blocking|improvements?|p[23])"
)
_NOUNS = r"(?:[ -](?:severity|priority|issues?|findings?|bugs?|problems?|items?|changes?|fix(?:es)?|found|identified))*"
_NOTHING = r"(?:none|n/a|nothing)(?: (?:found|identified|noted|to report))?"
_NUMBER = r"\d{1,3}(?![\d%]|[.,]\d)"

_GRAVE_LABEL = re.compile(rf"(?P<label>{_GRAVE}){_NOUNS}(?: ?[/&] ?{_GRAVE}{_NOUNS})?(?P<rest>(?: ?[(:—–-].*| \d+)?)")
_LESSER_LABEL = re.compile(rf"{_LESSER}{_NOUNS}(?: ?[(:].{{0,40}})?")
_REST_OF_HEADING = re.compile(
    rf"(?: ?[(—–-] ?(?:{_GRAVE}|fix before|confidence|score)[^)]{{0,30}}\)?)? ?"
    rf"(?:[(:—–-]? ?(?:(?P<number>{_NUMBER}){_NOUNS}|(?P<nothing>{_NOTHING}))\)?)? ?[:.]?"
)
_IN_COUNTS_LINE = re.compile(rf"(?:^|[:·|,;] ?)(?P<label>{_GRAVE}){_NOUNS}: ?(?P<number>{_NUMBER}) ?(?=$|[·|,;.(])")
_NUMBER_FIRST = re.compile(
    rf"(?:^|found |[:,] ?)(?P<number>{_NUMBER}) (?P<label>{_GRAVE}){_NOUNS}(?=[.,;:]|$| and \d)",
)
_NEGATED = re.compile(
    rf"(?:(?:i |we )?found |there are )?(?:no|zero) (?P<label>{_GRAVE}){_NOUNS}(?: (?:were|was) found| remain)?"
    r"(?=$|[.:;]| ?[—–-] )"
)
_TAGGED_GRAVE = re.compile(rf"(?:[\[(]{_GRAVE}[\])]|{_GRAVE} ?(?::|[—–/]| -) |mf[ -]?\d+\b)[:\s]*(?!see |not )\S+ \w")
_TAGGED_P2_OR_P3 = re.compile(r"\[p[23]\] ")
_FAULTS = r"(?:issues|findings|problems|blockers|bugs)"
_SAYS_NOTHING = re.compile(rf"\(?(?:{_NOTHING}|no (?:new )?(?:{_GRAVE} )?{_FAULTS}{_NOUNS})\)?(?:$|\.| ?[—–-] )")
_ALL_CLEAN = re.compile(rf"(?:i found no {_FAULTS}|no {_FAULTS} (?:were )?found|no findings)(?:$|\.)")
_FOUND_SOME = re.compile(rf"(?:i )?found (?P<number>{_NUMBER}) (?:issues?|problems?|bugs?) ?[:.]?")
_HEDGE = re.compile(
    r"\b(?:but|however|except|although|though|(?:apart|aside) from|other than|besides|that said|one thing|so far|yet"
    r"|could ?not|couldnt|unable|cant|cannot|did ?not|didnt)\b"
)
_FAULT_IN_PROSE = re.compile(
    r"\b(?:leaks?|broken|breaks|wrong|incorrect|fails|missing|crash\w*|inject\w*|vulnerab\w*|race|unsafe|should|must"
    r"|needs?|an? (?:bug|problem|issue))\b|\.\w{1,9}:\d"
)
_TAG_ANYWHERE = re.compile(rf"\[{_GRAVE}\]|\((?:severity: )?(?:{_MUST_FIX}|critical|blocker|p[01])\)$")
_SEVERITY_FIELD = re.compile(rf"(?:^|[(|·,] ?)(?:severity|priority): ?{_GRAVE}\b(?! ?/)")
_GRAVE_CELL = re.compile(rf"(?P<label>{_GRAVE}){_NOUNS}")
_MUST_FIX_ID = re.compile(r"mf[ -]?\d")
_DETAIL = re.compile(r"(?:files?|location|where|lines?|evidence|why|impact|fix|suggestion|severity|confidence) ?:")
_RESOLVED = re.compile(r"(?:^mf[ -]?\d+:?(?: is| was)?|[:—–-]) (?:fixed|resolved|addressed)(?:$|[.;,]| in | by )")
_GRAVE_IN_PROSE = re.compile(
    rf"\b(?:{_MUST_FIX}|must be fixed|blockers?|blocks? (?:the )?merg\w+|p[01]|(?:is|are) critical"
    r"|(?:critical|(?<!non-)blocking|high[ -]severity)(?: \w+)? (?:issue|bug|finding|problem|flaw|vulnerabilit)\w*)\b"
)
_DENIAL = re.compile(r"\b(?:no|not|none|nothing|zero|0|without|fixed in|resolved|addressed)\b")


@dataclass(frozen=True)
class ProseCount:
    """`first_lines` has the first line of each Must Fix that the answer lists."""

    must_fix: int
    first_lines: list[str]


@dataclass
class _GraveSection:
    heading: AnswerLine
    lines: list[AnswerLine] = field(default_factory=list)

    def is_ended_by(self, line: AnswerLine) -> bool:
        if _LESSER_LABEL.fullmatch(line.words) and not line.indent:
            return True
        if self.heading.depth:
            return 0 < line.depth <= self.heading.depth
        return line.depth > 0 or line.is_bold_heading

    def items(self) -> list[AnswerLine]:
        """Return the first line of each finding: its subheadings, or else the outermost of its lists."""
        lines = [line for line in self.lines if not _DETAIL.match(line.words)]
        if subheadings := _outermost_headings(lines):
            return subheadings
        if lines and lines[0].is_bold_heading:
            return [line for line in lines if line.is_bold_heading]
        return _findings_among(_outermost_items(lines))

    @property
    def begins_with_nothing(self) -> bool:
        return bool(self.lines) and _SAYS_NOTHING.match(self.lines[0].words) is not None

    @property
    def says_nothing(self) -> bool:
        """It begins with "None" or the like, and neither a "but" nor a list follows."""
        if not self.begins_with_nothing or _HEDGE.search(self.lines[0].words):
            return False
        return len(self.lines) == 1 or not self.lines[1].is_item


def _outermost_headings(lines: list[AnswerLine]) -> list[AnswerLine]:
    headings = [line for line in lines if line.depth]
    least_depth = min((line.depth for line in headings), default=0)
    return [line for line in headings if line.depth == least_depth]


def _outermost_items(lines: list[AnswerLine]) -> list[AnswerLine]:
    items = [line for line in lines if line.is_item and not _SAYS_NOTHING.match(line.words)]
    least_indent = min((line.indent for line in items), default=0)
    return [line for line in items if line.indent == least_indent]


def _findings_among(items: list[AnswerLine]) -> list[AnswerLine]:
    """Return the items that begin findings. Where some have an id or a number, the others are their details."""
    with_ids = [line for line in items if _MUST_FIX_ID.match(line.words)]
    numbered = [line for line in items if line.is_numbered]
    bold_numbered = [line for line in numbered if line.is_bold]
    return with_ids or bold_numbered or numbered or items


def count_in_prose(answer: str) -> ProseCount | None:
    """Return the count, or None if the answer has none of the shapes that give one."""
    lines = list(lines_of(answer))
    sections = _grave_sections(lines)
    stated = _stated_counts(lines)
    listed = _listed(lines, sections)
    must_fix = max(len(listed), _total(stated), _count_by_severity_fields(lines))
    if must_fix:
        return ProseCount(must_fix, listed)
    if leaves_code_open(answer):
        return None
    # The count that the manual asks reviewers for outweighs their wording.
    says_zero_outright = any(line.words.rstrip(".") == "must fix: 0" for line in lines[-1:])
    if not says_zero_outright and any(_speaks_of_a_grave_finding(line) for line in lines):
        return None
    if _says_none_are_grave(lines, sections, stated):
        return ProseCount(0, [])
    return _count_without_severities(lines)


def _speaks_of_a_grave_finding(line: AnswerLine) -> bool:
    """Say whether a sentence tells of a Must Fix, in words that give no count."""
    if _as_grave_heading(line) or _RESOLVED.search(line.words):
        return False
    clauses = re.split(r"[.;] |\b(?:but|however)\b", line.words)
    return any(_GRAVE_IN_PROSE.search(clause) and not _DENIAL.search(clause) for clause in clauses)


def _as_grave_heading(line: AnswerLine) -> tuple[str, int | None] | None:
    """Return the label of a line that heads Must Fixes, and the count that it states."""
    labelled = _GRAVE_LABEL.fullmatch(line.words)
    rest = labelled and _REST_OF_HEADING.fullmatch(labelled["rest"])
    if not (labelled and rest):
        return None
    if rest["number"]:
        return labelled["label"], int(rest["number"])
    return labelled["label"], 0 if rest["nothing"] else None


def _grave_sections(lines: list[AnswerLine]) -> list[_GraveSection]:
    sections: list[_GraveSection] = []
    current = None
    for line in lines:
        heading = _as_grave_heading(line)
        if heading and not line.is_item and not line.indent:
            # A count on a plain line, as in "Must Fix: 0", heads nothing: what follows it is about something else.
            is_only_a_count = heading[1] == 0 or (heading[1] is not None and not line.depth)
            current = None if is_only_a_count else _GraveSection(line)
            if current:
                sections.append(current)
        elif current and current.is_ended_by(line):
            current = None
        elif current:
            current.lines.append(line)
    return sections


def _stated_counts(lines: list[AnswerLine]) -> dict[str, int]:
    """Return the largest count that the answer states under each label."""
    stated: dict[str, int] = {}
    for line in lines:
        for label, count in _counts_in(line):
            name = "must fix" if re.match(rf"{_MUST_FIX}|block|required", label) else label
            stated[name] = max(count, stated.get(name, 0))
    return stated


def _counts_in(line: AnswerLine) -> Iterator[tuple[str, int]]:
    label, count = _as_grave_heading(line) or ("", None)
    # Alone, "Required: none" may be about anything.
    if count is not None and not line.words.startswith("required:"):
        yield label, count
    if in_table := _count_in_table(line):
        yield in_table
    for pattern in _IN_COUNTS_LINE, _NUMBER_FIRST:
        for counted in pattern.finditer(line.words):
            yield counted["label"], int(counted["number"])
    negated = _NEGATED.match(line.words)
    if negated and not line.indent:
        yield negated["label"], 0


def _count_in_table(line: AnswerLine) -> tuple[str, int] | None:
    """Return the label and the count in a row such as `| Critical | 2 |`."""
    cells = line.cells
    labelled = _GRAVE_CELL.fullmatch(cells[0]) if len(cells) > 1 else None
    if labelled and re.fullmatch(_NUMBER, cells[1]):
        return labelled["label"], int(cells[1])
    return None


def _count_by_severity_fields(lines: list[AnswerLine]) -> int:
    """Return how many findings give a grave severity in a field of their own, or in their row of a table."""
    count = 0
    column = None
    for line in lines:
        cells = line.cells
        if not cells:
            column = None
            count += _SEVERITY_FIELD.search(line.words) is not None
        elif "severity" in cells or "priority" in cells:
            column = cells.index("severity" if "severity" in cells else "priority")
        elif column is not None and column < len(cells) and not _count_in_table(line):
            count += _GRAVE_CELL.fullmatch(cells[column]) is not None
    return count


def _total(stated: dict[str, int]) -> int:
    """Return what the stated counts come to. Critical and high add up, and "Must Fix" covers them both."""
    by_severity = sum(count for label, count in stated.items() if label != "must fix")
    return max(by_severity, stated.get("must fix", 0))


def _listed(lines: list[AnswerLine], sections: list[_GraveSection]) -> list[str]:
    """Return the first line of each Must Fix: those under a heading for them, or else those that are tagged as one."""
    findings = []
    for section in sections:
        if not section.begins_with_nothing:
            findings += section.items()
    if not findings:
        findings = [line for line in lines if _is_tagged_grave(line)]
    return list({line.words: line.text for line in findings}.values())


def _is_tagged_grave(line: AnswerLine) -> bool:
    is_a_count = next(_counts_in(line), None) is not None
    _, _, after_tag = line.words.partition(": ")
    if is_a_count or _SAYS_NOTHING.match(after_tag) or _RESOLVED.search(line.words):
        return False
    if (line.is_item or line.depth) and not _as_grave_heading(line) and _TAG_ANYWHERE.search(line.words):
        return True
    return _TAGGED_GRAVE.match(line.words) is not None


def _has_uncounted_section(sections: list[_GraveSection]) -> bool:
    return any(section.lines and not section.says_nothing for section in sections)


def _says_none_are_grave(lines: list[AnswerLine], sections: list[_GraveSection], stated: dict[str, int]) -> bool:
    """Say whether the answer rules Must Fixes out. A section of them in plain prose leaves the count open."""
    if _has_uncounted_section(sections):
        return False
    if stated.keys() - {"high", "p0", "p1"} or stated.keys() >= {"p0", "p1"}:
        return True
    if any(section.says_nothing for section in sections):
        return True
    return any(_TAGGED_P2_OR_P3.match(line.words) for line in lines)


def _count_without_severities(lines: list[AnswerLine]) -> ProseCount | None:
    """Return the count of an answer that says "Found 3 issues" or "No issues found", and gives no severity."""
    if any(_LESSER_LABEL.fullmatch(line.words) for line in lines):
        return None
    items = [line for line in lines if line.is_item]
    for line in lines:
        if found := _FOUND_SOME.fullmatch(line.words):
            numbered = [item.text for item in items if item.is_numbered and not item.indent]
            return ProseCount(int(found["number"]), numbered[: int(found["number"])])
    return ProseCount(0, []) if _is_all_clean(lines) else None


def _is_all_clean(lines: list[AnswerLine]) -> bool:
    """Say whether "No issues found" is the verdict on the whole change, and nothing after it takes that back."""
    headings = [line for line in lines if line.depth or line.is_bold_heading]
    if len(headings) > 1 or any(line.is_item or line.cells for line in lines):
        return False
    if any(_HEDGE.search(line.words) or _FAULT_IN_PROSE.search(line.words) for line in lines):
        return False
    return any(_ALL_CLEAN.match(line.words) for line in lines[:3])
