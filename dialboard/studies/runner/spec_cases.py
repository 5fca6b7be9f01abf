"""The cases of a spec, with their defects."""

import re
from dataclasses import replace
from pathlib import Path, PurePosixPath

from dialboard.studies.scoring.fields import MAX_TITLE
from dialboard.studies.scoring.keys import quote
from dialboard.studies.scoring.reading import MAX_DEFECTS, MAX_GROUPS, MAX_OWED
from dialboard.studies.scoring.study import MAX_A_LINE, Severity, Split
from postmortems.parsing import UnreadableError
from postmortems.parsing.tree import printable

from .plan import CaseKind, Judge, JudgeKind, KnownDefect, Place, StatedCase, StatedDefect
from .repository import Repository
from .spec_commands import beside, is_file
from .spec_values import Fields, Value

MAX_PATCH_BYTES = 64 * 1024 * 1024
MAX_SPANS = 100
_CASE_KEYS = ("id", "patch", "revert", "commit", "base", "defects", "group", "split")
_DEFECT_KEYS = ("id", "path", "lines", "severity", "title", "neutral")
_SPAN = re.compile(r"([0-9]{1,9})(?: ?[-–] ?([0-9]{1,9}))?")


def read_cases(value: Value, folder: Path, repository: Repository, judge: Judge) -> tuple[StatedCase, ...]:
    items = [] if value.is_null else value.items("a case", MAX_OWED)
    if not items:
        raise value.mistake("there are no cases. Draft some with: dialboard study cases REPO")
    cases = []
    id_lines: dict[str, int] = {}
    groups = set()
    defects = 0
    for item in items:
        fields = Fields(item, _CASE_KEYS)
        case = _case(_new_id(fields, id_lines), fields, folder, repository)
        if judge.kind is JudgeKind.LOCATION:
            _refuse_defects_with_no_place(case)
        cases.append(case)
        groups.add(case.group.casefold())
        defects += len(case.defects)
        if len(groups) > MAX_GROUPS or defects > MAX_DEFECTS:
            raise item.mistake(f"a study may have {MAX_GROUPS} groups and {MAX_DEFECTS:,} defects")
    return tuple(cases)


def _new_id(fields: Fields, id_lines: dict[str, int]) -> str:
    """Return the id, and note its line among those of the ids so far."""
    value = fields.required("id")
    name = value.name()
    if name in id_lines:
        raise value.mistake(f"the id {quote(name)} is given twice. The first is on line {id_lines[name]}")
    id_lines[name] = value.line
    return name


def _case(case_id: str, fields: Fields, folder: Path, repository: Repository) -> StatedCase:
    kind = _kind(case_id, fields)
    source = fields.required(kind)
    case = StatedCase(case_id, kind, source.line, defects=_defects(fields), group=_title(fields, "group"))
    if split := fields.optional("split"):
        case = replace(case, split=split.choice(Split))
    if base := fields.optional("base"):
        case = replace(case, base=_commit(base, base.text(), repository))
    if kind is CaseKind.PATCH:
        return replace(case, patch=_patch(source, folder), base=case.base or _commit(source, "HEAD", repository))
    commit = _commit(source, source.text(), repository)
    if kind is CaseKind.REVERT and not case.defects:
        if stated := fields.optional("defects"):
            raise stated.mistake("an undone fix has a defect. Leave defects out, or use commit for a control")
        fixed = KnownDefect("d1", title=printable(repository.commit(commit).subject)[:MAX_TITLE])
        case = replace(case, defects=(StatedDefect(fixed, source.line, source.line),))
    return replace(case, commit=commit)


def _kind(case_id: str, fields: Fields) -> CaseKind:
    kinds = [CaseKind(key) for key in fields.values if key in tuple(CaseKind)]
    if not kinds:
        raise fields.owner.mistake(f"the case {quote(case_id)} needs one of patch, revert and commit")
    if len(kinds) > 1:
        raise fields.required(kinds[1]).mistake(f"the case {quote(case_id)} has {' and '.join(kinds)}. Keep one")
    return kinds[0]


def _commit(value: Value, revision: str, repository: Repository) -> str:
    found = repository.hash_of(revision)
    if found is None:
        raise value.mistake(f"the repository has no commit {quote(revision)}, or has several that start so")
    return found


def _patch(value: Value, folder: Path) -> Path:
    file = beside(folder, value.text())
    if not is_file(file):
        raise value.mistake(f"there is no file {quote(value.text())}. Paths are relative to the spec")
    if file.stat().st_size > MAX_PATCH_BYTES:
        raise value.mistake(f"{quote(value.text())} is over the limit of {MAX_PATCH_BYTES >> 20} MB")
    return file


def _defects(case: Fields) -> tuple[StatedDefect, ...]:
    value = case.optional("defects")
    if value is None:
        return ()
    defects = []
    id_lines: dict[str, int] = {}
    for item in value.items("a defect", MAX_A_LINE):
        fields = Fields(item, _DEFECT_KEYS)
        defects.append(_defect(_new_id(fields, id_lines), fields))
    return tuple(defects)


def _defect(defect_id: str, fields: Fields) -> StatedDefect:
    defect = KnownDefect(defect_id, title=_title(fields, "title") or None)
    severity = fields.optional("severity")
    if severity and severity.text().lower() != "unknown":
        defect = replace(defect, severity=severity.choice(Severity).value)
    if neutral := fields.optional("neutral"):
        defect = replace(defect, neutral=neutral.truth())
    path = fields.optional("path")
    lines = fields.optional("lines")
    if path is None:
        if lines:
            raise lines.mistake("lines need the path of their file")
        return StatedDefect(defect, fields.owner.line, fields.owner.line)
    place = Place(PurePosixPath(path.text().replace("\\", "/")).as_posix(), _spans(lines))
    return StatedDefect(replace(defect, places=(place,)), path.line, (lines or path).line)


def _spans(value: Value | None) -> tuple[tuple[int, int], ...]:
    if value is None:
        return ()
    spans = []
    for item in value.one_or_more(MAX_SPANS):
        for part in item.text().split(","):
            spans.append(_span(item, part.strip()))
    return tuple(spans)


def _span(value: Value, text: str) -> tuple[int, int]:
    match = _SPAN.fullmatch(text)
    if match is None:
        raise value.mistake(f"lines is {quote(text)}. Write 40, 40-42 or [40-42, 57]")
    first = int(match[1])
    last = int(match[2] or first)
    if not 1 <= first <= last:
        raise value.mistake(f"lines is {quote(text)}. Lines count from 1, and the first of a range comes first")
    return first, last


def _title(fields: Fields, key: str) -> str:
    value = fields.optional(key)
    if value is None:
        return ""
    return printable(value.argument())[:MAX_TITLE].rstrip()


def _refuse_defects_with_no_place(case: StatedCase) -> None:
    for stated in case.defects:
        if case.kind is not CaseKind.REVERT and not stated.defect.places:
            cause = f"the defect {quote(stated.defect.id)} needs a path, since the judge is location"
            raise UnreadableError(cause, stated.path_line)
