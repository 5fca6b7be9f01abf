"""Evidence and replays in words. Each number leads to its runs."""

from collections.abc import Mapping
from typing import NamedTuple

from django.urls import reverse

from dialboard.display import dial_words, words
from dialboard.display.blocks import Link, Text, listed
from dialboard.rules import dials
from dialboard.rules.costs import Amount
from dialboard.rules.cuts.measures import SavingMeasure
from dialboard.rules.dials import REVIEWERS, Dial, LaneDial, Value
from dialboard.rules.dials.effort import EffortDial
from dialboard.rules.evidence import Evidence
from dialboard.rules.replay import Replay
from dialboard.rules.scores import State
from dialboard.rules.table_measures import CarriedMeasure, OnFloorMeasure, TrialMeasure
from dialboard.rules.yields import Result
from dialboard.tallies.links import Links
from dialboard.tallies.scope import Scope
from postmortems.parsing.vocabulary import SINGLE

from .board import Board


def cell_url(profile: str, name: str, to: Value | None = None) -> str:
    """Return a cell's address, with the preview of a setting if one is given."""
    url = reverse("cell", args=[profile, name])
    return f"{url}?to={to}#preview" if to else url


def leading(cell: Mapping[Value, Evidence]) -> Evidence | None:
    """Return the target that speaks for a cell: the lowest supported one, or else the highest that has been tried."""
    targets = list(cell.values())
    for evidence in targets:
        if evidence.score.state is State.SUPPORTED:
            return evidence
    for evidence in reversed(targets):
        if evidence.score.counts.paid:
            return evidence
    return targets[-1] if targets else None


def is_idle(board: Board, profile: str, dial: Dial) -> bool:
    """Say whether it is the dial of a lane that the row's plans leave out anyway, since its loop is single."""
    if not isinstance(dial, LaneDial) or dial.loop not in board.lanes:
        return False
    is_single = board.table.rows[profile].get(dial.single_or_dual.name) == SINGLE
    return is_single and dial.lane != board.lanes[dial.loop].primary


def carried(evidence: Evidence, result: Result) -> dict[CarriedMeasure, int]:
    """Return the runs with this result that were planned for the row, and ran in another."""
    return {measure: runs for measure, runs in evidence.carried.items() if measure.result is result}


def tokens_saved(replayed: Replay) -> str | None:
    if replayed.tokens is None:
        return None
    return _hedged(replayed, replayed.tokens, words.tokens(replayed.tokens.value))


def time_saved(replayed: Replay) -> str | None:
    if replayed.seconds is None:
        return None
    return _hedged(replayed, replayed.seconds, words.duration(replayed.seconds.value))


def _hedged(replayed: Replay, saved: Amount, figure: str) -> str:
    if not replayed.rough:
        return figure if saved.complete else f"at least {figure}"
    rough = f"{dials.dial(replayed.dial).rough_word} {figure}"
    return rough if saved.complete else f"{rough} recorded"


def would_have(replayed: Replay, link: Links) -> Text:
    tokens = tokens_saved(replayed)
    saved = f"{tokens} reviewer tokens" if tokens else "an unknown number of tokens"
    start = f"would have saved {saved} and missed "
    if not replayed.missed.high:
        return [start, "no finding"]
    findings = words.findings(replayed.missed.low, replayed.missed.high)
    return [start, link(findings, SavingMeasure(replayed.dial, replayed.target, "high"))]


def caught(evidence: Evidence, link: Links) -> Text:
    counts = evidence.score.counts
    runs = words.count(counts.trials, "run")
    if carried(evidence, Result.HIT) or evidence.uncovered:
        # Some ran in other rows, or were clean when they ran, so no one list has them.
        # The cell's page links each kind.
        return [f"caught something in {counts.hits:,} of {runs}"]
    hit = TrialMeasure(evidence.dial, evidence.target, Result.HIT)
    trials = link.any_of(runs, [hit, *evidence.vouching])
    if not counts.hits:
        return ["caught nothing in ", trials]
    return ["caught something in ", link(counts.hits, hit), " of ", trials]


def needed(evidence: Evidence) -> str:
    runs = f"{words.count(evidence.score.clean_runs_needed, 'more clean run')} needed"
    if evidence.weeks_needed:
        return f"{runs}, about {words.count(evidence.weeks_needed, 'week')} at this pace"
    return runs


