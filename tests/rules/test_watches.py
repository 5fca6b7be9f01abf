import pytest

from dialboard.rules import edits, watches
from dialboard.rules.dials import dial
from dialboard.rules.history import Overdue
from dialboard.rules.scores import Alarm, TrialCounts
from dialboard.rules.table import Audit
from tests.rules.cases import FULL_QA, NO_QA, TABLE, case, day, dual, history, looped, on, planned, table

LOWERED = table({"zone-2": {"qa_pass": "off"}}, audits=[Audit(profile="zone-2", dial="qa_pass", value="trimmed")])
AUDIT = planned(2, under=LOWERED, audit=True)


def audited(number, times=1, **keys):
    return on(number, case(AUDIT, LOWERED, **keys), times)


def watch(counts, under=LOWERED, overdue=()):
    (found,) = watches.audit_watches(under, history(counts), overdue)
    return found


def test_a_lowered_dial_is_watched_from_the_start_and_only_audits_count():
    found = watch(on(0, case(planned(2, under=LOWERED), LOWERED, qa_findings=1), 9))
    assert (found.profile, found.dial, found.old, found.counts, found.alarm) == (
        "zone-2",
        "qa_pass",
        "trimmed",
        TrialCounts(),
        None,
    )


def test_an_alarm_stays_until_it_is_answered():
    counts = audited(0, 40) + audited(1, 3, qa_findings=1) + audited(2, 40)
    assert (watch(counts).alarm, watch(counts).since) == (Alarm.CATCHING, day(1))
    answered = edits.answer_alarm(LOWERED, "zone-2", dial("qa_pass"), day(2), restore=False).table
    assert watch(counts, answered).alarm is None
    assert watch(counts + audited(3, 3, qa_findings=1), answered).since == day(3)


@pytest.mark.parametrize("keys", [{"verifiers": NO_QA}, {"qa_findings": "failed"}])
def test_audits_that_are_skipped_or_fail_sound_the_alarm(keys):
    assert watch(audited(0, 10) + audited(1, 2, **keys)).alarm is None
    assert watch(audited(0, 10) + audited(1, 3, **keys)).alarm is Alarm.UNANSWERED


def test_so_do_audits_that_are_never_reported():
    found = watch(audited(0, 10), overdue=[Overdue(day(1), AUDIT, 3)])
    assert (found.alarm, found.counts) == (Alarm.UNANSWERED, TrialCounts(clean=10, no_answer=3))


def test_a_new_row_shares_the_audits_from_before_it():
    under = edits.add_row(LOWERED, "zone-2/docs", day(1), takes_hits=False).table
    found = watches.audit_watches(under, history(audited(1, 2, qa_findings=1) + audited(2, qa_findings=1)), ())
    assert [(each.profile, each.counts.hits) for each in found] == [("zone-2", 3), ("zone-2/docs", 2)]


def test_a_restore_goes_to_the_highest_setting_of_the_rows_taken_over():
    under = LOWERED.model_copy(
        update={"audits": [Audit(profile="zone-2/docs", dial="qa_pass", value="full"), *LOWERED.audits]}
    )
    restored = edits.answer_alarm(under, "zone-2", dial("qa_pass"), day(0), restore=True).table
    assert watch([], under).old == restored.rows["zone-2"]["qa_pass"] == "full"


@pytest.mark.parametrize("wish", [("qa_pass", "off"), ("zone", 3)])
def test_a_deviations_audit_is_watched_in_the_row_whose_evidence_granted_it(wish):
    plan = planned(2, wish, audit=True)
    counts = on(0, case(plan, zone=plan.zone, qa_findings=1), 3)
    found = watches.audit_watches(TABLE, history(counts), [Overdue(day(1), plan, 1)])
    assert [(w.profile, w.old, w.alarm) for w in found if w.dial == "qa_pass"] == [("zone-2", None, Alarm.CATCHING)]


