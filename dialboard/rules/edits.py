"""Every way that the table can change. Each returns the next table, or refuses in words."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from enum import StrEnum
from typing import Any, TypeAlias, TypeVar, cast

from postmortems.parsing import values

from .dials import Dial, Settings, Value, dial, in_order
from .floors import KNOWN_SURFACES, Surface
from .scores import LEAST_TOLERANCE, MOST_TOLERANCE, Score, State
from .table import Answered, Audit, Cell, Exemption, RefusedError, Table, profile_name, type_of, zone_of

UNDO_DAYS = 14
EXCEPTION_DAYS = 30
MAX_ROWS = 100

Scores: TypeAlias = Callable[[str, str], Mapping[Value, Score]]
"""A profile's and dial's score for each lower target, lowest first."""
Used: TypeAlias = Callable[[str], Settings]
"""What a profile's latest runs used."""
C = TypeVar("C", bound=Cell | Answered)


class EditKind(StrEnum):
    ADOPT = "adopt"
    UP = "up"
    DOWN = "down"
    UNDO = "undo"
    ADD_ROW = "add_row"
    REMOVE_ROW = "remove_row"
    SURFACE = "surface"
    TOLERANCE = "tolerance"
    BUDGET = "budget"
    EXCEPTION = "exception"
    ALARM = "alarm"


@dataclass(frozen=True)
class Edit:
    """`restarts` are the rows whose evidence must start again."""

    table: Table
    kind: EditKind
    profile: str = ""
    dial: str = ""
    restarts: tuple[str, ...] = ()


def _with(table: Table, **changes: Any) -> Table:
    return table.model_copy(update=changes)


def _but(cells: Iterable[C], profile: str, name: str | None = None) -> list[C]:
    return [cell for cell in cells if cell.profile != profile or name not in (None, cell.dial)]


def row(table: Table, profile: str) -> Settings:
    if profile not in table.rows:
        raise RefusedError(f"There is no row {profile}. The rows are {', '.join(table.rows)}.")
    return table.rows[profile]


def require_support(scores: Scores, profile: str, each: Dial, to: Value) -> None:
    """Only to a target at or above a supported one."""
    found = [score for target, score in scores(profile, each.name).items() if each.rank(target) <= each.rank(to)]
    if any(score.state is State.SUPPORTED for score in found):
        return
    refusal = f"{each.name} can't go down to {to} in {profile}: "
    if not found:
        raise RefusedError(f"{refusal}the row has no evidence on it. Records need {each.key_to_add}.")
    nearest = min(reversed(found), key=lambda score: score.clean_runs_needed)
    counts = nearest.counts
    if nearest.state is State.UNANSWERED:
        raise RefusedError(f"{refusal}too many of the latest runs gave no answer ({counts.no_answer} in all).")
    caught = f"it caught something in {counts.hits} of {counts.trials} runs. " if counts.hits else ""
    clean = f"{counts.clean} clean run{'s' * (counts.clean != 1)}"
    lacking = f" A run counts only with {each.key_to_add}." if each.needs_shadow and not counts.trials else ""
    raise RefusedError(f"{refusal}{caught}{clean} so far; {nearest.clean_runs_needed} more needed.{lacking}")


def _stands_at(table: Table, profile: str, each: Dial, used: Used) -> Value | None:
    """An unset dial stands where the row's runs had it. A row whose runs don't say is no lower than its zone's."""
    if found := table.rows[profile].get(each.name) or used(profile).get(each.name):
        return found
    return each.unset and each.higher(each.unset, used(profile_name(zone_of(profile))).get(each.name, each.unset))


def _restarts_for_new(profile: str, takes_hits: bool) -> tuple[str, ...]:
    """A lucky slice must prove itself again. So must the rest of the zone, if the slice takes hits out of it."""
    if values.is_unknown(type_of(profile)):
        raise RefusedError(f"Records read “{type_of(profile)}” as no change type, so that row would have no runs.")
    return (profile, profile_name(zone_of(profile))) if takes_hits else (profile,)


def adopt(draft: Table, chosen: Mapping[str, Settings], used: Used, takes_hits: Callable[[str], bool]) -> Edit:
    """What is not chosen stays as drafted."""
    rows = {name: {**settings, **chosen.get(name, {})} for name, settings in draft.rows.items()}
    added = {name: {**rows[profile_name(zone_of(name))], **chosen[name]} for name in chosen if name not in rows}
    rows = dict(sorted((rows | added).items()))
    if len(rows) > MAX_ROWS:
        raise RefusedError(f"A table has at most {MAX_ROWS} rows.")
    unsupported = [
        Cell(profile=profile, dial=name, value=value)
        for profile, settings in rows.items()
        for name, value in used(profile).items()
        if name in settings and dial(name).rank(settings[name]) < dial(name).rank(value)
    ]
    restarts = {name for profile in added for name in _restarts_for_new(profile, takes_hits(profile))}
    return Edit(_with(draft, rows=rows, unsupported=unsupported), EditKind.ADOPT, restarts=tuple(sorted(restarts)))


