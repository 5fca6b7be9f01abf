"""Evidence and replays in words. Each number leads to its runs."""

from collections.abc import Mapping

from django.urls import reverse

from dialboard.display import words
from dialboard.display.blocks import Link, Text, listed
from dialboard.rules.costs import Amount
from dialboard.rules.dials import REVIEWERS, Value, dial
from dialboard.rules.dials.effort import EffortDial
from dialboard.rules.evidence import Evidence
from dialboard.rules.replay import Replay
from dialboard.rules.scores import State
from dialboard.rules.table_measures import OnFloorMeasure, SavingMeasure, TrialMeasure
from dialboard.rules.yields import Result
from dialboard.tallies.links import Links
from dialboard.tallies.scope import Scope

from .board import Board


def cell_url(profile: str, name: str, to: Value | None = None) -> str:
    return reverse("cell", args=[profile, name]) + (f"?to={to}#preview" if to else "")


def leading(cell: Mapping[Value, Evidence]) -> Evidence | None:
    """The target that speaks for a cell: the lowest supported one, or else the highest that has been tried."""
    supported = [found for found in cell.values() if found.score.state is State.SUPPORTED]
    tried = [found for found in cell.values() if found.score.counts.paid]
    return next(iter([*supported, *reversed(tried or list(cell.values()))]), None)


def amount(found: Replay, spent: Amount, text: str) -> str:
    if found.rough:
        return f"{dial(found.dial).rough_word} {text}" + ("" if spent.complete else " recorded")
    return text if spent.complete else f"at least {text}"


def would_have(found: Replay, link: Links) -> Text:
    tokens = found.tokens and amount(found, found.tokens, words.tokens(found.tokens.value))
    missed = link(words.findings(found.missed.low, found.missed.high), SavingMeasure(found.dial, found.target, "high"))
    saved = f"{tokens} reviewer tokens" if tokens else "an unknown number of tokens"
    return [f"would have saved {saved} and missed ", missed if found.missed.high else "no finding"]


def caught(found: Evidence, link: Links) -> Text:
    counts, hit = found.score.counts, TrialMeasure(found.dial, found.target, Result.HIT)
    runs = words.count(counts.trials, "run")
    if any(name.result is Result.HIT for name in found.carried):
        # Some ran in other rows, so no one list has them. The cell's page links each kind.
        return [f"caught something in {counts.hits:,} of {runs}"]
    trials = link.any_of(runs, [hit, *found.vouching])
    if not counts.hits:
        return ["caught nothing in ", trials]
    return ["caught something in ", link.any_of(counts.hits, [hit]), " of ", trials]


def needed(found: Evidence) -> str:
    weeks = found.weeks_needed
    pace = f", about {words.count(weeks, 'week')} at this pace" if weeks else ""
    return f"{words.count(found.score.clean_runs_needed, 'more clean run')} needed{pace}"


def state(board: Board, found: Evidence) -> Text:
    link, each, counts = Links(board.scope(found.profile)), dial(found.dial), found.score.counts
    add = f" Add {each.key_to_add}."
    hint = add if counts.no_answer > counts.trials else ""
    match found.score.state:
        case State.SUPPORTED:
            replayed = board.replay(found.profile, found.dial, found.target)
            start = f"Can go down to {words.setting(found.target)}: "
            return [start, *would_have(replayed, link), ". It ", *caught(found, link), "."]
        case State.EARNING:
            return ["Earning its keep: ", *caught(found, link), "."]
        case State.UNANSWERED:
            return [f"Held: too many of the latest runs gave no answer.{add}"]
        case State.COLLECTING:
            return [f"{needed(found)}. It ", *caught(found, link), f".{hint}"]
    if isinstance(each, EffortDial) and each.role not in REVIEWERS.values():
        return [f"The records can't answer this. If the role reviews in a loop, add {each.key_to_add}."]
    if counts.no_answer or each.needs_shadow:
        return [f"The records can't answer this.{add}"]
    return [f"No evidence yet: no run that counts here went above {words.setting(found.target)}."]


def left_out(board: Board, found: Evidence) -> Text:
    """Empty where every run that paid is a trial."""
    link, subject = Links(board.scope(found.profile)), (found.dial, found.target)
    elsewhere = {name: runs for name, runs in found.carried.items() if name.result is Result.NO_ANSWER}
    unanswered = found.score.counts.no_answer - sum(elsewhere.values()) - found.overdue_plans
    overdue = reverse("plans") + "#awaited"
    kinds: list[tuple[int, Link | str, str]] = [
        (unanswered, link(unanswered, TrialMeasure(*subject, Result.NO_ANSWER)), "with no answer"),
        (total := sum(elsewhere.values()), Links(Scope()).any_of(total, elsewhere), "with no answer in another row"),
        (found.overdue_plans, Link(f"{found.overdue_plans:,}", overdue), "planned and never reported"),
        (found.on_floor, link(found.on_floor, OnFloorMeasure(*subject)), "on a floor"),
        (total := sum(found.too_low.values()), link.any_of(total, found.too_low), "clean at a lower setting"),
        (found.no_zone, Link(f"{found.no_zone:,}", reverse("runs") + "?zone=unknown"), "with no zone"),
        (found.in_future, f"{found.in_future:,}", "dated in the future"),
    ]
    parts: list[Text] = [[number, f" {why}"] for runs, number, why in kinds if runs]
    return ["Left out: ", *listed(parts), "."] if parts else []
