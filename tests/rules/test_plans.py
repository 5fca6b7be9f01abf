from datetime import UTC, date, datetime, timedelta

import pytest

from dialboard.rules.dials import dial
from dialboard.rules.floors import FLOOR
from dialboard.rules.planner import Earlier, make_plan
from dialboard.rules.plans import PlanRequest, RequestedDeviation
from dialboard.rules.scores import TrialCounts, score
from dialboard.rules.table import Audit, Exemption, RefusedError, starter

NOW = datetime(2026, 7, 22, tzinfo=UTC)
DAY = timedelta(1)
STARTER = starter()
EVERY_ROW = tuple(STARTER.rows)


def table(rows=None, **changes):
    merged = {name: settings | (rows or {}).get(name, {}) for name, settings in STARTER.rows.items()}
    return STARTER.model_copy(update={"rows": merged, **changes})


def exception(name, value, profile=""):
    subject = {"profile": profile} if profile else {"repo": "acme/shop", "item": "1"}
    return Exemption(id=2, dial=name, value=value, granted=NOW - DAY, until=NOW + DAY, reason="a crunch", **subject)


def plan(under=STARTER, zone=2, surfaces=(), wishes=None, after=None, supported=(), audit=False, now=NOW):
    def scores(profile, name):
        found = score({date(2026, 7, 1): TrialCounts(clean=42 if profile in supported else 31)}, 0.1)
        return dict.fromkeys(dial(name).below(under.rows[profile].get(name)), found)

    ask = PlanRequest(
        "acme/shop", "1", zone, frozenset(surfaces), "", [RequestedDeviation(*w, "why") for w in (wishes or {}).items()]
    )
    return make_plan(under, ask, scores, now, audit, after and Earlier(after, NOW - 2 * DAY))


@pytest.mark.parametrize("zone", range(4))
def test_an_item_gets_its_row_and_on_a_floor_no_less_than_the_floor(zone):
    assert plan(zone=zone).dials == STARTER.rows[f"zone-{zone}"]
    found = plan(zone=zone, surfaces=["money", "ui"])
    assert (found.zone, found.floors) == (min(zone, 1), ["money"])
    assert found.dials.items() >= FLOOR.items()


@pytest.mark.parametrize("wishes", [{"zone": 2}, {"qa_pass": "trimmed"}, {"plan_lanes": "single"}])
def test_no_evidence_or_budget_takes_a_deviation_under_a_floor(wishes):
    with pytest.raises(RefusedError, match="That is a floor"):
        plan(table(budget=9), 1, ["auth"], wishes, supported=EVERY_ROW)


@pytest.mark.parametrize("profile", ["zone-1", ""])
def test_nor_does_an_exception(profile):
    under = table(exceptions=[exception("qa_pass", "off", profile), exception("plan_passes", 1, profile)])
    dials = plan(under, 1, ["auth"]).dials
    assert (dials["qa_pass"], dials["plan_passes"]) == ("full", 1)


@pytest.mark.parametrize(
    ("wishes", "over"),
    [
        ({"plan_passes": 2}, False),
        ({"plan_passes": 3}, True),
        ({"plan_passes": 2, "qa_pass": "full"}, True),
        ({"plan_passes": 2, "qa_pass": "off"}, False),
        ({"zone": 1}, False),
        ({"zone": 0}, True),
    ],
)
def test_the_budget_counts_notches_up_apart_from_those_down(wishes, over):
    found = plan(wishes=wishes, supported=EVERY_ROW)
    assert (found.over_budget, {each.dial: each.new for each in found.deviations}) == (over, wishes)


def test_down_needs_both_evidence_and_budget():
    with pytest.raises(RefusedError, match="31 clean runs so far; 11 more needed"):
        plan(wishes={"qa_pass": "off"})
    with pytest.raises(RefusedError, match="2 notches down in all, and the budget is 1"):
        plan(wishes={"qa_pass": "off", "frontend": "off"}, supported=EVERY_ROW)


def test_a_move_to_a_lighter_zone_needs_the_evidence_of_the_items_own_row():
    assert plan(wishes={"zone": 3}, supported=["zone-2"]).dials == STARTER.rows["zone-3"]
    with pytest.raises(RefusedError, match="in zone-2"):
        plan(wishes={"zone": 3}, supported=["zone-3"])
    alike = table({"zone-3": STARTER.rows["zone-2"]}, budget=2)
    with pytest.raises(RefusedError, match="in zone-2"):
        plan(alike, wishes={"zone": 3, "qa_pass": "off"}, supported=["zone-3"])


@pytest.mark.parametrize("how", [{"wishes": {"zone": 1}}, {"surfaces": ["auth"]}])
def test_moving_toward_zone_0_lowers_nothing(how):
    rows = {"zone-2": {"plan_passes": 5, "post_pr_passes": 2}}
    dials = plan(table(rows, exceptions=[exception("post_pr_passes", 1, "zone-1")]), **how).dials
    assert (dials["plan_passes"], dials["post_pr_passes"]) == (5, 2)


