"""The figures under a cut's verdict: promised against delivered, the audits, escapes, and where the cost went."""

from collections.abc import Iterator
from typing import NamedTuple

from dialboard.rules.savings.comparison import LEAST_AUDITS, RiseKind
from dialboard.rules.savings.outcome import ERRORS_FOR_A_SAVING, CutOutcome, CutVerdict
from dialboard.rules.savings.samples import LedgerUnit

from . import cut_words, ledger_words, words
from .blocks import Link, Text, TextCell, absent, cell, listed
from .ledger_words import RISE_PLACES, amount, joined


class LedgerFact(NamedTuple):
    label: str
    value: TextCell


def facts(outcome: CutOutcome, caught_in: list[Link], escapes_url: str) -> list[LedgerFact]:
    """`caught_in` are the latest audits that caught something."""
    if outcome.is_counting:
        return []
    return [
        LedgerFact("Promised", _promised(outcome)),
        LedgerFact("Delivered", _delivered(outcome)),
        LedgerFact("Audits", _audits(outcome, caught_in)),
        LedgerFact("Escapes", _escapes(outcome, escapes_url)),
        LedgerFact("Did the cost move elsewhere?", _moved(outcome)),
    ]


def _promised(outcome: CutOutcome) -> TextCell:
    promise = outcome.promise
    if not promise.runs:
        return absent("unknown", note=["There were no runs to replay."])
    unit = _unit_of_promise(outcome)
    a_run = outcome.promised_a_run(unit)
    in_all = promise.money if unit is LedgerUnit.MONEY else promise.tokens
    replay = f"A replay of {words.count(promise.runs, 'run')}"
    missed = words.findings(promise.missed_low, promise.missed_high) if promise.missed_high else "nothing"
    if a_run is None or in_all is None:
        return absent("unknown", note=[f"{replay} gave no cost, and missed {missed}."])
    bound = ledger_words.bound(outcome)
    note = f"{replay} saved {bound}{amount(in_all, unit, promise.currency)}, and missed {missed}."
    if outcome.entry.promise is None:
        note += " It was worked out afterwards, from the weeks before the cut."
    return cell(words.sentence(f"{bound}{amount(a_run, unit, promise.currency)} a run"), note=[note])


def _unit_of_promise(outcome: CutOutcome) -> LedgerUnit:
    """Return the unit of the delivered saving if the promise has that too, or else money if it has any."""
    if outcome.saving and outcome.promised_a_run(outcome.unit) is not None:
        return outcome.unit
    return LedgerUnit.MONEY if outcome.promise.money else LedgerUnit.TOKENS


def _delivered(outcome: CutOutcome) -> TextCell:
    saving = outcome.saving
    compared = outcome.comparison
    if saving is None:
        return absent("unknown", note=[f"{words.count(compared.runs_since, 'run')} since."])
    unit = outcome.unit
    a_run = amount(saving.value, unit, outcome.currency)
    in_all = outcome.saved_in_all(unit) or 0
    margin = amount(ERRORS_FOR_A_SAVING * saving.error, unit, outcome.currency)
    note = f"{amount(in_all, unit, outcome.currency)} {_saved_or_lost(in_all)} over {words.count(compared.runs, 'run')}"
    text = f"{a_run} a run" if saving.value >= 0 else f"{a_run} more a run"
    if saving.error:
        text += f", give or take {margin}"
    return cell(text, note=[f"{note}, against {_control(outcome)}."])


def _saved_or_lost(saving: float) -> str:
    return "saved" if saving >= 0 else "lost"


def _control(outcome: CutOutcome) -> str:
    compared = outcome.comparison
    parts = []
    if compared.audits_as_control:
        parts.append(words.count(compared.audits_as_control, "audit"))
    if compared.runs_before:
        parts.append(f"{words.count(compared.runs_before, 'run')} before")
    return joined(parts)


def _audits(outcome: CutOutcome, caught_in: list[Link]) -> TextCell:
    audits = outcome.audits
    if not audits.runs and outcome.verdict is CutVerdict.NO_RUNS:
        return absent("None yet, so no control")
    if not audits.runs:
        note = "This compares before with after, and other changes may explain a difference."
        return cell("None, so no control", note=[note])
    notes: list[str | Link] = []
    if audits.caught:
        found = words.findings(audits.findings.low, audits.findings.high)
        notes += [f"The cut would have missed {found}. See ", *listed([link] for link in caught_in), ". "]
    if audits.caught and audits.unanswered:
        notes.append(f"{audits.unanswered:,} gave no answer. ")
    if outcome.comparison.runs_before:
        notes.append(f"For cost, a row has no control until {LEAST_AUDITS} audits undo this cut alone.")
    return cell(ledger_words.audits_caught(audits), note=notes)


def _escapes(outcome: CutOutcome, url: str) -> TextCell:
    escapes = outcome.escapes
    if not escapes.runs_since and not escapes.since:
        return absent("no runs yet")
    runs = f" in {words.count(escapes.runs_since, 'run')} since"
    text: Text = [Link(f"{escapes.since:,}", url), runs] if escapes.since else ["None recorded", runs]
    if not escapes.runs_before:
        return cell(*text)
    return cell(*text, note=[f"{escapes.before or 'None'} in the {words.count(escapes.runs_before, 'run')} before."])


def _moved(outcome: CutOutcome) -> TextCell:
    if outcome.has_few_runs:
        return absent("too few runs to tell")
    unchecked = outcome.comparison.unchecked(outcome.unit)
    note = []
    if unchecked:
        note.append(f"The records can't show a move to {_places(unchecked)}.")
    if outcome.rises:
        rises = [ledger_words.rise(rise, outcome.unit, outcome.currency) for rise in outcome.rises]
        return cell(" ".join(["Yes.", *rises]), note=note)
    checked = [kind for kind in RiseKind if kind not in unchecked]
    if not checked:
        return absent("unknown", note=note)
    return cell(f"No sign of a move to {_places(checked)}", note=note)


def _places(kinds: list[RiseKind]) -> str:
    return joined([RISE_PLACES[kind] for kind in kinds], last=" or ")


def warnings(outcome: CutOutcome) -> Iterator[str]:
    """Yield what the lead must know before trusting the verdict."""
    for found in outcome.unfollowed:
        state = "is not being followed" if found.is_ignored else "is not always followed"
        runs = f"{found.paid:,} of {words.count(found.runs, 'run')}"
        yield f"“{cut_words.label(found.cut)}” {state}: {runs} since had the old setting, audits and floors apart."
    if outcome.is_blurred and outcome.saving:
        yield "Another cut of the same review began or ended in the weeks compared. The saving may be partly its own."
    if outcome.saving:
        for spender in outcome.comparison.without_cost(outcome.unit):
            yield f"The saving leaves out {ledger_words.spender(spender)}, whose cost is unknown."
    if outcome.prices_changed and outcome.promise.money is not None:
        yield "Your prices have changed since the promise, which keeps the old ones."
    yield from _flat_prices(outcome)


def _flat_prices(outcome: CutOutcome) -> Iterator[str]:
    for flat in outcome.promise.flat:
        monthly = words.money(flat.monthly, outcome.promise.currency)
        sentence = f"{words.lane(flat.lane)} also had a flat price of {monthly} a month."
        if outcome.flat_saved > 0:
            yield f"{sentence} Flat prices have cost {words.money(outcome.flat_saved, outcome.currency)} less since."
        else:
            yield f"{sentence} It is saved only once you cancel it, and give it an end in the settings."
