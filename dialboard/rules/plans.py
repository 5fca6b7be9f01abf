"""The dials for one item. Floors come last, so nothing gets under them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from postmortems.parsing.record import Frozen

from .dials import Settings, Value, dial, in_order
from .edits import Scores, require_support
from .floors import FLOOR_ZONE, floors_among, with_floor
from .table import RefusedError, Table, profile_name, zone_of

ZONE = "zone"
AUDIT_ONE_IN = 5


@dataclass(frozen=True)
class RequestedDeviation:
    """A deviation as it is asked for. `dial` may be ZONE."""

    dial: str
    to: Value
    reason: str
    by: Literal["agent", "human"] = "agent"


@dataclass(frozen=True)
class PlanRequest:
    repo: str
    item: str
    zone: int
    surfaces: frozenset[str]
    change_type: str = ""
    wishes: Sequence[RequestedDeviation] = ()


class Deviation(Frozen):
    """A granted move from the table. `notches` is above zero for more review."""

    dial: str
    old: Value | None
    new: Value
    notches: int
    reason: str
    by: Literal["agent", "human"] = "agent"


class Plan(Frozen):
    """`usual` is what `origin`, the item's own row, gave. `audited` is what an audit's dials would have been."""

    profile: str
    origin: str
    change_type: str
    surfaces: list[str]
    floors: list[str]
    dials: dict[str, Value]
    usual: dict[str, Value]
    audited: dict[str, Value]
    deviations: list[Deviation]
    over_budget: bool
    notes: list[str]

    @property
    def zone(self) -> int:
        return zone_of(self.profile)


def highest(*settings: Settings) -> dict[str, Value]:
    """Dial by dial. A dial that one of them leaves unset is never set below what unset stands for."""
    best = {
        each.name: max((s.get(each.name) for s in settings), key=lambda value: (each.rank(value), value is not None))
        for each in in_order(*settings)
    }
    return {name: value for name, value in best.items() if value is not None}


def standard(table: Table, zone: int, change_type: str | None, on_floor: bool) -> tuple[str, dict[str, Value]]:
    """The row that an item gets, and its dials, before any exception or deviation."""
    own = table.row_for(zone, change_type)
    if not on_floor:
        return own, dict(table.rows[own])
    profile = table.row_for(min(zone, FLOOR_ZONE), change_type)
    return profile, with_floor(highest(table.rows[profile], table.rows[own]))


@dataclass
class _Draft:
    """`lowered` keeps the old setting of each dial that went down, for the audits."""

    table: Table
    origin: str
    profile: str
    change_type: str
    floors: list[str]
    dials: dict[str, Value]
    lowered: dict[str, Value] = field(default_factory=dict)
    deviations: list[Deviation] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def lower(self, name: str, to: Value) -> None:
        each = dial(name)
        if old := self.dials.get(name, each.unset):
            self.lowered[name] = each.higher(old, self.lowered.get(name, old))
        self.dials[name] = to

    def move_zone(self, wish: RequestedDeviation, scores: Scores) -> None:
        old, new = zone_of(self.profile), int(wish.to)
        if new == old:
            return
        if self.floors and new > FLOOR_ZONE:
            raise RefusedError(f"An item on {', '.join(self.floors)} runs in zone 0 or 1. That is a floor.")
        self._record(wish, old, old - new)
        profile, settings = standard(self.table, new, self.change_type, bool(self.floors))
        if new > old:
            for each in in_order(self.dials, settings):
                to = settings.get(each.name, each.unset)
                if to and each.rank(to) < each.rank(self.dials.get(each.name)):
                    require_support(scores, self.profile, each, to)
                    self.lower(each.name, to)
        self.profile, self.dials = profile, highest(settings, self.dials)

    def move_dial(self, wish: RequestedDeviation, scores: Scores) -> None:
        each, old = dial(wish.dial), self.dials.get(wish.dial)
        notches = each.rank(wish.to) - each.rank(old)
        if notches < 0 and self.floors and each.floor:
            raise RefusedError(
                f"An item on {', '.join(self.floors)} never gets less than {each.floor} {each.name}. That is a floor."
            )
        if notches:
            self._record(wish, old, notches)
        if notches < 0:
            if zone_of(self.profile) > zone_of(self.origin):
                require_support(scores, self.origin, each, wish.to)
            require_support(scores, self.profile, each, wish.to)
            self.lower(each.name, wish.to)
        self.dials[each.name] = wish.to

    def _record(self, wish: RequestedDeviation, old: Value | None, notches: int) -> None:
        self.deviations.append(
            Deviation(dial=wish.dial, old=old, new=wish.to, notches=notches, reason=wish.reason, by=wish.by)
        )
        if (down := -sum(each.notches for each in self.deviations if each.notches < 0)) > self.table.budget:
            raise RefusedError(f"That is {down} notches down in all, and the budget is {self.table.budget}.")


@dataclass(frozen=True)
class Earlier:
    plan: Plan
    at: datetime


def make_plan(
    table: Table, ask: PlanRequest, scores: Scores, now: datetime, audit: bool, earlier: Earlier | None
) -> Plan:
    """Raises RefusedError for a deviation that can't be granted."""
    before = earlier.plan if earlier else None
    surfaces = ask.surfaces.union(before.surfaces if before else ())
    floors = floors_among(surfaces, table.surfaces)
    change_type = ask.change_type or (before.change_type if before else "")
    held = zone_of(before.origin) if before else ask.zone
    # Where the floor alone would hold it there, the row that it was asked for still has its say.
    zone = ask.zone if floors and held == FLOOR_ZONE else min(ask.zone, held)
    origin, usual = standard(table, zone, change_type, bool(floors))
    draft = _Draft(table, origin, origin, change_type, floors, dict(usual))
    if zone_of(origin) != ask.zone:
        why = "an earlier plan had it" if zone_of(origin) == zone else f"of the floor on {', '.join(floors)}"
        draft.notes.append(f"The zone is {zone_of(origin)}, not {ask.zone}, because {why}.")

    wishes = {wish.dial: wish for wish in ask.wishes}
    if move := wishes.pop(ZONE, None):
        if before and int(move.to) > before.zone:
            raise RefusedError(f"An earlier plan put this item in zone {before.zone}. Only the lead can re-zone it.")
        draft.move_zone(move, scores)
    elif before and before.zone < zone_of(origin):
        granted = next(each for each in before.deviations if each.dial == ZONE)
        draft.move_zone(RequestedDeviation(ZONE, granted.new, granted.reason, granted.by), scores)
        draft.notes.append(f"The zone stays {before.zone}, as an earlier plan had it.")
    excepted = _apply_exceptions(draft, ask, now, earlier)
    for wish in wishes.values():
        draft.move_dial(wish, scores)
    if before:
        _keep_up_with(draft, before, excepted)
    return _finish(draft, origin, usual, sorted(surfaces), audit or bool(before and before.audited))


