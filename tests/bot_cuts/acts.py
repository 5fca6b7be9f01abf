"""Pull requests that bots reviewed, and what a lead asks and does about them."""

from datetime import timedelta
from itertools import combinations

from django.utils import timezone

from dialboard.preferences.stored import change_settings
from dialboard.profiles.board import Board
from dialboard.profiles.cut_support import support_for
from postmortems.match_decisions import bot_findings, decide_matches
from postmortems.models import StoredRun
from postmortems.parsing.bot_reviews import BotReview
from postmortems.parsing.bots_document import bots_document
from tests.postmortems.bot_documents import LEAK, LOCK, PULL, ROUNDING, finding
from tests.support import post

DEFECTS = {"A": (ROUNDING, "shop/cart.py"), "B": (LOCK, "shop/worker.py"), "C": (LEAK, "shop/log.py")}


def _review(lane, said, number, at):
    """`said` is an answer such as "failed", or a letter for each defect. A small letter is a lesser finding."""
    given = {"lane": lane, "at": at + timedelta(seconds=number), "url": PULL, "commit": f"c{number}"}
    if said in ("failed", "unknown"):
        return BotReview(answer=said, **given)
    findings = []
    for letter in said:
        title, path = DEFECTS[letter.upper()]
        findings.append(finding(f"{lane[:5]}-{letter}", title, path=path, must_fix=letter.isupper()))
    return BotReview(answer="ok", findings=findings, **given)


def pulls(count=1, pr=None, days_ago=0, reviewed_days_ago=None, **said_by_lane):
    """Store pull requests in which each bot said this, with `/` between its passes. Returns the last run."""
    date = timezone.now() - timedelta(days_ago)
    at = timezone.now() - timedelta(days_ago if reviewed_days_ago is None else reviewed_days_ago)
    reviews = []
    for lane, passes in said_by_lane.items():
        reviews += [_review(lane, said, number, at) for number, said in enumerate(passes.split("/"))]
    first = pr or StoredRun.objects.count() + 1
    numbers = range(first, first + count)
    post(*(bots_document("acme/shop", number, reviews, date=date).decode() for number in numbers), at=date)
    return StoredRun.objects.get(pr=numbers[-1])


def confirm(*lanes, only=None):
    """Confirm every match between these bots, or between all of them, in every run or `only` one."""
    changes = {}
    run_ids = [only.pk] if only else StoredRun.objects.values_list("pk", flat=True)
    for run_id, by_lane in bot_findings(run_ids).items():
        findings = [found for lane in lanes or by_lane for found in by_lane.get(lane, [])]
        changes[run_id] = [(a.id, b.id, True) for a, b in combinations(findings, 2) if a.title == b.title]
    decide_matches(changes, by="ada")


def price(**monthly_by_lane):
    flat = []
    for lane, terms in monthly_by_lane.items():
        flat.append({"loop": "bots", "lane": lane} | (terms if isinstance(terms, dict) else {"monthly": terms}))
    change_settings(flat_prices=flat)


def off(lane):
    return {"dial": f"bots_lane.{lane}", "to": "off"}


def ask_replay(client, *changes):
    return client.post("/api/v1/replay/", {"changes": changes}, content_type="application/json")


def replay(client, *lanes):
    return ask_replay(client, *map(off, lanes)).json()


def missed(client, *lanes):
    answer = replay(client, *lanes)
    return answer["missed_low"], answer["missed_high"]


def counts(lane):
    """Its hits, clean runs and runs with no answer."""
    tried = Board().bot_evidence.of(lane).score.counts
    return tried.hits, tried.clean, tried.no_answer


def support(lane):
    return support_for(Board(), None, f"bots_lane.{lane}", "off")


def press_cancel(client, lane):
    return client.post("/savings/cancel/", {"cut": f"bots_lane.{lane}:off"}, follow=True)


def press_trial(client, *lanes, also=()):
    cuts = [f"bots_lane.{lane}:off" for lane in lanes]
    return client.post("/savings/start/", {"cut": [*cuts, *also], "days": 30}, follow=True)


def latest_saving(client):
    return client.get("/api/v1/savings/").json()["results"][0]
