"""The review bots of one of the synthetic team's repositories, read and matched as a sweep's are."""

from collections.abc import Iterable
from datetime import datetime
from itertools import combinations

from dialboard.reviewers.matches.pull_requests import bot_defects
from postmortems.bots.reading import read_reviews
from postmortems.ingest import Incoming
from postmortems.match_decisions import decide_matches
from postmortems.models import StoredRun
from postmortems.parsing import Run
from postmortems.parsing.bots_document import bots_document
from postmortems.parsing.vocabulary import Acceptance
from postmortems.reverts import note_reverts
from postmortems.sources.revert_text import PullDescription

from .bot_comments import comments_on, pull_url
from .documents import incoming
from .runs import SyntheticRun, start_of_day

REPO = "demo/warehouse"
CONFIRMED_DAYS_AGO = 21
REVERTING_PR = 904


def bots_documents(runs: Iterable[SyntheticRun]) -> list[Incoming]:
    documents = []
    for run in runs:
        if run.repo == REPO:
            document = bots_document(REPO, run.pr, read_reviews(comments_on(run)), date=run.finished_at)
            documents.append(incoming(document.decode(), run.finished_at))
    return documents


def confirm_older_matches(now: datetime, lead: str) -> None:
    """Confirms the matches of all but the last weeks, which are left for the visitor."""
    older = StoredRun.objects.filter(proposed_matches__gt=0, day__lt=start_of_day(now, CONFIRMED_DAYS_AGO).date())
    changes = {}
    for stored in older:
        changes[stored.pk] = [(first, second, True) for first, second in _proposed_pairs(stored.run)]
    decide_matches(changes, by=lead)


def _proposed_pairs(run: Run) -> list[tuple[str, str]]:
    pairs: list[tuple[str, str]] = []
    for defect in bot_defects(run):
        pairs += combinations(defect.ids, 2)
    return pairs


def revert_a_pull_request(now: datetime) -> None:
    merged = StoredRun.objects.filter(repo=REPO, day__lt=start_of_day(now, days_ago=3).date()).order_by("-pr")
    target = next(stored for stored in merged if stored.run.acceptance is Acceptance.MERGED_AS_IS)
    revert = PullDescription(
        title=f'Revert "{target.run.item}"',
        body=f"Reverts {REPO}#{target.pr}",
        html_url=pull_url(REPO, REVERTING_PR),
        merged_at=now,
    )
    note_reverts(REPO, {REVERTING_PR: revert})
