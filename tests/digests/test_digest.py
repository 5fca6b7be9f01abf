from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest
from django.core.management import call_command
from django.db import connection

from dialboard.intake.feeds import add_feed
from dialboard.preferences.stored import change_settings
from dialboard.profiles.changes import grant_exception
from dialboard.reports.models import Delivery, Recipient, Snapshot
from dialboard.reports.tasks import send_messages, snapshot_weeks
from dialboard.rules.dials import dial
from postmortems.rebuild import finish_rebuild
from tests.digests.acts import (
    DIGEST,
    MINUTE,
    MONDAY,
    add_recipients,
    audit_everything,
    audits,
    breach,
    heard,
    last_said,
    tick,
)
from tests.profiles.acts import ENOUGH, adopt, run, set_dial, signed
from tests.support import block, post


def test_it_has_the_headline_and_the_recommendation(channels, clock, lead):
    adopt()
    run(ENOUGH)
    tick()
    assert heard(channels) == []
    clock.move_to(MONDAY)
    tick()
    assert heard(channels) == [DIGEST]
    last_said(channels, "42 runs.", "Findings: 0.", "1. Turn off the QA pass in zone-2.", "Recommended")
    last_said(channels, "https://dialboard.test/reports/2026-W30/", *lead.get("/digest/").context["preview"].lines)


def test_it_says_what_the_preview_shows_when_the_table_changed_after_the_snapshot(mail, clock, lead, monkeypatch):
    monkeypatch.delenv("DIALBOARD_SLACK_WEBHOOK_URL")
    Recipient.objects.all().delete()
    adopt()
    run(ENOUGH)
    clock.move_to(MONDAY)
    tick()
    assert "Recommended: lower QA pass in zone-2 to off" in Snapshot.objects.get().markdown
    clock.shift(timedelta(1))
    set_dial("zone-2", "qa_pass", "off")
    grant_exception(signed("a hurried release"), dial("qa_pass"), "trimmed", 7, "zone-1")
    add_recipients("bo")
    tick()
    assert mail.texts == [lead.get("/digest/").context["preview"].text]
    assert "Turn off the QA pass in zone-2" not in mail.texts[0]
    assert "a hurried release" in mail.texts[0]


def test_one_that_had_to_wait_says_what_the_preview_shows_when_it_goes(down, clock, lead):
    run()
    clock.move_to(MONDAY)
    tick()
    post(block(2))
    for server in down:
        server.start()
    clock.shift(MINUTE)
    tick()
    assert heard(down) == [DIGEST]
    last_said(down, "2 runs.", *lead.get("/digest/").context["preview"].lines)


def test_it_has_the_alarms_and_breaches(channels, clock, monkeypatch):
    audit_everything(monkeypatch)
    post(*audits(101, 102, 103))
    breach(200)
    clock.move_to(MONDAY)
    tick(3)
    digest = heard(channels).index(DIGEST)
    for server in channels:
        assert "Audit alarm on QA pass in zone-2" in server.texts[digest]
        assert "1 floor breach: acme/shop#200" in server.texts[digest]


def test_it_goes_once_a_week_even_when_late_data_revises_the_week(channels, clock):
    run()
    clock.move_to(MONDAY)
    tick(3)
    post(block(2))
    tick(2)
    assert (Snapshot.objects.count(), heard(channels)) == (2, [DIGEST])
    clock.shift(timedelta(7))
    tick(2)
    assert heard(channels) == [DIGEST, "Dial report, 2026-W31"]


@pytest.mark.django_db(transaction=True)
def test_workers_at_once_send_one_copy(channels, clock):
    run()
    clock.move_to(MONDAY)
    start = Barrier(4)

    def work(_):
        try:
            for task in (snapshot_weeks, send_messages, send_messages):
                start.wait(60)
                task()
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert (Snapshot.objects.count(), heard(channels)) == (1, [DIGEST])


def test_after_a_long_sleep_only_the_latest_week_goes(channels, clock):
    run()
    clock.move_to("2026-10-26 09:00Z")
    tick(3)
    assert heard(channels) == ["Dial report, 2026-W43"]
    last_said(channels, "No runs.")


@pytest.mark.parametrize(
    ("zone", "midnight"), [("Pacific/Auckland", "2026-07-26 12:00Z"), ("America/Los_Angeles", "2026-07-27 07:00Z")]
)
def test_the_week_ends_in_the_teams_time_zone(channels, clock, zone, midnight):
    change_settings(time_zone=zone)
    finish_rebuild()
    run()
    clock.move_to(midnight)
    clock.shift(-MINUTE)
    tick()
    assert heard(channels) == []
    clock.shift(MINUTE)
    tick()
    assert heard(channels) == [DIGEST]


def test_a_new_time_zone_that_ends_the_week_again_sends_no_second_copy(channels, clock):
    run()
    clock.move_to(MONDAY)
    tick()
    change_settings(time_zone="America/Los_Angeles")
    finish_rebuild()
    tick()
    clock.shift(timedelta(1))
    tick()
    assert heard(channels) == [DIGEST]


@pytest.fixture
def swept_on_sunday_night(channels, clock, tmp_path):
    folder = tmp_path / "records"
    folder.mkdir()
    (folder / "1.yaml").write_text(block(1))
    clock.move_to("2026-07-26 23:59Z")
    add_feed("folder", str(folder))
    tick()
    clock.move_to(MONDAY)
    return folder


def test_a_source_has_a_last_try_before_the_week_closes(channels, swept_on_sunday_night):
    (swept_on_sunday_night / "2.yaml").write_text(block(2))
    tick(2)
    assert heard(channels) == [DIGEST]
    last_said(channels, "2 runs.")


def test_a_failing_source_is_named_and_does_not_hold_it_up(channels, swept_on_sunday_night, tmp_path):
    swept_on_sunday_night.rename(tmp_path / "elsewhere")
    tick(2)
    assert heard(channels) == [DIGEST]
    last_said(channels, f"Runs may be missing: the source Folder {swept_on_sunday_night} is failing.")


def test_it_waits_for_the_rest_of_an_ingest(channels, clock, tmp_path):
    clock.move_to(MONDAY)
    for pr, day in enumerate(["2026-07-07", "2026-07-21"], 1):
        (tmp_path / "record.yaml").write_text(block(pr, finished_at=f"{day}T10:00:00Z"))
        call_command("ingest", str(tmp_path / "record.yaml"))
        tick()
    clock.shift(MINUTE)
    tick()
    assert heard(channels) == [DIGEST]
    last_said(channels, "1 run.")


def test_the_first_channel_to_be_set_up_gets_last_weeks(mail, clock, monkeypatch):
    monkeypatch.delenv("DIALBOARD_SLACK_WEBHOOK_URL")
    Recipient.objects.all().delete()
    run()
    clock.move_to(MONDAY)
    tick()
    Recipient.objects.create(address="bo@acme.test")
    tick()
    assert (mail.subjects, mail.asked_for) == ([DIGEST], ["bo@acme.test"])


def test_the_demo_sends_nothing(channels, clock, settings):
    settings.DEMO = True
    breach()
    clock.move_to(MONDAY)
    tick()
    assert (heard(channels), Delivery.objects.count()) == ([], 0)
