from datetime import UTC, date, datetime, timedelta

import pytest
import time_machine

from dialboard.preferences.stored import change_settings
from postmortems.decisions import decide
from postmortems.ingest import Incoming, ingest
from postmortems.models import Decision, Source, StoredRun
from postmortems.rebuild import finish_rebuild, request_rebuild
from tests.support import POSTED_AT, block, post

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("written", "time_zone", "day"),
    [
        ("2026-07-26T23:59:59Z", "UTC", 26),
        ("2026-07-26T23:30:00-02:00", "UTC", 27),
        ("2026-07-26T23:30:00Z", "Asia/Tokyo", 27),
        ("2026-07-27T03:00:00Z", "America/Los_Angeles", 26),
        ("2026-07-27", "America/Los_Angeles", 27),
        ("2026-07-26T23:30:00", "Asia/Tokyo", 26),
    ],
)
def test_a_runs_day_is_in_the_teams_time_zone(written, time_zone, day):
    change_settings(time_zone=time_zone)
    stored = post(block(finished_at=written)).run
    assert (stored.day, stored.dated_by) == (date(2026, 7, day), StoredRun.STATED)


def test_with_no_date_the_earliest_source_stands_in_until_one_is_stated():
    assert post(block(finished_at=None)).run.dated_by == Source.API
    earlier = POSTED_AT - timedelta(days=10)
    [outcome] = ingest([Incoming(block(finished_at=None, zone=1).encode(), Source.FILE, written_at=earlier)])
    assert (outcome.run.dated_at, outcome.run.dated_by) == (earlier, Source.FILE)
    stated = post(block(finished_at=None, date="2026-08-03")).run
    assert (stated.day, stated.dated_by) == (date(2026, 8, 3), StoredRun.STATED)


def test_a_new_time_zone_moves_the_runs_already_stored():
    post(block(finished_at=None), at=datetime(2026, 7, 26, 22, tzinfo=UTC))
    change_settings(time_zone="Asia/Tokyo")
    finish_rebuild()
    assert StoredRun.objects.get().day == date(2026, 7, 27)


@pytest.mark.parametrize(
    ("written", "warns"),
    [
        ("2026-07-22T09:30:00Z", False),
        ("2026-07-22T22:00:00", False),
        ("2026-07-22T12:00Z", True),
        ("2062-07-21", True),
    ],
)
@pytest.mark.parametrize("key", ["finished_at", "date"])
def test_a_date_in_the_future_is_kept_with_a_warning(key, written, warns):
    with time_machine.travel(POSTED_AT):
        stored = post(block(**{"finished_at": None, key: written})).run
    assert (stored.day.isoformat(), "in the future" in " ".join(stored.run.warnings)) == (written[:10], warns)
    request_rebuild()
    finish_rebuild()
    assert StoredRun.objects.get().run.warnings == stored.run.warnings


def test_a_corrected_date_is_judged_by_when_it_was_corrected():
    with time_machine.travel(POSTED_AT):
        stored = post(block(finished_at="2062-07-21")).run
    with time_machine.travel(POSTED_AT + timedelta(days=7)):
        decide(stored.pk, Decision.Action.CORRECT, by="lead", reason="typo", path="finished_at", value="2026-07-25")
    assert StoredRun.objects.get().run.warnings == []
