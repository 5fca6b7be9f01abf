"""What changed from one version of the table to the next."""

from collections.abc import Iterator
from datetime import datetime

from dialboard.rules.dials import in_order
from dialboard.rules.table import Table

from . import compliance, words


def differences(old: Table | None, new: Table, at: datetime) -> list[str]:
    if old is None:
        return [f"{profile}: {compliance.settings(settings)}" for profile, settings in new.rows.items()]
    return [*_rows(old, new), *_surfaces(old, new), *_rules(old, new, at)]


def _rows(old: Table, new: Table) -> Iterator[str]:
    for profile in sorted({*old.rows, *new.rows}):
        before, after = old.rows.get(profile), new.rows.get(profile)
        if before is None or after is None:
            yield f"{'Added' if after else 'Removed'} {profile}: {compliance.settings(after or before or {})}"
            continue
        for name in (each.name for each in in_order(before, after)):
            if before.get(name) != after.get(name):
                yield f"{profile}, {words.lower(compliance.moved(name, before.get(name), after.get(name)))}"


def _surfaces(old: Table, new: Table) -> Iterator[str]:
    for name in sorted({*old.surfaces, *new.surfaces}):
        before, after = old.surfaces.get(name), new.surfaces.get(name)
        if after is None:
            yield f"Removed the surface {name}"
        elif after != before:
            was = before.patterns if before else []
            if before is None:
                yield f"Added the {'floor' if after.floor else 'surface'} {name}"
            elif after.floor != before.floor:
                yield f"{name} became a floor"
            if after.patterns != was:
                yield f"Paths of {name}: {' '.join(was) or 'none'} → {' '.join(after.patterns) or 'none'}"


def _rules(old: Table, new: Table, at: datetime) -> Iterator[str]:
    if old.tolerance != new.tolerance:
        yield f"Tolerance: {old.tolerance * 100:g}% → {new.tolerance * 100:g}%"
    if old.budget != new.budget:
        yield f"Deviation budget: {old.budget} → {words.count(new.budget, 'notch', 'notches')}"
    # One that had run out is only tidied away.
    standing = old.in_force(at)
    for verb, these, those in (("Granted", new.exceptions, old), ("Ended", standing, new)):
        for each in these:
            if each not in those.exceptions:
                days = words.count((each.until - each.granted).days, "day")
                yield (
                    f"{verb} an exception of {days}: "
                    f"{words.cell(each.subject, each.dial)} at {words.setting(each.value)}"
                )
    for answer in new.answered:
        if answer not in old.answered and answer.profile in old.rows:
            yield f"Answered the audit alarm on {words.cell(answer.profile, answer.dial)}"
