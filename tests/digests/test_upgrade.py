"""An upgrade derives every run again, and none of that is news."""

import pytest

from dialboard.reports.models import AnnouncedEvent, Snapshot
from dialboard.reports.snapshots import due_weeks
from postmortems.rebuild import finish_rebuild
from tests.digests.acts import BREACH, breach, environment, heard, tick


@pytest.fixture
def channels(release, stand_ins, monkeypatch):
    """The release's data has its own recipient and its own clock."""
    for name, value in environment(*stand_ins).items():
        monkeypatch.setenv(name, value)
    for server in stand_ins:
        server.start()
    return stand_ins


def test_no_old_alert_or_digest_is_sent_again(channels):
    # The release ran with no channel on. This is the row that it would have stored with its digest.
    AnnouncedEvent.objects.create(key="digest 2026-W30")
    tick()
    finish_rebuild()
    tick(3)
    assert (due_weeks(), heard(channels)) == ([], [])
    breach(9001)
    tick()
    assert heard(channels) == [BREACH]


def test_only_the_weeks_whose_figures_are_corrected_get_a_revision(upgraded_release):
    kept = list(Snapshot.objects.values_list("figures", "markdown"))
    Snapshot.objects.update(checked_version=-1)
    tick()
    assert list(Snapshot.objects.filter(revision=1).values_list("figures", "markdown")) == kept
    assert [str(each.week) for each in Snapshot.objects.filter(revision=2)] == ["2026-W29", "2026-W30"]
