from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from dialboard.intake.feeds import add_feed, sweep_soon
from dialboard.preferences.stored import change_settings
from dialboard.profiles.changes import answer_alarm
from dialboard.rules.dials import dial
from postmortems.models import StoredRun
from postmortems.rebuild import finish_rebuild
from tests.digests.acts import BREACH, MINUTE, audit_everything, audits, breach, heard, last_said, record, tick
from tests.profiles.acts import ask, signed
from tests.support import post, text_of

ALARM = "Dialboard: audit alarm"


@pytest.fixture
def ingest(tmp_path):
    def command(*texts):
        for number, text in enumerate(texts):
            (tmp_path / f"{number}.yaml").write_text(text)
        call_command("ingest", str(tmp_path))

    return command


def test_a_breach_goes_out_at_once_and_once(channels):
    stored = breach().run
    tick()
    assert heard(channels) == [BREACH]
    last_said(channels, "acme/shop#1 touched auth, but ran outside zones 0 and 1", stored.get_absolute_url())
    breach(qa_findings=2)
    tick()
    change_settings(aliases={"acme/shop": "acme/store"})
    finish_rebuild()
    tick()
    assert (StoredRun.objects.get().key, heard(channels)) == ("acme/store#1", [BREACH])


def test_a_breach_is_not_repeated_when_its_run_joins_an_older_one(channels):
    post(record(1))
    breach(None, item="SHOP-7")
    tick()
    breach(1, item="SHOP-7")
    tick()
    assert (StoredRun.objects.count(), heard(channels)) == (1, [BREACH])


def test_many_breaches_make_one_message(channels, viewer):
    post(*(record(pr, surfaces=["auth"]) for pr in range(1, 14)))
    tick(2)
    assert heard(channels) == ["Dialboard: 13 floor breaches"]
    last_said(channels, "And 3 more.")
    link = channels[0].texts[0].split()[-1].removeprefix("https://dialboard.test")
    assert "acme/shop#13" in text_of(viewer.get(link))


def test_an_ingested_breach_is_no_news_even_when_its_run_gets_another_record(channels, ingest):
    ingest(record(surfaces=["auth"]))
    tick()
    breach(qa_findings=2)
    tick()
    assert heard(channels) == []


def test_a_breach_is_news_when_a_new_record_shows_it_in_an_ingested_run(channels, ingest, clock):
    ingest(record())
    tick()
    clock.shift(MINUTE)
    breach()
    tick()
    assert heard(channels) == [BREACH]


def test_a_posted_history_is_no_news(channels):
    breach(finished_at="2026-06-01T10:00:00Z")
    tick(2)
    assert BREACH not in heard(channels)


def test_only_sweeps_after_the_first_raise_an_alert_and_an_edit_raises_no_second(channels, tmp_path):
    (tmp_path / "1.yaml").write_text(record(1, surfaces=["auth"]))
    feed, _ = add_feed("folder", str(tmp_path))
    tick()
    assert (StoredRun.objects.count(), heard(channels)) == (1, [])
    for findings in (1, 22):
        for pr in (1, 2):
            (tmp_path / f"{pr}.yaml").write_text(record(pr, surfaces=["auth"], qa_findings=findings))
        sweep_soon(feed)
        tick()
        assert [stored.run.qa_findings for stored in StoredRun.objects.all()] == [findings] * 2
        assert heard(channels) == [BREACH]
    last_said(channels, "acme/shop#2")


def test_an_alarm_goes_out_once_and_again_only_after_it_was_answered(channels, clock, monkeypatch):
    audit_everything(monkeypatch)
    post(*audits(101, 102))
    tick()
    assert heard(channels) == []
    post(*audits(103))
    tick()
    last_said(channels, "Audit alarm on QA pass in zone-2: the old setting caught something in 3 of 3 audits.")
    clock.shift(timedelta(1))
    post(*audits(104))
    tick()
    answer_alarm(signed(), "zone-2", dial("qa_pass"), restore=False)
    tick()
    assert heard(channels) == [ALARM]
    clock.shift(timedelta(1))
    post(*audits(105, 106, 107), at=timezone.now())
    tick()
    assert heard(channels) == [ALARM, ALARM]


@pytest.mark.parametrize("found", [1, "failed"])
def test_an_alarm_from_a_backfill_is_only_in_the_report(channels, ingest, monkeypatch, viewer, found):
    audit_everything(monkeypatch)
    ingest(*audits(*range(101, 111), qa_findings=found))
    tick()
    assert "Audit alarm" in text_of(viewer.get("/"))
    assert heard(channels) == []


def test_audits_whose_runs_never_come_raise_an_alarm(channels, clock, monkeypatch):
    audit_everything(monkeypatch)
    for item in range(101, 111):
        ask(item)
    clock.shift(timedelta(15))
    tick(2)
    assert heard(channels).count(ALARM) == 1
    last_said(channels, "10 of 10 audits gave no answer")
