"""What the report leads with. Nothing here changes the table."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from urllib.parse import urlencode

from django.urls import reverse

from dialboard.display import compliance, words
from dialboard.display.blocks import plain
from dialboard.rules.compliance import ComplianceStatus
from dialboard.rules.dials import Value
from dialboard.rules.evidence import Evidence
from dialboard.rules.scores import Alarm, State
from dialboard.rules.watches import AuditWatch
from dialboard.tallies.links import Links
from dialboard.tallies.scope import Scope

from . import sentences
from .board import Board
from .sentences import cell_url

NAMED_BREACHES = 3


class NoticeKind(StrEnum):
    """In the order that they are shown."""

    SOURCE_FAILING = "source_failing"
    FLOOR_BREACH = "floor_breach"
    AUDIT_ALARM = "audit_alarm"
    PROPOSAL = "proposal"
    UNSUPPORTED = "unsupported"
    RECOMMENDATION = "recommendation"
    NO_CHANGE = "no_change"


@dataclass(frozen=True)
class Notice:
    """`url` is the page that has the evidence. `to` is the setting that it argues for."""

    kind: str
    text: str
    url: str
    profile: str | None = None
    dial: str | None = None
    to: Value | None = None


@dataclass(frozen=True)
class Advice:
    """Floor breaches are the report's own. The rest is of the table as it stands, at `version`."""

    version: int
    notices: list[Notice]


def advise(board: Board, scope: Scope, breaches: int, first: list[Notice]) -> Advice:
    notices = [_breaches(scope, breaches)] if breaches else []
    notices += [alarm(watch) for watch in board.audits if watch.alarm]
    return Advice(board.version, [*first, *notices, *proposals(board), *unsupported(board), *_recommended(board)])


def _breaches(scope: Scope, total: int) -> Notice:
    runs = scope.runs().filter(judged__status=ComplianceStatus.BREACH, excluded=False).select_related("judged")
    named = [f"{stored.key} {compliance.breach(stored.judged.compliance)}" for stored in runs[:NAMED_BREACHES]]
    more = f"; and {total - len(named):,} more" if total > len(named) else ""
    text = f"{words.count(total, 'floor breach', 'floor breaches')}: {'; '.join(named)}{more}."
    return Notice(
        NoticeKind.FLOOR_BREACH.value,
        text,
        f"{reverse('deviations')}?{urlencode(scope.query | {'status': ComplianceStatus.BREACH})}",
    )


def alarm(watch: AuditWatch) -> Notice:
    counts = watch.counts
    why = (
        f"the old setting caught something in {counts.hits:,} of {words.count(counts.trials, 'audit')}"
        if watch.alarm is Alarm.CATCHING
        else f"{counts.no_answer:,} of {words.count(counts.paid, 'audit')} gave no answer"
    )
    text = f"Audit alarm on {words.cell(watch.profile, watch.dial)}: {why}."
    url = cell_url(watch.profile, watch.dial) + "#audits"
    return Notice(NoticeKind.AUDIT_ALARM.value, text, url, watch.profile, watch.dial, watch.old)


def proposals(board: Board) -> Iterator[Notice]:
    for each in board.proposals:
        text = (
            f"Proposal: raise {words.cell(each.profile, each.dial)} to {words.setting(each.to)}. "
            f"{each.counts.hits:,} of {words.count(each.counts.trials, 'deviation')} above "
            f"{words.setting(each.old)} paid off."
        )
        url = cell_url(each.profile, each.dial, each.to)
        yield Notice(NoticeKind.PROPOSAL.value, text, url, each.profile, each.dial, each.to)


def unsupported(board: Board) -> Iterator[Notice]:
    for each in board.table.in_force(board.now):
        text = words.exception(each, board.day_of(each.until))
        yield Notice(
            NoticeKind.UNSUPPORTED.value, text, reverse("rules") + "#exceptions", each.profile or None, each.dial
        )
    for cell in board.table.unsupported:
        text = (
            f"Unsupported: {words.cell(cell.profile, cell.dial)} was adopted below what recent runs used, "
            f"which was {words.setting(cell.value)}."
        )
        yield Notice(NoticeKind.UNSUPPORTED.value, text, cell_url(cell.profile, cell.dial), cell.profile, cell.dial)


def _recommended(board: Board) -> Iterator[Notice]:
    """The supported dial-down that saves most. An unknown saving comes after every known one."""
    if board.ingest_settings.rebuild_after is not None:
        return
    everything = board.book.everything()

    def saving(found: Evidence) -> tuple[int, int]:
        replayed = board.replay(found.profile, found.dial, found.target)
        return replayed.tokens.value if replayed.tokens else -1, replayed.seconds.value if replayed.seconds else -1

    if best := max((e for e in everything if e.score.state is State.SUPPORTED), key=saving, default=None):
        link, replayed = Links(board.scope(best.profile)), board.replay(best.profile, best.dial, best.target)
        text = (
            f"Recommended: lower {words.cell(best.profile, best.dial)} to {words.setting(best.target)}. "
            f"The effort above that {plain(sentences.caught(best, link))}, "
            f"and going without it {plain(sentences.would_have(replayed, link))}."
        ) + ("" if board.latest else " The table must be adopted first.")
        url = cell_url(best.profile, best.dial, best.target)
        yield Notice(NoticeKind.RECOMMENDATION.value, text, url, best.profile, best.dial, best.target)
    elif collecting := [found for found in everything if found.score.state is State.COLLECTING]:
        near = min(collecting, key=lambda found: found.score.clean_runs_needed)
        text = (
            f"No dial-down is supported yet. The nearest is {words.cell(near.profile, near.dial)}: "
            f"{sentences.needed(near)}."
        )
        yield Notice(NoticeKind.NO_CHANGE.value, text, cell_url(near.profile, near.dial), near.profile, near.dial)
