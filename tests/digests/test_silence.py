from datetime import timedelta

from dialboard.intake.feeds import add_feed
from postmortems.decisions import decide
from postmortems.models import Decision
from tests.digests.acts import MINUTE, heard, last_said, record, tick
from tests.profiles.acts import run

SILENCE = "Dialboard: no records for a week"
WEEK = timedelta(7)


def weekly(clock, weeks):
    """A run each week, and then a week without. Returns the last."""
    for _ in range(weeks):
        last = run()
        clock.shift(WEEK)
    return last


def silences(channels):
    tick(3)
    return heard(channels).count(SILENCE)


def test_each_silence_is_told_once(channels, clock):
    weekly(clock, 4)
    clock.shift(-MINUTE)
    assert silences(channels) == 0
    clock.shift(MINUTE)
    assert silences(channels) == 1
    last_said(channels, "No record has arrived since 12 Aug")
    clock.shift(WEEK * 3)
    assert silences(channels) == 1
    weekly(clock, 3)
    assert silences(channels) == 2


def test_deleting_the_last_run_makes_no_second_silence(channels, clock):
    last = weekly(clock, 4)
    assert silences(channels) == 1
    decide(last.pk, Decision.Action.DELETE, by="ada", reason="a trial")
    assert silences(channels) == 1


def test_a_team_with_no_habit_is_not_told(channels, clock):
    assert silences(channels) == 0
    weekly(clock, 2)
    assert silences(channels) == 0


def test_a_server_that_was_off_sweeps_before_it_calls_it_silence(channels, clock, tmp_path):
    weekly(clock, 3)
    clock.shift(-MINUTE)
    add_feed("folder", str(tmp_path))
    tick()
    (tmp_path / "new.yaml").write_text(record(9))
    clock.shift(MINUTE)
    assert silences(channels) == 0


def test_it_names_a_failing_source(channels, clock, tmp_path):
    weekly(clock, 3)
    add_feed("folder", str(tmp_path / "gone"))
    assert silences(channels) == 1
    last_said(channels, "gone is failing")
