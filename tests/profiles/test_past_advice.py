"""The advice for a week that has ended. The clock starts on the Wednesday of 2026-W30."""

from datetime import date

from dialboard.profiles import advice, changes
from dialboard.rules.dials import dial
from dialboard.rules.weeks import Week
from dialboard.tallies.scope import Scope
from tests.profiles.acts import ENOUGH, adopt, run, set_dial, signed


def advice_for(number):
    week = Week.parse(f"2026-W{number}")
    return advice.advise(advice.board_at_end_of(week), Scope(week, week), 0, [])


def said(number):
    return " ".join(notice.text for notice in advice_for(number).notices)


def test_a_week_has_the_exceptions_that_were_in_force_during_it(wait):
    adopt()
    changes.grant_exception(signed("ran out"), dial("qa_pass"), "off", 1, "zone-2")
    early = changes.grant_exception(signed("ended early"), dial("qa_pass"), "off", 30, "zone-1")
    wait(7)
    changes.end_exception(signed(), early.number)
    wait(7)
    changes.grant_exception(signed("today"), dial("plan_passes"), 1, 7, "zone-1")
    assert said(29) == ""
    assert "until 23 July 2026. Reason: ran out" in said(30)
    assert "Reason: ended early" in said(30)
    assert said(31).count("Reason") == 1
    assert "until 29 July 2026. Reason: ended early" in said(31)
    assert said(32).count("Reason") == 1
    assert "Reason: today" in said(32)


def test_a_week_has_the_recommendation_of_its_own_runs_and_table(wait):
    adopt()
    run(ENOUGH - 11)
    wait(7)
    run(11)
    wait(7)
    set_dial("zone-2", "qa_pass", "off")
    assert "11 more clean runs needed" in said(30)
    assert "Recommended: lower QA pass in zone-2 to off" in said(31)
    assert "Recommended" not in said(32)
    assert (advice_for(31).version, advice_for(31).as_of) == (1, date(2026, 8, 2))
    assert (advice_for(32).version, advice_for(32).as_of) == (2, None)
