"""Work out the dials for one item. Floors come last, so nothing gets under them."""

from dataclasses import dataclass
from datetime import datetime

from postmortems.parsing.vocabulary import SINGLE

from . import dials
from .dials import ZONE, Dial, LaneDial, Value, in_order
from .floors import FLOOR_ZONE, floors_among
from .lane_holds import share_lanes
from .lane_sets import KnownLanes, lanes_to_run
from .names import in_sentence
from .plans import Deviation, Plan, PlanRequest, RequestedDeviation, raised_to_floor, standard
from .support import ScoreLookup, require_support
from .table import DialRefusedError, Exemption, RefusedError, Table, highest, profile_name, zone_of


@dataclass(frozen=True)
class Earlier:
    """The item's latest plan, and when it was given."""

    plan: Plan
    at: datetime


def make_plan(
    table: Table,
    request: PlanRequest,
    scores: ScoreLookup,
    now: datetime,
    audit: bool,
    earlier: Earlier | None,
    known_lanes: KnownLanes | None = None,
) -> Plan:
    """Return the item's plan. Raises RefusedError for a deviation that can't be granted."""
    planner = _Planner(table, request, scores, earlier)
    planner.move_zone()
    planner.apply_exceptions(now)
    planner.move_dials()
    if earlier:
        planner.keep_up_with(earlier.plan)
    was_an_audit = earlier is not None and bool(earlier.plan.audited)
    if audit or was_an_audit:
        planner.restore_for_audit()
    return planner.plan(known_lanes or {})


