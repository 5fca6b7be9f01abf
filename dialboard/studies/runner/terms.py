"""What a spec asks for, part by part, so that a run can say what has changed since it began."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import TypeAlias

from pydantic import BaseModel

from dialboard.studies.scoring.keys import quote

from .plan import Lane, PreparedCase, Spec

_Parts: TypeAlias = dict[str, dict[str, str]]
"""The facts of each part of a spec, such as the timeout of a lane, as JSON."""

_NAMED_CHANGES = 10
_LONGEST_VALUE = 60
_TREES = "trees"


class Terms(BaseModel):
    """The answers hold only while `reviewing` does. `judging` may change, since the answers can be judged again."""

    reviewing: _Parts
    judging: _Parts
    bases: dict[str, str]
    """The commit that each case's `base` stood for. A branch moves on, and this is how to get back."""

    def changes_to_reviewing(self, now: "Terms") -> list[str]:
        return _changes(self.reviewing, now.reviewing, self.bases)

    def changes_to_judging(self, now: "Terms") -> list[str]:
        return _changes(self.judging, now.judging, self.bases)


def terms_of(spec: Spec, cases: Sequence[PreparedCase]) -> Terms:
    """Return a spec's terms. Its comments, its layout, its order and its folder are no part of them."""
    reviewing = {"the study": _facts(repeats=spec.repeats)}
    judging = {
        "the study": _facts(name=spec.name),
        "the judge": _facts(kind=spec.judge.kind, name=spec.judge.name, command=spec.judge.written_command),
    }
    for lane in spec.lanes:
        reviewing[f"lane “{lane.name}”"] = _lane_facts(lane)
    for case in cases:
        defects = [asdict(defect) for defect in sorted(case.defects, key=lambda defect: defect.id)]
        reviewing[_case_part(case.id)] = {_TREES: f"{case.base_tree} {case.changed_tree}"}
        judging[_case_part(case.id)] = _facts(defects=defects, group=case.group, split=case.split)
    bases = {_case_part(case.id): case.base for case in spec.cases if case.base}
    return Terms(reviewing=reviewing, judging=judging, bases=bases)


def _case_part(case_id: str) -> str:
    return f"case “{case_id}”"


def _lane_facts(lane: Lane) -> dict[str, str]:
    return _facts(
        command=lane.written_command,
        format=lane.format,
        preset=lane.preset,
        model=lane.model,
        effort=lane.effort,
        timeout=f"{lane.timeout:g} s",
        ok_exit_codes=sorted(lane.ok_exit_codes),
    )


def _facts(**values: object) -> dict[str, str]:
    return {name: json.dumps(value) for name, value in values.items()}


def _changes(before: _Parts, now: _Parts, bases: dict[str, str]) -> list[str]:
    changes = []
    for part, facts in before.items():
        if part not in now:
            changes.append(f"{part} is gone")
            continue
        for name, value in facts.items():
            if now[part][name] == value:
                continue
            if name == _TREES:
                changes.append(_another_change(part, bases.get(part)))
            else:
                changes.append(_another_value(part, name, value, now[part][name]))
    for part in now:
        if part not in before:
            changes.append(f"{part} is new")
    if len(changes) > _NAMED_CHANGES:
        return [*changes[:_NAMED_CHANGES], f"and {len(changes) - _NAMED_CHANGES:,} more"]
    return changes


def _another_change(part: str, base: str | None) -> str:
    if base:
        return f"{part} has other code to review: its patch or its commits differ. Its base was {base[:12]}"
    return f"{part} has other code to review: its commit differs"


def _another_value(part: str, name: str, before: str, now: str) -> str:
    if max(len(before), len(now)) > _LONGEST_VALUE:
        return f"{part}: {quote(name)} has changed"
    return f"{part}: {quote(name)} was {before}, and is {now}"