def _needed(table: Table, profile: str, each: Dial, to: Value | None) -> list[Exemption]:
    """A row's exception ends when its cell comes down to it."""
    cell = (profile, each.name)
    return [e for e in table.exceptions if (e.profile, e.dial) != cell or each.rank(e.value) < each.rank(to)]


def _set(table: Table, profile: str, each: Dial, to: Value) -> Table:
    """A cell that reaches its old setting needs no more audits, and no more mark."""

    def open_still(cell: Cell) -> bool:
        return (cell.profile, cell.dial) != (profile, each.name) or each.rank(to) < each.rank(cell.value)

    return _with(
        table,
        rows=table.rows | {profile: {**table.rows[profile], each.name: to}},
        audits=list(filter(open_still, table.audits)),
        unsupported=list(filter(open_still, table.unsupported)),
        exceptions=_needed(table, profile, each, to),
    )


def _audited(table: Table, profile: str, each: Dial, old: Value) -> Table:
    earlier = [audit.value for audit in table.audits if (audit.profile, audit.dial) == (profile, each.name)]
    audit = Audit(profile=profile, dial=each.name, value=each.higher(old, *earlier))
    return _with(table, audits=[*_but(table.audits, profile, each.name), audit])


def set_dial(table: Table, profile: str, each: Dial, to: Value, scores: Scores, used: Used) -> Edit:
    """An unset dial stands where the row's runs had it, so setting it is no way down either."""
    settings = row(table, profile)
    if settings.get(each.name) == to:
        raise RefusedError(f"{each.name} is already {to} in {profile}.")
    old = _stands_at(table, profile, each, used)
    if old is None or each.rank(to) >= each.rank(old):
        return Edit(_set(table, profile, each, to), EditKind.UP, profile, each.name)
    require_support(scores, profile, each, to)
    lowered = _audited(_set(table, profile, each, to), profile, each, old)
    return Edit(lowered, EditKind.DOWN, profile, each.name, restarts=(profile,))


def undo(table: Table, before: Table, profile: str, name: str) -> Edit:
    """Put a raised cell back as it was `before`, with its audits and its mark."""

    def restored(now: list[C], then: list[C]) -> list[C]:
        return [*_but(now, profile, name), *(cell for cell in then if (cell.profile, cell.dial) == (profile, name))]

    settings = {key: value for key, value in row(table, profile).items() if key != name}
    settings |= {key: value for key, value in before.rows[profile].items() if key == name}
    changes = {
        "audits": restored(table.audits, before.audits),
        "unsupported": restored(table.unsupported, before.unsupported),
        "exceptions": _needed(table, profile, dial(name), settings.get(name)),
    }
    return Edit(_with(table, rows=table.rows | {profile: settings}, **changes), EditKind.UNDO, profile, name)


def add_row(table: Table, profile: str, today: date, takes_hits: bool) -> Edit:
    zone = profile_name(zone_of(profile))
    if profile in table.rows:
        raise RefusedError(f"There is already a row {profile}.")
    if len(table.rows) >= MAX_ROWS:
        raise RefusedError(f"A table has at most {MAX_ROWS} rows.")

    def copied(cells: list[C], **more: Any) -> list[C]:
        own = {cell.dial for cell in cells if cell.profile == profile}
        taken = [cell for cell in cells if cell.profile == zone and cell.dial not in own]
        return [*cells, *(cast(C, cell.model_copy(update={"profile": profile, **more})) for cell in taken)]

    added = _with(
        table,
        rows=dict(sorted((table.rows | {profile: table.rows[zone]}).items())),
        audits=copied(table.audits, copied_on=today),
        answered=copied(table.answered),
        unsupported=copied(table.unsupported),
    )
    return Edit(added, EditKind.ADD_ROW, profile, restarts=_restarts_for_new(profile, takes_hits))


