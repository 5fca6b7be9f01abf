"""A trial's state, and what a team that asks for no plans must change by hand."""

from collections.abc import Callable, Sequence
from datetime import date, datetime

from dialboard.rules.cut_trials import CutTrial, total_days
from dialboard.rules.dials import LaneDial, dial

from . import bot_ledger, cut_words, dial_words, words
from .ledger_words import joined

DayOf = Callable[[datetime], date]


def status(trial: CutTrial, now: datetime, day_of: DayOf) -> str:
    """Say how long it runs or ran. A renewed trial gives its total days."""
    until = words.day(day_of(trial.until))
    if trial.runs_at(now):
        sentence = f"It runs until {until}."
    elif trial.ended_by:
        sentence = f"It was ended early on {until}, by {trial.ended_by}."
    else:
        sentence = f"It ended on {until}."
    renewals = len(trial.stints) - 1
    if not renewals:
        return sentence
    times = "once" if renewals == 1 else f"{renewals} times"
    return f"{sentence} Renewed {times}: {words.count(total_days(trial.stints), 'day')} in all."


def notes(trial: CutTrial, every_trial: Sequence[CutTrial]) -> list[str]:
    """Say which cells an alarm took out, and which cuts have been on trial for longer than this one shows."""
    sentences = []
    for cell in trial.restored:
        sentences.append(f"After an audit alarm, {dial_words.cell(cell.profile, cell.dial)} went back to its setting.")
    for cut in trial.cuts:
        stints = []
        for other in every_trial:
            if any(cut.dial == tried.dial and _share_runs(cut.profile, tried.profile) for tried in other.cuts):
                stints += other.stints
        if total_days(stints) > total_days(trial.stints):
            days = words.count(total_days(stints), "day")
            sentences.append(f"With other trials, “{cut_words.label(cut)}” comes to {days} in all.")
    return sentences


def _share_runs(profile: str, other: str) -> bool:
    return profile == other or not profile or not other


def by_hand(trial: CutTrial, floors: Sequence[str], day_of: DayOf) -> list[str]:
    """Return the steps that carry out the trial where no plan does."""
    if trial.bots:
        until = words.day(day_of(trial.until))
        return [*bot_ledger.steps(trial.bots), f"Turn it back on by {until}, or renew the trial."]
    steps = []
    for cut in trial.cuts:
        step = cut_words.label(cut)
        if dial(cut.dial).floor:
            step += ", except on a floor"
        if isinstance(dial(cut.dial), LaneDial):
            step += " or where no other lane reviews"
        steps.append(f"{step}.")
    if any(dial(cut.dial).floor for cut in trial.cuts):
        named = joined([words.setting(floor) for floor in floors], last=" or ")
        steps.append(f"A change is on a floor if it touches {named}.")
    steps.append(f"Put the old settings back on {words.day(day_of(trial.until))}, or renew the trial.")
    return steps
