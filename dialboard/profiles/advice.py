"""What the report leads with. Nothing here changes the table."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from enum import StrEnum
from urllib.parse import urlencode

from django.urls import reverse
from django.utils import timezone

from dialboard.display import compliance, dial_words, words
from dialboard.display.blocks import plain
from dialboard.display.ledger_words import joined
from dialboard.rules.compliance import Compliance, ComplianceStatus
from dialboard.rules.dials import Value
from dialboard.rules.evidence import Evidence
from dialboard.rules.scores import Alarm, State
from dialboard.rules.table import Cell, Exemption
from dialboard.rules.watches import AuditWatch, Proposal
from dialboard.rules.weeks import Week
from dialboard.tallies.links import Links
from dialboard.tallies.scope import Scope
from postmortems.models import IngestSettings

from . import sentences
from .board import Board
from .models import Version
from .row_evidence import RowEvidence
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
    """`url` is the page that has the evidence. `to` is the setting that it argues for.

    `brief` stands for an urgent notice where there are too many to give in full.
    """

    kind: str
    text: str
    url: str
    profile: str | None = None
    dial: str | None = None
    to: Value | None = None
    brief: str | None = None


@dataclass(frozen=True)
class Advice:
    """Floor breaches are the report's own. The rest is of the table at `version`: today, or on the past day `as_of`."""

    version: int
    notices: list[Notice]
    as_of: date | None = None


def board_at_end_of(week: Week | None) -> Board:
    """Return the board as it stood when the week ended, or as it stands if the week has not."""
    if week is None:
        return Board()
    end = _start_of(week.sunday + timedelta(1), IngestSettings.current()) - timedelta(microseconds=1)
    return Board(at=end) if end < timezone.now() else Board()


def _start_of(day: date, ingest_settings: IngestSettings) -> datetime:
    return datetime.combine(day, time.min, ingest_settings.zone)


def advise(board: Board, scope: Scope, breaches: int, first: list[Notice]) -> Advice:
    """Return the notices for a report on `scope`, after those in `first`.

    A board of the past also names the exceptions that were in force during the period and ended within it.
    """
    notices = list(first)
    if breaches:
        notices.append(_breaches(scope, breaches))
    notices += alarms(board)
    notices += proposals(board)
    if board.is_past and board.latest and scope.first:
        notices += _ended_exceptions(board, _start_of(scope.first.monday, board.ingest_settings))
    notices += unsupported(board)
    notices += _recommended(board)
    return Advice(board.version, notices, as_of=board.today if board.is_past else None)


def _breaches(scope: Scope, total: int) -> Notice:
    runs = scope.runs().filter(judged__status=ComplianceStatus.BREACH, excluded=False)
    latest = list(runs.values_list("key", "judged__data")[:NAMED_BREACHES])
    more = [f"and {total - len(latest):,} more"] if total > len(latest) else []
    keys_by_cause: dict[str, list[str]] = {}
    for key, data in latest:
        cause = compliance.breach(Compliance.model_validate_json(data))
        keys_by_cause.setdefault(cause, []).append(key)
    causes = [f"{joined(its_keys)} {cause}" for cause, its_keys in keys_by_cause.items()]
    keys = [key for key, _ in latest]
    counted = words.count(total, "floor breach", "floor breaches")
    text = f"{counted}: {'; '.join(causes + more)}."
    brief = f"{counted}: {', '.join(keys + more)}"
    query = urlencode(scope.query | {"status": ComplianceStatus.BREACH})
    return Notice(NoticeKind.FLOOR_BREACH.value, text, f"{reverse('deviations')}?{query}", brief=brief)


def alarms(board: Board) -> list[Notice]:
    return [alarm(watch) for watch in board.audits if watch.alarm]


def alarm(watch: AuditWatch) -> Notice:
    counts = watch.counts
    if watch.alarm is Alarm.CATCHING:
        why = f"the old setting caught something in {counts.hits:,} of {words.count(counts.trials, 'audit')}"
    else:
        why = f"{counts.no_answer:,} of {words.count(counts.paid, 'audit')} gave no answer"
    cell = dial_words.cell(watch.profile, watch.dial)
    text = f"Audit alarm on {cell}: {why}."
    url = cell_url(watch.profile, watch.dial) + "#audits"
    return Notice(NoticeKind.AUDIT_ALARM.value, text, url, watch.profile, watch.dial, watch.old, brief=cell)


