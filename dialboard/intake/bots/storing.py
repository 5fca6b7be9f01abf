"""Store the documents that the sweep of review bots writes."""

from collections.abc import Iterable

from dialboard.intake.models import BotPull, BotSweep
from postmortems.bots.reading import read_reviews
from postmortems.parsing.bots_document import bots_document
from postmortems.postings import Sweep, receive
from postmortems.sources.base import SourceText
from postmortems.sources.github_bots import Gathering
from postmortems.sources.screening import ScreenedText

REF_PREFIX = "bots/"


def reviews_text(repo: str, row: BotPull, gathering: Gathering) -> ScreenedText:
    """Return the document of a pull request's bot reviews. With none it is empty, and withdraws the earlier one."""
    comments = sorted(gathering.comments, key=lambda comment: (comment.created_at, comment.id))
    reviews = read_reviews(comments, capped=gathering.capped)
    document = b""
    if reviews:
        date = row.closed_at or row.opened_at
        document = bots_document(repo, row.number, reviews, date=date, branch=row.branch, capped=gathering.capped)
    text = SourceText(f"{REF_PREFIX}{row.number}", document, row.url or repo, row.updated_at)
    return ScreenedText(text, document)


def store_documents(sweep: BotSweep, texts: Iterable[ScreenedText]) -> None:
    """Store the documents. Dialboard wrote them, so none is held."""
    feed = sweep.feed
    how = Sweep(str(feed), feed.kind, feed.repo, logins=(), backfill=not sweep.swept_at, drops_markers=False)
    receive(how, list(texts), is_last_page=False)
