"""What the tests of the bots' sweep set up, and what they look at afterwards."""

import re

from dialboard.intake import feed_status
from dialboard.intake.bots import switching
from postmortems.models import StoredRun
from tests.sweeps import bot_layouts
from tests.sweeps.acts import sweep
from tests.sweeps.bot_layouts import Finding
from tests.sweeps.github import PREFIX

ROUNDING = Finding("Total is rounded twice", "The total is rounded per line and again on the sum.")
LOCK = Finding("Lock is not released", "An exception skips the release of the lock.", "src/stock.py", 80)


def reviewed(github, *numbers):
    """Pull requests on which Bugbot made one finding. Returns its comments, by number."""
    return {number: bot_layouts.bugbot(github.pull(number), [ROUNDING])[0] for number in numbers}


def sweep_bots(feed, since=None):
    switching.turn_on(feed, since)
    return sweep(feed)


def bot_runs():
    return sorted(StoredRun.objects.filter(has_bots=True).values_list("pr", flat=True))


def findings_on(pr):
    return [finding for review in StoredRun.objects.get(pr=pr).run.reviews for finding in review.findings]


def titles_on(pr):
    return [finding.title for finding in findings_on(pr)]


def routes_asked(github):
    """The routes that were asked for since this was last called."""
    routes = [re.sub(rf"{PREFIX}/(repos/acme/shop|repositories/7)/", "", asked.path) for asked in github.asked]
    github.asked.clear()
    return routes


def remarks(feed):
    return " ".join(feed_status.remarks(feed))