def proposals(board: Board) -> list[Notice]:
    return [_proposal(proposal) for proposal in board.proposals]


def _proposal(proposal: Proposal) -> Notice:
    counts = proposal.counts
    old = dial_words.setting(proposal.dial, proposal.old)
    new = dial_words.setting(proposal.dial, proposal.to)
    text = (
        f"Proposal: raise {dial_words.cell(proposal.profile, proposal.dial)} to {new}. "
        f"{counts.hits:,} of {words.count(counts.trials, 'deviation')} above {old} paid off."
    )
    url = cell_url(proposal.profile, proposal.dial, proposal.to)
    return Notice(NoticeKind.PROPOSAL.value, text, url, proposal.profile, proposal.dial, proposal.to)


def unsupported(board: Board) -> list[Notice]:
    """Return a notice for each exception in force, and for each cell that was adopted below what runs used."""
    exceptions = [_exception(board, exception, exception.until) for exception in board.table.in_force(board.now)]
    return exceptions + [_unsupported_cell(cell) for cell in board.table.unsupported]


def _exception(board: Board, exception: Exemption, until: datetime) -> Notice:
    text = dial_words.exception(exception, board.day_of(until))
    url = reverse("rules") + "#exceptions"
    if board.is_past:
        url = f"{reverse('history')}#v{exception.id}"
    return Notice(NoticeKind.UNSUPPORTED.value, text, url, exception.profile or None, exception.dial)


def _unsupported_cell(cell: Cell) -> Notice:
    text = (
        f"Unsupported: {dial_words.cell(cell.profile, cell.dial)} was adopted below what recent runs used, "
        f"which was {dial_words.setting(cell.dial, cell.value)}."
    )
    return Notice(NoticeKind.UNSUPPORTED.value, text, cell_url(cell.profile, cell.dial), cell.profile, cell.dial)


def _ended_exceptions(board: Board, start: datetime) -> list[Notice]:
    """Return a notice for each exception that ran out, or was ended, between `start` and the board's moment."""
    at_start = Version.objects.filter(at__lt=start).last()
    running = at_start.table.in_force(start) if at_start else []
    ended = []
    for version in Version.objects.filter(at__gte=start, number__lte=board.version):
        still_running = version.table.in_force(version.at)
        for exception in running:
            if exception not in still_running:
                ended.append(_exception(board, exception, min(exception.until, version.at)))
        running = still_running
    for exception in running:
        if exception.until <= board.now:
            ended.append(_exception(board, exception, exception.until))
    return ended


def _recommended(board: Board) -> list[Notice]:
    """Return the supported dial-down that saves most, or else the one that is nearest to being supported."""
    if board.ingest_settings.is_rebuilding:
        return []
    everything = board.evidence.everything()
    supported = [evidence for evidence in everything if evidence.score.state is State.SUPPORTED]
    if supported:
        saving = RowEvidence(board).saving
        best = max(supported, key=lambda evidence: saving(evidence.profile, evidence.dial, evidence.target))
        return [_recommendation(board, best)]
    collecting = [evidence for evidence in everything if evidence.score.state is State.COLLECTING]
    if collecting:
        return [_no_change(min(collecting, key=lambda evidence: evidence.score.clean_runs_needed))]
    return []


def _recommendation(board: Board, best: Evidence) -> Notice:
    link = Links(board.scope(best.profile))
    replayed = board.replay(best.profile, best.dial, best.target)
    target = dial_words.setting(best.dial, best.target)
    text = (
        f"Recommended: lower {dial_words.cell(best.profile, best.dial)} to {target}. "
        f"The effort above that {plain(sentences.caught(best, link))}, "
        f"and going without it {plain(sentences.would_have(replayed, link))}."
    )
    if not board.latest:
        text += " The table must be adopted first."
    url = cell_url(best.profile, best.dial, best.target)
    return Notice(NoticeKind.RECOMMENDATION.value, text, url, best.profile, best.dial, best.target)


def _no_change(nearest: Evidence) -> Notice:
    cell = dial_words.cell(nearest.profile, nearest.dial)
    text = f"No dial-down is supported yet. The nearest is {cell}: {sentences.needed(nearest)}."
    url = cell_url(nearest.profile, nearest.dial)
    return Notice(NoticeKind.NO_CHANGE.value, text, url, nearest.profile, nearest.dial)