def second_lane(number, times, claude=1, tokens=1000, by="agent"):
    keys = dual(0, claude) | {"lanes": {"plan": "dual", "post_pr": "single"}}
    agents = [{"role": "plan-reviewer", "lane": "claude", "tokens": tokens}]
    return on(number, case(planned(2, ("plan_lanes", "dual"), by=by), agents=agents, **keys), times)


def followed():
    return on(0, case(qa_findings=1, agents=[{"role": "qa", "tokens": 1000}]))


@pytest.mark.parametrize(
    ("times", "keys", "why"),
    [
        (2, {}, "score is 9,"),
        (9, {"by": "human"}, "score is 1,"),
        (1, {"claude": 0}, "score is 0.78,"),
        (3, {"tokens": 1001}, "cost more"),
        (3, {"tokens": "unknown"}, "don't say"),
    ],
)
def test_why_the_budget_cannot_widen(times, keys, why):
    assert why in watches.budget(TABLE, history(followed() + second_lane(1, times, **keys))).why_not_wider


def test_widening_the_budget_resets_its_score():
    counts = followed() + second_lane(1, 3)
    assert watches.budget(TABLE, history(counts)).why_not_wider == ""
    assert watches.budget(edits.set_budget(TABLE, 2, day(1), "").table, history(counts)).score == 1


def test_a_dial_that_two_moves_raised_is_judged_from_where_it_began():
    plan = planned(2, ("zone", 1), ("plan_passes", 4))
    counts = on(0, case(plan, effective_zone=1, verifiers=FULL_QA, **looped("3/4", later=1)))
    assert watches.budget(TABLE, history(counts)).counts == TrialCounts(hits=1)


def test_deviations_that_keep_paying_off_propose_going_up_until_the_cell_does():
    assert watches.proposals(TABLE, history(second_lane(0, 2))) == []
    (found,) = watches.proposals(TABLE, history(second_lane(0, 3)))
    assert (found.profile, found.dial, found.old, found.to) == ("zone-2", "plan_lanes", "single", "dual")
    assert watches.proposals(table({"zone-2": {"plan_lanes": "dual"}}), history(second_lane(0, 3))) == []


@pytest.mark.parametrize("model", ["gpt-6", "openai/gpt-6"])
def test_a_new_model_is_pointed_out_until_the_row_restarts(model):
    old, new = (case(agents=[{"role": "code-reviewer", "model": name}]) for name in ("gpt-5", model))
    firsts = on(0, old) + on(5, new)
    (found,) = watches.new_models(TABLE, history(firsts), {"zone-2": [day(4)]})
    assert (found.profile, found.review, found.model[-5:], found.since) == ("zone-2", "post_pr", "gpt-6", day(5))
    assert watches.new_models(TABLE, history(firsts), {"zone-2": [day(5)]}) == []


def test_audits_dated_ahead_sound_at_once_and_an_answer_silences_them():
    counts = audited(900, 3, qa_findings=1) + audited(900, 40)
    (found,) = watches.audit_watches(LOWERED, history(counts), (), day(1))
    assert (found.alarm, found.since, found.counts) == (Alarm.CATCHING, day(1), TrialCounts(hits=3))
    answered = edits.answer_alarm(LOWERED, "zone-2", dial("qa_pass"), day(1), restore=False).table
    for today in day(1), day(2):
        (found,) = watches.audit_watches(answered, history(counts), (), today)
        assert (found.alarm, found.counts) == (None, TrialCounts())


def test_payoffs_dated_ahead_wait_for_their_day_and_buy_one_notch():
    counts = followed() + second_lane(9, 3)
    assert watches.budget(TABLE, history(counts), day(8)).score == 1
    assert watches.budget(TABLE, history(counts), day(9)).why_not_wider == ""
    assert watches.budget(edits.set_budget(TABLE, 2, day(9), "").table, history(counts), day(10)).score == 1