class _Planner:
    """A plan in the making. It starts as the item's own row, and each step moves it."""

    def __init__(self, table: Table, request: PlanRequest, scores: ScoreLookup, earlier: Earlier | None) -> None:
        self.table = table
        self.request = request
        self.scores = scores
        self.earlier = earlier
        self.surfaces = request.surfaces
        self.change_type = request.change_type
        if earlier:
            self.surfaces = request.surfaces.union(earlier.plan.surfaces)
            self.change_type = request.change_type or earlier.plan.change_type
        self.floors = floors_among(self.surfaces, table.surfaces)

        zone = self._zone_to_start_in()
        self.origin, self.usual = standard(table, zone, self.change_type, bool(self.floors))
        self.profile = self.origin
        self.settings = dict(self.usual)
        self.deviations: list[Deviation] = []

        self.lowered_from: dict[str, Value] = {}
        """The old setting of each dial that went down, for the audits."""
        self.audited: dict[str, Value] = {}
        self.overrides: dict[str, Value] = {}
        """The settings by which the item's own exceptions override its earlier plan."""
        self.excepted: dict[str, Value] = {}
        self.notes: dict[str, str] = {}
        """Why the zone or a dial is where it is. A step that moves one replaces its note, or drops it."""
        if zone_of(self.origin) != request.zone:
            self.notes[ZONE] = self._why_this_zone(zone)

    def _zone_to_start_in(self) -> int:
        if self.earlier is None:
            return self.request.zone
        held = zone_of(self.earlier.plan.origin)
        # Where the floor alone would hold it there, the row that it was asked for still has its say.
        if self.floors and held == FLOOR_ZONE:
            return self.request.zone
        return min(self.request.zone, held)

    def _why_this_zone(self, zone_before_floors: int) -> str:
        zone = zone_of(self.origin)
        if zone == zone_before_floors:
            return f"The zone is {zone}, not {self.request.zone}, because an earlier plan had it."
        return f"The zone is {zone}, not {self.request.zone}, because of the floor on {', '.join(self.floors)}."

    # The zone

    def move_zone(self) -> None:
        """Grant a deviation of the zone, or keep the one that the earlier plan had."""
        before = self.earlier.plan if self.earlier else None
        for wanted in self.request.deviations:
            if wanted.dial != ZONE:
                continue
            if before and int(wanted.to) > before.zone:
                raise RefusedError(
                    f"An earlier plan put this item in zone {before.zone}. Only the lead can re-zone it."
                )
            self._move_to_zone(wanted)
            return
        if before and before.zone < zone_of(self.origin):
            self._keep_zone_of(before)

    def _keep_zone_of(self, before: Plan) -> None:
        for granted in before.deviations:
            if granted.dial == ZONE:
                self._move_to_zone(RequestedDeviation(ZONE, granted.new, granted.reason, granted.by))
        self.notes[ZONE] = f"The zone stays {before.zone}, as an earlier plan had it."

    def _move_to_zone(self, wanted: RequestedDeviation) -> None:
        old = zone_of(self.profile)
        new = int(wanted.to)
        if new == old:
            return
        if self.floors and new > FLOOR_ZONE:
            raise RefusedError(f"An item on {', '.join(self.floors)} runs in zone 0 or 1. That is a floor.")
        self._record(wanted, old, notches=old - new)
        profile, its_settings = standard(self.table, new, self.change_type, bool(self.floors))
        if new > old:
            self._lower_to_row(its_settings)
        self.profile = profile
        self.settings = highest(its_settings, self.settings)
        self.notes.pop(ZONE, None)

    def _lower_to_row(self, lighter: dict[str, Value]) -> None:
        for dial in in_order(self.settings, lighter):
            to = lighter.get(dial.name, dial.unset)
            if to and dial.is_below(to, self.settings.get(dial.name)):
                self._require_no_other_lane_lowered(dial, to)
                require_support(self.scores, self.profile, dial, to)
                self._lower(dial, to)

    # Exceptions

    def apply_exceptions(self, now: datetime) -> None:
        for exception in self.table.in_force(now):
            dial = dials.dial(exception.dial)
            if self.floors and dial.floor:
                continue
            if exception.is_for_item(self.request.repo, self.request.item):
                if self._has_lost_its_cover(dial):
                    continue
                if self.earlier and self.earlier.at <= exception.granted:
                    self.overrides[dial.name] = exception.value
                self._lower_by_exception(dial, exception.value)
            elif exception.profile == self.profile:
                self._lower_by_exception(dial, self._share_of(exception, dial))

    def _has_lost_its_cover(self, dial: Dial) -> bool:
        """Say whether a re-zoned item's new row has a lane off that its exception on this dial may have relied on."""
        if self.earlier:
            return False
        for other in in_order(self.settings):
            if share_lanes(dial, other) and self.settings[other.name] == other.ladder[0]:
                return True
        return False

    def _share_of(self, exception: Exemption, dial: Dial) -> Value:
        """Return how low a row's exception takes this item. Moving into a row is no way to share its exception."""
        asked_for = self.table.row_for(self.request.zone, self.change_type)
        if asked_for == self.profile:
            return exception.value
        its_own = self.table.rows[asked_for].get(dial.name, dial.presumed)
        return dial.higher(exception.value, its_own)

    def _lower_by_exception(self, dial: Dial, to: Value) -> None:
        if dial.is_below(to, self.settings.get(dial.name)):
            self._lower(dial, to)
            self.excepted[dial.name] = to
            self.notes[dial.name] = f"{dial.name} is lowered by an exception, which no evidence supports."

    # Deviations of single dials

    def move_dials(self) -> None:
        for wanted in self.request.deviations:
            if wanted.dial != ZONE:
                self._move_dial(dials.dial(wanted.dial), wanted)

    def _move_dial(self, dial: Dial, wanted: RequestedDeviation) -> None:
        old = self.settings.get(dial.name)
        if old is None and dial.unset is None:
            refusal = "{profile} does not set {dial}, so no plan has it. The lead can add it."
            raise DialRefusedError(refusal, dial, profile=self.profile)
        notches = dial.rank(wanted.to) - dial.rank(old)
        if notches < 0 and self.floors and dial.floor:
            refusal = "An item on {floors} never gets less than {setting} {dial}. That is a floor."
            raise DialRefusedError(refusal, dial, dial.floor, floors=", ".join(self.floors))
        if notches:
            self._record(wanted, old, notches)
            self.notes.pop(dial.name, None)
        if notches < 0:
            self._require_no_other_lane_lowered(dial, wanted.to)
            if zone_of(self.profile) > zone_of(self.origin):
                require_support(self.scores, self.origin, dial, wanted.to)
            require_support(self.scores, self.profile, dial, wanted.to)
            self._lower(dial, wanted.to)
        self.settings[dial.name] = wanted.to

    def _require_no_other_lane_lowered(self, dial: Dial, to: Value) -> None:
        """Refuse a second cut to one loop's lanes. The evidence on each assumes that the others stay."""
        for other in in_order(self.lowered_from):
            if share_lanes(dial, other):
                refusal = "{dial} can't go down to {setting}: this plan lowers {other}, and lanes cover for each other."
                raise DialRefusedError(refusal, dial, to, other=in_sentence(other.label))

    def _record(self, wanted: RequestedDeviation, old: Value | None, notches: int) -> None:
        granted = Deviation(
            dial=wanted.dial, old=old, new=wanted.to, notches=notches, reason=wanted.reason, by=wanted.by
        )
        self.deviations.append(granted)
        down = sum(-deviation.notches for deviation in self.deviations if deviation.notches < 0)
        if down > self.table.budget:
            raise RefusedError(f"That is {down} notches down in all, and the budget is {self.table.budget}.")

    def _lower(self, dial: Dial, to: Value) -> None:
        old = self.settings.get(dial.name, dial.unset)
        if old:
            self._remember_for_audit(dial, old)
        self.settings[dial.name] = to

    def _remember_for_audit(self, dial: Dial, old: Value) -> None:
        self.lowered_from[dial.name] = dial.higher(old, self.lowered_from.get(dial.name, old))

    # The earlier plan

    def keep_up_with(self, before: Plan) -> None:
        """Raise each dial to what the earlier plan had, but for an exception. An earlier audit stays an audit."""
        unaudited = before.dials | before.audited
        for dial in in_order(before.dials, self.settings):
            self._keep_dial(dial, unaudited.get(dial.name), before)
            if dial.name in before.audited:
                self._remember_for_audit(dial, before.dials[dial.name])

    def _keep_dial(self, dial: Dial, was: Value | None, before: Plan) -> None:
        name = dial.name
        is_overridden = name in self.overrides and dial.is_below(self.overrides[name], was)
        least = self.overrides[name] if is_overridden else was
        if not dial.is_below(self.settings.get(name), least):
            if least and least == dial.unset:
                self.settings.setdefault(name, least)
            return

        self._withdraw_deviation(dial, least)
        if least is None:
            del self.settings[name]
        else:
            self.settings[name] = least
        if is_overridden:
            self.notes[name] = f"{name} is lowered only as far as its exception says."
        else:
            self.notes[name] = f"{name} stays as an earlier plan had it."
            self.deviations += [deviation for deviation in before.deviations if deviation.dial == name]

    def _withdraw_deviation(self, dial: Dial, least: Value | None) -> None:
        """Drop a deviation that the earlier plan already exceeds. One that asked to go down is refused."""
        for deviation in self.deviations:
            if deviation.dial == dial.name and deviation.notches < 0:
                refusal = "An earlier plan gave this item {setting} for {dial}. Asking again never lowers it."
                raise DialRefusedError(refusal, dial, least or dial.unset)
        self.deviations = [deviation for deviation in self.deviations if deviation.dial != dial.name]

    # Audits, and the floor

    def restore_for_audit(self) -> None:
        """Put back the old setting of each dial that this plan, or a dial-down of its row, has lowered."""
        old_settings = list(self.lowered_from.items())
        watched_rows = (self.profile, profile_name(zone_of(self.profile), self.change_type))
        for audit in self.table.audits:
            if audit.profile in watched_rows:
                old_settings.append((audit.dial, audit.value))

        unaudited = dict(self.settings)
        # Lanes come last, since one has nothing to show in a loop that stays single.
        old_settings.sort(key=lambda setting: isinstance(dials.dial(setting[0]), LaneDial))
        for name, old in old_settings:
            dial = dials.dial(name)
            if isinstance(dial, LaneDial) and self.settings.get(dial.single_or_dual.name) == SINGLE:
                continue
            otherwise = unaudited.get(name, dial.unset)
            if otherwise and dial.is_below(self.settings.get(name), old):
                self.settings[name] = old
                self.audited[name] = otherwise
        for name, otherwise in self.audited.items():
            self._note_audit(name, otherwise)

    def _note_audit(self, name: str, otherwise: Value) -> None:
        self.notes.pop(name, None)
        if self.excepted.get(name) == otherwise:
            self.notes[name] = f"{name} stays {self.settings[name]}, because this plan is an audit of its exception."

    def plan(self, known_lanes: KnownLanes) -> Plan:
        settings = raised_to_floor(self.settings) if self.floors else self.settings
        notches_up = sum(deviation.notches for deviation in self.deviations if deviation.notches > 0)
        return Plan(
            profile=self.profile,
            origin=self.origin,
            change_type=self.change_type,
            surfaces=sorted(self.surfaces),
            floors=self.floors,
            dials=settings,
            lanes=lanes_to_run(settings, known_lanes, on_floor=bool(self.floors)),
            usual=self.usual,
            audited=self.audited,
            deviations=sorted(self.deviations, key=lambda deviation: (deviation.dial != ZONE, deviation.dial)),
            over_budget=notches_up > self.table.budget,
            notes=list(self.notes.values()),
        )
