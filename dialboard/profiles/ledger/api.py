"""The ledger's route."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response

from dialboard.accounts.api import ScopedView
from dialboard.accounts.models import TokenScope
from dialboard.display import bot_ledger, ledger_words
from dialboard.profiles.board import Board
from dialboard.rules.dials import Value
from dialboard.rules.promises import Promise
from dialboard.rules.savings.bot_outcome import BotOutcome
from dialboard.rules.savings.comparison import Comparison, RiseKind
from dialboard.rules.savings.entries import LedgerEntry
from dialboard.rules.savings.estimates import Estimate
from dialboard.rules.savings.outcome import CutOutcome, CutVerdict
from dialboard.rules.savings.samples import LedgerUnit
from dialboard.web.api import REFUSALS, Problem

from .bot_outcomes import bot_outcome_of
from .entries import ledger_entries
from .outcomes import outcome_of

ControlWord = Literal["audits", "partly audits", "no control"]


class PromisedSaving(BaseModel):
    """What replay gave when the cut was made, over the `runs` that its rows had then."""

    runs: int
    tokens_saved: int | None
    money_saved: float | None
    tokens_per_run: int | None
    money_per_run: float | None
    flat_monthly: float | None = Field(description="Flat prices that it would also save, once they are cancelled.")
    missed_low: int
    missed_high: int


class DeliveredSaving(BaseModel):
    """What has been saved over the `runs` that had the cut. A cost that rose is below zero, and unknown is null."""

    verdict: str = Field(description=f"One of {', '.join(CutVerdict)}.")
    text: str
    runs: int
    tokens_saved: int | None
    money_saved: float | None
    tokens_per_run: int | None
    money_per_run: float | None
    control: ControlWord
    audits_caught: int = Field(description="How many audits caught something.")
    moved_to: list[str] | None = Field(description=f"Any of {', '.join(RiseKind)}. Null if there are too few runs.")
    reverts: int | None = Field(None, description="For a cut of bots, the pull requests since that were reverted.")
    ended: datetime | None


class SavingAnswer(BaseModel):
    changes: list[dict[str, Value]]
    started: datetime
    promised: PromisedSaving
    delivered: DeliveredSaving
    audits: int | None = Field(description="Null while the runs are being counted again, as `escapes` is.")
    escapes: int | None


class SavingPage(BaseModel):
    count: int
    next: str | None
    results: list[SavingAnswer]


def _whole(tokens: float | None) -> int | None:
    return None if tokens is None else round(tokens)


def _rounded(money: float | None) -> float | None:
    return None if money is None else round(money, 6)


def _value(estimate: Estimate | None) -> float | None:
    return estimate.value if estimate else None


def _promised(promise: Promise) -> PromisedSaving:
    return PromisedSaving(
        runs=promise.runs,
        tokens_saved=promise.tokens,
        money_saved=_rounded(promise.money),
        tokens_per_run=_whole(promise.tokens_a_run),
        money_per_run=_rounded(promise.money_a_run),
        flat_monthly=sum(flat.monthly for flat in promise.flat) or None,
        missed_low=promise.missed_low,
        missed_high=promise.missed_high,
    )


def _control(comparison: Comparison) -> ControlWord:
    if not comparison.audits_as_control:
        return "no control"
    return "partly audits" if comparison.runs_before else "audits"


def _delivered(outcome: CutOutcome, now: datetime) -> DeliveredSaving:
    moved_to = None
    if not outcome.has_few_runs:
        moved_to = sorted({str(rise.kind) for rise in outcome.rises})
    return DeliveredSaving(
        verdict=outcome.verdict,
        text=ledger_words.short_verdict(outcome, now),
        runs=outcome.comparison.runs or outcome.comparison.runs_since,
        tokens_saved=_whole(outcome.saved_in_all(LedgerUnit.TOKENS)),
        money_saved=_rounded(outcome.saved_in_all(LedgerUnit.MONEY)),
        tokens_per_run=_whole(_value(outcome.savings[LedgerUnit.TOKENS])),
        money_per_run=_rounded(_value(outcome.savings[LedgerUnit.MONEY])),
        control=_control(outcome.comparison),
        audits_caught=outcome.audits.caught,
        moved_to=moved_to,
        ended=_ended(outcome.entry, now),
    )


def _ended(entry: LedgerEntry, now: datetime) -> datetime | None:
    return None if entry.holds_at(now) else entry.stints[-1].end


def _answer(outcome: CutOutcome, now: datetime) -> SavingAnswer:
    return SavingAnswer(
        changes=[cut.as_json() for cut in outcome.entry.cuts],
        started=outcome.entry.started,
        promised=_promised(outcome.promise),
        delivered=_delivered(outcome, now),
        audits=None if outcome.is_counting else outcome.audits.runs,
        escapes=None if outcome.is_counting else outcome.escapes.since,
    )


def _answer_on_bots(outcome: BotOutcome, now: datetime) -> SavingAnswer:
    money_a_run = None
    if outcome.money_saved is not None and outcome.runs_since:
        money_a_run = outcome.money_saved / outcome.runs_since
    delivered = DeliveredSaving(
        verdict=outcome.verdict,
        text=bot_ledger.short_verdict(outcome, now),
        runs=outcome.runs_since,
        tokens_saved=None,
        money_saved=_rounded(outcome.money_saved),
        tokens_per_run=None,
        money_per_run=_rounded(money_a_run),
        control="no control",
        audits_caught=0,
        moved_to=None if outcome.has_few_runs and not outcome.rises else sorted(map(str, outcome.rises)),
        reverts=None if outcome.is_counting else outcome.reverts.since,
        ended=_ended(outcome.entry, now),
    )
    return SavingAnswer(
        changes=[cut.as_json() for cut in outcome.entry.cuts],
        started=outcome.entry.started,
        promised=_promised(outcome.promise),
        delivered=delivered,
        audits=0,
        escapes=None if outcome.is_counting else outcome.escapes.since,
    )


def _answers(board: Board, listed: Sequence[LedgerEntry], every_entry: Sequence[LedgerEntry]) -> list[object]:
    answers: list[object] = []
    for entry in listed:
        if entry.bots:
            answer = _answer_on_bots(bot_outcome_of(board, entry), board.now)
        else:
            answer = _answer(outcome_of(board, entry, every_entry), board.now)
        answers.append(answer.model_dump(mode="json"))
    return answers


class Savings(ScopedView):
    scopes = (TokenScope.READ,)

    @extend_schema(
        summary="List the cuts that were made, the latest first, with what each promised and delivered",
        parameters=[OpenApiParameter("page", int)],
        responses={200: SavingPage, 404: Problem, **REFUSALS},
    )
    def get(self, request: Request) -> Response:
        board = Board()
        entries = ledger_entries(board)
        return self.paged(entries, lambda page: _answers(board, page, entries))
