"""The Sources page, and one source's settings."""

import os
from dataclasses import dataclass

from django.http import Http404, HttpRequest, HttpResponse

from dialboard.display import words
from dialboard.web.access import for_leads, for_readers
from dialboard.web.action_forms import page_with_forms
from postmortems.models import Document, Posting

from . import feed_status
from .bots import status as bot_status
from .bots.switching import bot_sweep_of
from .kinds import KINDS
from .models import Feed
from .source_forms import AddSourceForm, BotsForm, RemoveSourceForm, SourceSettingsForm, SweepForm
from .step_keeping import EVERY
from .sweeping import has_work


@dataclass(frozen=True)
class BotsCard:
    coverage: str
    cost: str


@dataclass(frozen=True)
class SourceCard:
    feed: Feed
    progress: str
    is_working: bool
    counted: str
    remarks: list[str]
    records: int
    held: int
    lacks_credential: bool
    bots: BotsCard | None


def _bots_card(feed: Feed) -> BotsCard | None:
    sweep = bot_sweep_of(feed)
    return BotsCard(bot_status.coverage(sweep), bot_status.cost(sweep)) if sweep else None


def _card(feed: Feed) -> SourceCard:
    postings = Posting.objects.filter(feed=str(feed))
    credential = feed.definition.credential
    return SourceCard(
        feed=feed,
        progress=feed_status.progress(feed),
        is_working=has_work(feed) and not feed.problem,
        counted=feed_status.counted(feed),
        remarks=list(feed_status.remarks(feed)),
        records=postings.filter(counted__state=Document.State.READ).count(),
        held=postings.filter(document__state=Document.State.HELD).count(),
        lacks_credential=bool(credential) and not os.environ.get(credential),
        bots=_bots_card(feed),
    )


@for_readers
def sources_page(request: HttpRequest) -> HttpResponse:
    cards = [_card(feed) for feed in Feed.objects.defer("cursor")]
    context = {
        "cards": cards,
        "is_working": any(card.is_working for card in cards),
        "every": words.duration(EVERY.total_seconds()),
        "credentials": [kind.credential for kind in KINDS.values() if kind.credential],
    }
    return page_with_forms(request, "intake/sources.html", context, AddSourceForm(request))


@for_leads
def source_page(request: HttpRequest, pk: int) -> HttpResponse:
    feed = Feed.objects.filter(pk=pk).first()
    if not feed:
        raise Http404("There is no such source, or it was removed.")
    offered = [SourceSettingsForm(request, feed), SweepForm(request, feed), RemoveSourceForm(request, feed)]
    if feed.definition.is_repository:
        offered.append(BotsForm(request, feed))
    return page_with_forms(request, "intake/source.html", {"title": feed.title}, *offered)
