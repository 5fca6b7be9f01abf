"""What changed from one version of the table to the next."""

import math
from collections.abc import Iterator
from datetime import datetime, timedelta

from dialboard.rules.dials import in_order
from dialboard.rules.floors import Surface
from dialboard.rules.names import in_sentence
from dialboard.rules.table import Exemption, Table

from . import dial_words, words


def differences(old: Table | None, new: Table, at: datetime) -> list[str]:
    """Return a line for each change. The first version has no `old`, and gets a line for each row."""
    if old is None:
        return list(_adopted(new))
    return [*_rows(old, new), *_surfaces(old, new), *_limits(old, new), *_exceptions(old, new, at), *_answers(old, new)]


def _adopted(table: Table) -> Iterator[str]:
    for profile, settings in table.rows.items():
        yield f"{profile}: {dial_words.settings(settings)}"
    for audit in table.audits:
        old = dial_words.setting(audit.dial, audit.value)
        yield f"Lowered {dial_words.cell(audit.profile, audit.dial)} from {old} on evidence, with audits"


def _rows(old: Table, new: Table) -> Iterator[str]:
    for profile in sorted({*old.rows, *new.rows}):
        if profile not in old.rows:
            yield f"Added {profile}: {dial_words.settings(new.rows[profile])}"
        elif profile not in new.rows:
            yield f"Removed {profile}: {dial_words.settings(old.rows[profile])}"
        else:
            yield from _cells(old, new, profile)


def _cells(old: Table, new: Table, profile: str) -> Iterator[str]:
    for dial in in_order(old.rows[profile], new.rows[profile]):
        before = old.rows[profile].get(dial.name)
        after = new.rows[profile].get(dial.name)
        if before != after:
            yield f"{profile}, {in_sentence(dial_words.moved(dial.name, before, after))}"
        elif old.is_provisional(profile, dial.name) and not new.is_provisional(profile, dial.name):
            yield f"{profile}, {in_sentence(dial.label)}: confirmed at {dial.word(after)}"


def _surfaces(old: Table, new: Table) -> Iterator[str]:
    for name in sorted({*old.surfaces, *new.surfaces}):
        if name in new.surfaces:
            yield from _surface(name, old.surfaces.get(name), new.surfaces[name])
        else:
            yield f"Removed the surface {name}"


def _surface(name: str, before: Surface | None, after: Surface) -> Iterator[str]:
    if before is None:
        yield f"Added the {'floor' if after.floor else 'surface'} {name}"
    elif after.floor != before.floor:
        yield f"{name} became a floor"
    old_patterns = before.patterns if before else []
    if after.patterns != old_patterns:
        yield f"Paths of {name}: {_patterns(old_patterns)} → {_patterns(after.patterns)}"


def _patterns(patterns: list[str]) -> str:
    return " ".join(patterns) or "none"


def _limits(old: Table, new: Table) -> Iterator[str]:
    if old.tolerance != new.tolerance:
        yield f"Tolerance: {old.tolerance * 100:g}% → {new.tolerance * 100:g}%"
    if old.budget != new.budget:
        yield f"Deviation budget: {old.budget} → {words.count(new.budget, 'notch', 'notches')}"


def _exceptions(old: Table, new: Table, at: datetime) -> Iterator[str]:
    for exception in new.exceptions:
        if exception not in old.exceptions:
            yield f"Granted {_exception(exception)}"
    # One that had already run out is only tidied away.
    for exception in old.in_force(at):
        if exception not in new.exceptions:
            yield f"Ended {_exception(exception)}"


def _exception(exception: Exemption) -> str:
    days = words.count(math.ceil((exception.until - exception.granted) / timedelta(days=1)), "day")
    kind = f"trial {exception.trial}'s exception" if exception.trial else "an exception"
    setting = dial_words.setting(exception.dial, exception.value)
    return f"{kind} of {days}: {dial_words.cell(exception.subject, exception.dial)} at {setting}"


def _answers(old: Table, new: Table) -> Iterator[str]:
    for answer in new.answered:
        if answer not in old.answered and answer.profile in old.rows:
            yield f"Answered the audit alarm on {dial_words.cell(answer.profile, answer.dial)}"
