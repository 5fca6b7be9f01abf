"""Turning review bots on and off, with the command and on the Sources page."""

from datetime import date

import pytest
from django.core.management import CommandError, call_command

from dialboard.intake.models import BotPull, BotSweep, Feed
from tests.support import text_of
from tests.sweeps.acts import work
from tests.sweeps.bot_acts import bot_runs, reviewed, sweep_bots
from tests.web.forms import drawn_form


def test_the_command_reports_the_requests_and_keeps_its_setting(github, rebuildable, capsys):
    reviewed(github, 1, 2)
    github.pull(3)
    call_command("sweep", "github", "acme/shop", "--bots", "--since", "2026-07-01")
    assert capsys.readouterr().out.splitlines()[1:] == [
        "Review bots: 3 pull requests read: 2 with a bot's review. Those from before 1 July 2026 are left out.",
        "The last sweep made 12 requests, and read 3 pull requests. A pull request costs 3.0 requests.",
    ]
    assert len(github.asked) == 12 + 2

    reviewed(github, 4)
    call_command("sweep", "github", "acme/shop")
    assert (bot_runs(), BotSweep.objects.get().since) == ([1, 2, 4], date(2026, 7, 1))
    reviewed(github, 5)
    call_command("sweep", "github", "acme/shop", "--no-bots")
    call_command("sweep")
    assert bot_runs() == [1, 2, 4]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("--bots", "one GitHub source"),
        ("linear eng --bots", "one GitHub source"),
        ("github acme/shop --since 2026-07-01", "Add --bots"),
        ("github acme/shop --bots --since July", "expected a day such as"),
    ],
)
def test_options_that_make_no_sense_add_no_source(db, arguments, said):
    with pytest.raises(CommandError, match=said):
        call_command("sweep", *arguments.split())
    assert not Feed.objects.exists()


def test_the_lead_adds_a_source_with_its_bots(github, lead, rebuildable):
    reviewed(github, 1)
    typed = {"kind": "github", "name": "acme/shop", "bots": "on", "since": "2026-07-01"}
    lead.post("/sources/", drawn_form(lead.get("/sources/"), "Add") | typed)
    work()
    page = text_of(lead.get("/sources/"))
    assert "1 pull request read: 1 with a bot's review. Those from before 1 July 2026 are left out." in page
    assert "A pull request costs 3.0 requests." in page


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ({"kind": "linear", "name": "eng", "bots": "on"}, "Only a GitHub source has review bots."),
        ({"since": "2026-07-01"}, "A day is only for review bots."),
        ({"bots": "on", "since": "July"}, "Enter a valid date."),
    ],
)
def test_a_form_that_makes_no_sense_adds_no_source(lead, typed, said):
    form = drawn_form(lead.get("/sources/"), "Add") | {"kind": "github", "name": "acme/shop"} | typed
    assert said in text_of(lead.post("/sources/", form))
    assert not Feed.objects.exists()


def test_the_lead_turns_an_old_sources_bots_on_and_off(github, feed, lead):
    def apply(**typed):
        lead.post(url, drawn_form(lead.get(url), "Apply") | typed)
        work()

    url = feed.get_absolute_url()
    reviewed(github, 1)
    lead.post(url, drawn_form(lead.get(url), "Save"))
    work()
    assert (bot_runs(), "not read" in text_of(lead.get("/sources/"))) == ([], True)
    apply(bots="on", since="2026-07-01")
    assert bot_runs() == [1]
    assert drawn_form(lead.get(url), "Apply")["since"] == "2026-07-01"
    apply(bots=[])
    assert (bot_runs(), BotSweep.objects.get().is_on) == ([1], False)


def test_a_viewer_cannot_turn_bots_on(feed, viewer):
    assert viewer.post(feed.get_absolute_url(), {"form": "bots", "bots": "on"}).status_code == 403
    assert not BotSweep.objects.exists()


def test_a_source_that_is_removed_keeps_its_runs_and_doubles_none_when_it_is_back(github, feed, lead):
    reviewed(github, 1)
    sweep_bots(feed)
    lead.post(feed.get_absolute_url(), drawn_form(lead.get(feed.get_absolute_url()), "Remove"))
    assert (bot_runs(), BotPull.objects.count()) == ([1], 0)
    call_command("sweep", "github", "acme/shop", "--bots")
    assert bot_runs() == [1]
