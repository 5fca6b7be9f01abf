from random import Random
from statistics import median

from benchmarks import decisions
from dialboard.rules.scores import Alarm


def test_a_dial_at_the_tolerance_is_rarely_cleared_and_less_often_than_by_the_other_rules():
    ours, wilson, plain = map(len, decisions.dial_downs(300, 1, 0.10).values())
    assert 0 < ours <= 0.05 * 300 < wilson < plain


def test_outages_that_hide_hits_rarely_clear_a_dial():
    ours, wilson, _ = map(len, decisions.dial_downs(300, 1, 0.07, 0.03).values())
    assert 0 < ours < 0.10 * 300 < wilson


def test_a_few_failed_audits_rarely_sound_and_a_total_outage_soon_does():
    assert decisions.alarms(300, 1, 0.03, 0.02)[Alarm.UNANSWERED] < 0.05 * 300
    quiet, _, audits = decisions.alarms_after_jump(30, 1, 0, 1)
    assert len(audits) == quiet > 25
    assert max(audits) <= 10


def test_asking_only_when_it_could_succeed_is_the_same_as_asking_every_week():
    random = Random(1)
    years = [decisions.draw(random, 200, 0.05, 0.02) for _ in range(30)]
    taken = [decisions.by_dialboard(runs) for runs in years]
    assert taken == [decisions.by_dialboard(runs, every_week=True) for runs in years]
    assert None in taken
    assert any(taken)


def test_audits_notice_a_jump_and_are_mostly_quiet_without_one():
    quiet, _, audits = decisions.alarms_after_jump(30, 1, 0.30, 0)
    assert len(audits) == quiet > 25
    assert median(audits) < 30
    assert decisions.alarms(30, 1, 0.03)[None] > 25


def test_it_prints_its_tables(capsys):
    decisions.report(16, 1)
    assert "| 0% | 0% | 100.0% after 50 (50 to 50) | 100.0% after 40 (40 to 40) |" in capsys.readouterr().out
