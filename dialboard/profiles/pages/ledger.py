"""The ledger's page: did each cut work?"""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from dialboard.display import bot_ledger, cut_words, ledger_facts, ledger_words, trial_words, words
from dialboard.display.blocks import Link
from dialboard.display.ledger_facts import LedgerFact
from dialboard.profiles.board import Board
from dialboard.profiles.ledger import bot_outcome_of, ledger_entries, outcome_of
from dialboard.profiles.promising import scope_of_row
from dialboard.profiles.sentences import cell_url
from dialboard.profiles.trials import plans_carry
from dialboard.rules.cut_trials import CutTrial
from dialboard.rules.savings.entries import LedgerEntry
from dialboard.rules.savings.outcome import CutOutcome, CutVerdict
from dialboard.rules.watches import AuditWatch
from dialboard.web.access import for_readers
from dialboard.web.action_forms import page_with_forms
from dialboard.web.paging import page_of
from postmortems.models import StoredRun

from .cancelling import TurnOnForm
from .trials import EndTrialForm, RenewTrialForm

ENTRIES_ON_A_PAGE = 10
LINKED_AUDITS = 5


@dataclass(frozen=True)
class _TrialPart:
    """What only a trial's card has."""

    number: int
    is_running: bool
    by_hand: list[str]
    plans_carry_it: bool
    renew: RenewTrialForm


@dataclass(frozen=True)
class _LedgerCard:
    entry: LedgerEntry
    verdict: CutVerdict
    labels: list[str]
    headline: str
    reason: str
    dates: str
    facts: list[LedgerFact]
    warnings: list[str]
    alarms: list[Link]
    trial: _TrialPart | None
    steps: Sequence[str] = ()
    """What turns off the bots of a cut that holds."""
    steps_are_due: bool = False


@for_readers
def ledger_page(request: HttpRequest) -> HttpResponse:
    board = Board()
    entries = ledger_entries(board)
    renewals = {trial.id: RenewTrialForm(request, trial.id) for trial in board.trials}
    page = page_of(request, entries, ENTRIES_ON_A_PAGE)
    cards = []
    for entry in page:
        trial = _trial_part(board, entry.trial, renewals[entry.trial.id]) if entry.trial else None
        cards.append(_bot_card(board, entry, trial) if entry.bots else _card(board, entry, entries, trial))
    forms = [EndTrialForm(request), TurnOnForm(request), *renewals.values()]
    return page_with_forms(request, "profiles/ledger.html", {"page": page, "cards": cards}, *forms)


def _card(board: Board, entry: LedgerEntry, entries: Sequence[LedgerEntry], trial: _TrialPart | None) -> _LedgerCard:
    outcome = outcome_of(board, entry, entries)
    warnings = list(ledger_facts.warnings(outcome))
    if entry.trial:
        warnings += trial_words.notes(entry.trial, board.trials)
    return _LedgerCard(
        entry=entry,
        verdict=outcome.verdict,
        labels=[cut_words.label(cut) for cut in entry.cuts],
        headline=ledger_words.headline(outcome.verdict, entry, board.now),
        reason=ledger_words.reason(outcome),
        dates=_dates(board, entry),
        facts=ledger_facts.facts(outcome, _audits_that_caught(outcome), reverse("escapes")),
        warnings=warnings,
        alarms=[_alarm_link(watch) for watch in outcome.alarms],
        trial=trial,
    )


def _bot_card(board: Board, entry: LedgerEntry, trial: _TrialPart | None) -> _LedgerCard:
    outcome = bot_outcome_of(board, entry)
    warnings = bot_ledger.warnings(outcome)
    if entry.trial:
        warnings += trial_words.notes(entry.trial, board.trials)
    steps = trial.by_hand if trial else bot_ledger.steps(entry.bots)
    return _LedgerCard(
        entry=entry,
        verdict=outcome.verdict,
        labels=[cut_words.label(cut) for cut in entry.cuts],
        headline=bot_ledger.headline(outcome, board.now),
        reason=bot_ledger.reason(outcome),
        dates=_dates(board, entry),
        facts=bot_ledger.facts(outcome, reverse("escapes")),
        warnings=warnings,
        alarms=[],
        trial=trial,
        steps=steps if entry.holds_at(board.now) else (),
        steps_are_due=not outcome.runs_since or bool(outcome.still_reviewing or outcome.subscriptions.still_paid),
    )


def _alarm_link(watch: AuditWatch) -> Link:
    return Link(f"Answer the alarm in {watch.profile}.", cell_url(watch.profile, watch.dial))


def _trial_part(board: Board, trial: CutTrial, renew: RenewTrialForm) -> _TrialPart:
    return _TrialPart(
        number=trial.id,
        is_running=trial.runs_at(board.now),
        by_hand=trial_words.by_hand(trial, board.outline.floors, board.day_of),
        plans_carry_it=plans_carry(board, trial),
        renew=renew,
    )


def _dates(board: Board, entry: LedgerEntry) -> str:
    started = words.day(board.day_of(entry.started))
    if entry.trial:
        return f"Started on {started} by {entry.by}. {trial_words.status(entry.trial, board.now, board.day_of)}"
    end = entry.stints[-1].end
    if entry.cancellation:
        on_again = f" It has been back on since {words.day(board.day_of(end))}." if end else ""
        return f"Recorded on {started} by {entry.by}.{on_again}"
    sentence = f"Made on {started} by {entry.by}, in version {entry.version} of the table."
    if end:
        sentence += f" Raised again on {words.day(board.day_of(end))}."
    return sentence


def _audits_that_caught(outcome: CutOutcome) -> list[Link]:
    """Return links to the latest audits that caught something."""
    if not outcome.audits.hits:
        return []
    while_it_held = Q()
    for stint in outcome.entry.stints:
        ended = Q(dated_at__lt=stint.end) if stint.end else Q()
        while_it_held |= Q(dated_at__gte=stint.start) & ended
    runs = StoredRun.objects.none()
    for row in outcome.promise.rows:
        runs |= scope_of_row(row).runs(*outcome.audits.hits)
    return [Link(run.key, run.get_absolute_url()) for run in runs.filter(while_it_held)[:LINKED_AUDITS]]