def _apply_exceptions(draft: _Draft, ask: PlanRequest, now: datetime, earlier: Earlier | None) -> dict[str, Value]:
    """Returns the settings by which the item's own exceptions override its earlier plan."""
    overriding = {}
    asked_for = draft.table.row_for(ask.zone, draft.change_type)
    for exception in draft.table.in_force(now):
        each, to = dial(exception.dial), exception.value
        its_own = not exception.profile and (exception.repo, exception.item) == (ask.repo, ask.item)
        if not (its_own or exception.profile == draft.profile) or (draft.floors and each.floor):
            continue
        if its_own and earlier and earlier.at <= exception.granted:
            overriding[each.name] = to
        if not its_own and asked_for != draft.profile:
            # Moving into a row is no way to share its exception.
            to = each.higher(to, draft.table.rows[asked_for].get(each.name) or each.unset or to)
        if each.rank(to) < each.rank(draft.dials.get(each.name)):
            draft.lower(each.name, to)
            draft.notes.append(f"{each.name} is lowered by an exception, which no evidence supports.")
    return overriding


def _keep_up_with(draft: _Draft, before: Plan, excepted: Settings) -> None:
    """Asking again never lowers a dial, but for an exception. An earlier audit is kept as an audit."""
    asked = {each.dial: each for each in draft.deviations}
    unaudited = before.dials | before.audited
    for each in in_order(before.dials, draft.dials):
        name, was = each.name, unaudited.get(each.name)
        overridden = name in excepted and each.rank(excepted[name]) < each.rank(was)
        if overridden:
            was = excepted[name]
        if each.rank(was) > each.rank(draft.dials.get(name)):
            if name in asked and asked[name].notches < 0:
                raise RefusedError(
                    f"An earlier plan gave this item {was or each.unset} for {name}. Asking again never lowers it."
                )
            why = "is lowered only as far as its exception says" if overridden else "stays as an earlier plan had it"
            draft.notes.append(f"{name} {why}.")
            draft.dials = {key: value for key, value in (draft.dials | {name: was}).items() if value}
            draft.deviations = [d for d in draft.deviations if d.dial != name]
            draft.deviations += [d for d in before.deviations if d.dial == name and not overridden]
        elif was and was == each.unset and name not in draft.dials:
            draft.dials[name] = was
        if name in before.audited:
            draft.lowered[name] = each.higher(before.dials[name], draft.lowered.get(name, before.dials[name]))


def _finish(draft: _Draft, origin: str, usual: Mapping[str, Value], surfaces: list[str], audit: bool) -> Plan:
    table, dials, audited = draft.table, dict(draft.dials), {}
    if audit:
        watched = (draft.profile, profile_name(zone_of(draft.profile), draft.change_type))
        olds = [*draft.lowered.items(), *((a.dial, a.value) for a in table.audits if a.profile in watched)]
        for name, old in olds:
            each = dial(name)
            if each.rank(old) > each.rank(dials.get(name)):
                audited[name], dials[name] = draft.dials.get(name) or each.unset or old, old
    return Plan(
        profile=draft.profile,
        origin=origin,
        change_type=draft.change_type,
        surfaces=surfaces,
        floors=draft.floors,
        dials=with_floor(dials) if draft.floors else dials,
        usual=dict(usual),
        audited=audited,
        deviations=sorted(draft.deviations, key=lambda each: (each.dial != ZONE, each.dial)),
        over_budget=sum(each.notches for each in draft.deviations if each.notches > 0) > table.budget,
        notes=draft.notes,
    )