def test_asking_again_keeps_the_zone_the_floors_and_each_higher_dial():
    first = plan(zone=3, surfaces=["auth"], wishes={"zone": 0, "plan_passes": 5})
    again = plan(zone=3, after=first)
    assert again.model_dump(exclude={"notes"}) == first.model_dump(exclude={"notes"})
    assert "plan_passes stays as an earlier plan had it." in again.notes


@pytest.mark.parametrize("wishes", [{"zone": 3}, {"qa_pass": "off"}])
def test_asking_again_for_less_is_refused_even_with_evidence(wishes):
    with pytest.raises(RefusedError, match="An earlier plan"):
        plan(wishes=wishes, after=plan(), supported=EVERY_ROW)


def test_the_same_question_on_a_floor_gets_the_same_answer():
    under = table({"zone-3": {"plan_passes": 5}})
    first = plan(under, 3, ["auth"])
    assert plan(under, 3, ["auth"], after=first) == first


def test_only_the_items_own_exception_lowers_its_earlier_plan_and_only_so_far():
    first = plan(wishes={"plan_passes": 4, "qa_pass": "full"})
    under = table(exceptions=[exception("plan_passes", 3), exception("frontend", "off", "zone-2")])
    assert plan(under, after=first).dials == first.dials | {"plan_passes": 3}


@pytest.mark.parametrize(("name", "value"), [("qa_pass", "off"), ("effort.implementer", "low")])
def test_an_exception_that_has_ended_leaves_nothing_behind(name, value):
    under = table(exceptions=[exception(name, value, "zone-2")])
    first = plan(under)
    assert first.dials[name] == value
    assert plan(under, after=first, now=NOW + DAY).dials == STARTER.rows["zone-2"]


@pytest.mark.parametrize(
    ("under", "wishes"),
    [
        (table({"zone-2": {"qa_pass": "off"}}, audits=[Audit(profile="zone-2", dial="qa_pass", value="trimmed")]), {}),
        (table(exceptions=[exception("qa_pass", "off", "zone-2")]), {}),
        (STARTER, {"qa_pass": "off"}),
    ],
    ids=["dial-down", "exception", "deviation"],
)
def test_an_audit_gets_the_old_setting_and_stays_an_audit(under, wishes):
    asked = {"wishes": wishes, "supported": EVERY_ROW}
    assert plan(under, **asked).dials["qa_pass"] == "off"
    audit = plan(under, audit=True, **asked)
    assert (audit.dials["qa_pass"], audit.audited) == ("trimmed", {"qa_pass": "off"})
    assert plan(under, after=audit, **asked) == audit


def test_an_audit_reaches_a_dial_that_is_now_unset():
    found = plan(table(audits=[Audit(profile="zone-2", dial="effort.implementer", value="max")]), audit=True)
    assert (found.dials["effort.implementer"], found.audited) == ("max", {"effort.implementer": "high"})


def test_where_nothing_was_lowered_there_is_no_audit():
    assert plan(audit=True) == plan()


def test_a_note_on_the_zone_names_the_zone_that_the_plan_has():
    assert plan(zone=3, surfaces=["auth"]).notes == ["The zone is 1, not 3, because of the floor on auth."]
    moved = plan(zone=3, surfaces=["auth"], wishes={"zone": 0})
    assert (moved.zone, moved.notes) == (0, [])
    assert plan(zone=3, surfaces=["auth"], after=moved).notes == ["The zone stays 0, as an earlier plan had it."]


def test_only_a_dial_that_ends_up_lowered_is_said_to_be():
    under = table(exceptions=[exception("qa_pass", "off", "zone-1")])
    assert plan(under, 1).notes == ["qa_pass is lowered by an exception, which no evidence supports."]
    assert plan(under, 1, audit=True).notes == ["qa_pass stays full, because this plan is an audit of its exception."]
    assert plan(under, 1, wishes={"qa_pass": "full"}).notes == []
    assert plan(under, 1, after=plan(zone=1)).notes == ["qa_pass stays as an earlier plan had it."]


def test_an_open_dial_is_in_the_plans_of_the_rows_that_set_it_and_a_floor_does_not_drop_it():
    under = table({"zone-2": {"security_lanes": "single"}})
    assert "security_lanes" not in plan(under, 3).dials
    assert plan(under, 2, ["auth"]).dials["security_lanes"] == "single"
    assert plan(under, wishes={"security_lanes": "dual"}).deviations[0].notches == 1
    with pytest.raises(RefusedError, match="zone-3 does not set security_lanes"):
        plan(under, 3, wishes={"security_lanes": "single"})