def remove_row(table: Table, profile: str, scores: Scores, used: Used) -> Edit:
    """A dial-down for each dial on which the row exceeds its zone's. Its runs join that row, which restarts."""
    mine, zone = row(table, profile), profile_name(zone_of(profile))
    if not type_of(profile):
        raise RefusedError("A zone's own row can't be removed.")
    theirs = table.rows[zone]
    for each in in_order(mine, theirs):
        old, new = _stands_at(table, profile, each, used), theirs.get(each.name, each.unset)
        if old and new and each.rank(new) < each.rank(old):
            require_support(scores, profile, each, new)
            table = _audited(table, profile, each, old)
    removed = _with(
        table,
        rows={name: settings for name, settings in table.rows.items() if name != profile},
        unsupported=_but(table.unsupported, profile),
        exceptions=[each for each in table.exceptions if each.profile != profile],
    )
    return Edit(removed, EditKind.REMOVE_ROW, profile, restarts=(zone,))


def set_surface(table: Table, name: str, surface: Surface | None) -> Edit:
    """None removes it."""
    old = table.surfaces.get(name)
    if old and old.floor and not (surface and surface.floor):
        raise RefusedError(f"{name} is a floor, and a floor can't be removed or lowered.")
    if surface is None and name in KNOWN_SURFACES:
        raise RefusedError(f"{name} is built in, and can't be removed.")
    if surface == old:
        raise RefusedError("That changes nothing.")
    surfaces = {key: each for key, each in {**table.surfaces, name: surface}.items() if each}
    return Edit(_with(table, surfaces=surfaces), EditKind.SURFACE)


def set_tolerance(table: Table, tolerance: float) -> Edit:
    if not LEAST_TOLERANCE <= tolerance <= MOST_TOLERANCE:
        raise RefusedError(f"The tolerance goes from {LEAST_TOLERANCE:.0%} to {MOST_TOLERANCE:.0%}.")
    if tolerance == table.tolerance:
        raise RefusedError("That changes nothing.")
    restarts = tuple(table.rows) if tolerance > table.tolerance else ()
    return Edit(_with(table, tolerance=tolerance), EditKind.TOLERANCE, restarts=restarts)


def set_budget(table: Table, notches: int, today: date, why_not_wider: str) -> Edit:
    if notches not in (table.budget - 1, table.budget + 1) or notches < 1:
        raise RefusedError("The budget moves a notch at a time, and is at least one.")
    if notches > table.budget and why_not_wider:
        raise RefusedError(f"The budget can't be widened: {why_not_wider}.")
    return Edit(_with(table, budget=notches, budget_since=today), EditKind.BUDGET)


def grant_exception(table: Table, wanted: Exemption, now_at: Settings, on_floor: bool) -> Edit:
    """`now_at` is the row's settings, or the item's plan's."""
    each = dial(wanted.dial)
    if not timedelta(0) < wanted.until - wanted.granted <= timedelta(EXCEPTION_DAYS):
        raise RefusedError(f"An exception lasts up to {EXCEPTION_DAYS} days.")
    if each.rank(wanted.value) >= each.rank(now_at.get(each.name)):
        raise RefusedError(f"{wanted.value} is not below what {wanted.subject} has now, so it needs no exception.")
    if on_floor and each.floor:
        raise RefusedError(f"{wanted.subject} is on a floor, so {each.name} stays {each.floor}.")
    kept = [e for e in table.in_force(wanted.granted) if (e.subject, e.dial) != (wanted.subject, wanted.dial)]
    return Edit(_with(table, exceptions=[*kept, wanted]), EditKind.EXCEPTION, wanted.profile, wanted.dial)


def end_exception(table: Table, id_: int) -> Edit:
    if not (ended := next((each for each in table.exceptions if each.id == id_), None)):
        raise RefusedError("That exception has already ended.")
    kept = [each for each in table.exceptions if each is not ended]
    return Edit(_with(table, exceptions=kept), EditKind.EXCEPTION, ended.profile, ended.dial)


def answer_alarm(table: Table, profile: str, each: Dial, today: date, restore: bool) -> Edit:
    """Restoring puts the old setting back, ends the row's exception, and restarts it, which stops deviations."""
    settings = row(table, profile)
    answer = Answered(profile=profile, dial=each.name, day=today)
    table = _with(table, answered=[*_but(table.answered, profile, each.name), answer])
    if not restore:
        return Edit(table, EditKind.ALARM, profile, each.name)
    if audits := [audit for audit in table.audits_of(profile) if audit.dial == each.name]:
        old = each.higher(*(audit.value for audit in audits), *filter(None, [settings.get(each.name)]))
        table = _set(_with(table, audits=[a for a in table.audits if a not in audits]), profile, each, old)
    kept = [e for e in table.exceptions if (e.profile, e.dial) != (profile, each.name)]
    return Edit(_with(table, exceptions=kept), EditKind.ALARM, profile, each.name, restarts=(profile,))