def state(board: Board, evidence: Evidence) -> Text:
    """Say where the evidence on one target stands."""
    link = Links(board.scope(evidence.profile))
    dial = dials.dial(evidence.dial)
    counts = evidence.score.counts
    if evidence.held:
        caught_so_far = [" It ", *caught(evidence, link), "."] if counts.trials else []
        return [f"Held: {evidence.held}.", *caught_so_far]
    match evidence.score.state:
        case State.SUPPORTED:
            replayed = board.replay(evidence.profile, evidence.dial, evidence.target)
            start = f"Can go down to {dial.word(evidence.target)}: "
            return [start, *would_have(replayed, link), ". It ", *caught(evidence, link), "."]
        case State.EARNING:
            return ["Earning its keep: ", *caught(evidence, link), "."]
        case State.UNANSWERED:
            return [f"Held: too many of the latest runs gave no answer. Add {dial.key_to_add}."]
        case State.COLLECTING:
            hint = f" Add {dial.key_to_add}." if counts.no_answer > counts.trials else ""
            return [f"{needed(evidence)}. It ", *caught(evidence, link), f".{hint}"]
    return [_why_no_data(dial, evidence)]


def _why_no_data(dial: Dial, evidence: Evidence) -> str:
    if isinstance(dial, EffortDial) and dial.role not in REVIEWERS.values():
        return f"The records can't answer this. If the role reviews in a loop, add {dial.key_to_add}."
    if evidence.score.counts.no_answer or dial.needs_shadow:
        return f"The records can't answer this. Add {dial.key_to_add}."
    return f"No evidence yet: no run that counts here went above {dial.word(evidence.target)}."


class _LeftOut(NamedTuple):
    runs: int
    url: str | None
    why: str


def left_out(board: Board, evidence: Evidence) -> Text:
    """Say which of the runs that paid for more than the target were left out. Empty if none was."""
    parts: list[Text] = []
    for runs, url, why in _kinds_left_out(board, evidence):
        if runs:
            number = Link(f"{runs:,}", url) if url else f"{runs:,}"
            parts.append([number, f" {why}"])
    return ["Left out: ", *listed(parts), "."] if parts else []


def _kinds_left_out(board: Board, evidence: Evidence) -> list[_LeftOut]:
    link = Links(board.scope(evidence.profile))
    elsewhere = carried(evidence, Result.NO_ANSWER)
    in_other_rows = sum(elsewhere.values())
    in_this_row = evidence.score.counts.no_answer - in_other_rows - evidence.overdue_plans
    too_low = sum(evidence.too_low.values())
    unanswered = TrialMeasure(evidence.dial, evidence.target, Result.NO_ANSWER)
    return [
        _LeftOut(in_this_row, link.url(unanswered), "with no answer"),
        _LeftOut(in_other_rows, Links(Scope()).any_of(in_other_rows, elsewhere).url, "with no answer in another row"),
        _LeftOut(evidence.overdue_plans, reverse("plans") + "#awaited", "planned and never reported"),
        _LeftOut(evidence.on_floor, link.url(OnFloorMeasure(evidence.dial, evidence.target)), "on a floor"),
        _LeftOut(too_low, link.any_of(too_low, evidence.too_low).url, "clean at a lower setting"),
        _LeftOut(evidence.no_zone, reverse("runs") + "?zone=unknown", "with no zone"),
        _LeftOut(evidence.in_future, None, "dated in the future"),
    ]


def cautions(board: Board, profile: str, dial: Dial, setting: Value) -> list[str]:
    """Return what the lead should know on setting a cell: why plans may not get the setting, or nobody may use it."""
    said = []
    exception = board.table.exception_on(profile, dial.name, board.now)
    if exception and dial.is_below(exception.value, setting):
        said.append(
            f"An exception is in force, so plans keep {dial_words.cell(profile, dial.name)} at "
            f"{dial.word(exception.value)} until {words.day(board.day_of(exception.until))}. "
            "You can end it early on the Rules page."
        )
    if is_idle(board, profile, dial):
        said.append("This loop is single in this row, so the setting matters only for an item that goes up to dual.")
    if isinstance(dial, EffortDial) and not _is_known_role(board, profile, dial):
        said.append(f"Few or none of this row's latest runs give an effort for “{dial.role}”. Check its spelling.")
    return said


def _is_known_role(board: Board, profile: str, effort: EffortDial) -> bool:
    return effort.role in REVIEWERS.values() or effort.name in board.used(profile)
