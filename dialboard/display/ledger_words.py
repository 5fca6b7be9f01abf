"""The verdict on a cut, in plain words."""

from datetime import datetime

from dialboard.rules.names import in_sentence
from dialboard.rules.savings.comparison import Rise, RiseKind
from dialboard.rules.savings.entries import LedgerEntry
from dialboard.rules.savings.following import AuditResults
from dialboard.rules.savings.outcome import LEAST_RUNS, CutOutcome, CutVerdict
from dialboard.rules.savings.samples import BilledReviewer, LedgerUnit

from . import cut_words, words
from .blocks import listed, plain

_HEADLINES = {
    CutVerdict.COUNTING: "Not known yet.",
    CutVerdict.NO_RUNS: "Too early to tell.",
    CutVerdict.ALARM: "Its audits sound an alarm.",
    CutVerdict.NOT_FOLLOWED: "The runs don't follow it.",
    CutVerdict.UNKNOWN: "The records can't tell.",
    CutVerdict.STILL_PAID: "You still pay for it.",
    CutVerdict.THIN: "Too early to tell.",
    CutVerdict.MOVED: "The cost only moved.",
    CutVerdict.NO_SAVING: "It didn't work.",
    CutVerdict.ESCAPES: "It saved, but more defects escaped.",
    CutVerdict.LESS: "It saved less than half of its promise.",
    CutVerdict.WORKED: "It worked.",
}
RISE_PLACES = {
    RiseKind.PASSES: "more passes",
    RiseKind.LANE: "another reviewer",
    RiseKind.TIME: "time",
    RiseKind.REWORK: "rework",
}


def joined(phrases: list[str], last: str = " and ") -> str:
    return plain(listed([[phrase] for phrase in phrases], last))


def in_short(entry: LedgerEntry) -> str:
    """Say what kind of cut it is, and name it: "a dial-down: skip the QA pass in zone-2"."""
    if entry.cancellation:
        return f"to {in_sentence(cut_words.action(entry.cuts[0]))}"
    kind = "an unsupported trial" if entry.trial else "a dial-down"
    if len(entry.cuts) > 1:
        return f"{kind} of {len(entry.cuts)} cuts"
    return f"{kind}: {in_sentence(cut_words.label(entry.cuts[0]))}"


def amount(value: float, unit: LedgerUnit, currency: str) -> str:
    """Write money or tokens, with no sign."""
    if unit is LedgerUnit.MONEY:
        return words.money(abs(value), currency)
    return f"{words.tokens(abs(value))} tokens"


def spender(paid: BilledReviewer) -> str:
    if paid.lane:
        return f"{words.lane(paid.lane)} {words.in_loop(paid.review)}"
    return words.review(paid.review)


def headline(verdict: CutVerdict, entry: LedgerEntry, now: datetime) -> str:
    """Answer "Did it work?" in a few words."""
    holds = entry.holds_at(now)
    if verdict is CutVerdict.WORKED and entry.trial and holds:
        return "It is working so far."
    if verdict in (CutVerdict.NO_RUNS, CutVerdict.THIN) and not holds:
        return "It ended too soon to tell."
    return _HEADLINES[verdict]


def short_verdict(outcome: CutOutcome, now: datetime) -> str:
    return f"{headline(outcome.verdict, outcome.entry, now)} {reason(outcome)}"


def reason(outcome: CutOutcome) -> str:
    """Give the one sentence that the verdict rests on."""
    match outcome.verdict:
        case CutVerdict.COUNTING:
            return "The runs are being counted again."
        case CutVerdict.NO_RUNS:
            return "No run has had it."
        case CutVerdict.ALARM:
            caught = audits_caught(outcome.audits) if outcome.audits.runs else "Its audits have not reported"
            return f"{caught}, and the alarm needs your answer."
        case CutVerdict.NOT_FOLLOWED:
            most = max(outcome.unfollowed, key=lambda found: found.paid)
            return f"{most.paid:,} of {words.count(most.runs, 'run')} since still had the old setting."
        case CutVerdict.UNKNOWN:
            return _why_unknown(outcome)
        case CutVerdict.THIN:
            return _why_thin(outcome)
        case CutVerdict.MOVED:
            places = list(dict.fromkeys(RISE_PLACES[rise.kind] for rise in outcome.rises))
            return f"It went to {joined(places)}. Review {_costs(outcome)}{_against_promise(outcome)}."
        case _:
            return f"Review {_costs(outcome)}{_against_promise(outcome)}. {_risk(outcome)}."


def _why_unknown(outcome: CutOutcome) -> str:
    if not outcome.comparison.runs:
        return "There are no runs before it, and too few audits, to compare with."
    return "They don't say what the review that it cut has cost."


def _why_thin(outcome: CutOutcome) -> str:
    runs = outcome.comparison.runs
    if runs < LEAST_RUNS:
        why = f"The comparison is thin, with {runs} of the {LEAST_RUNS} runs that it needs"
    elif outcome.has_few_runs:
        why = "The comparison is thin, with too few runs before it"
    else:
        why = "The comparison is thin, since runs vary too much"
    return f"{why}. So far review {_costs(outcome)}."


def _costs(outcome: CutOutcome) -> str:
    saving = outcome.saving.value if outcome.saving else 0
    if not round(saving, 6):
        return "costs the same"
    direction = "less" if saving > 0 else "more"
    return f"costs {amount(saving, outcome.unit, outcome.currency)} {direction} a run"


def _against_promise(outcome: CutOutcome) -> str:
    if outcome.promised is None:
        return ""
    promised = amount(outcome.promised, outcome.unit, outcome.currency)
    return f", against {bound(outcome)}{promised} promised"


def bound(outcome: CutOutcome) -> str:
    """Return what goes before a promise that is only a limit."""
    if outcome.promise.at_most:
        return "up to "
    return words.at_least(outcome.promise.lower_bound)


def _risk(outcome: CutOutcome) -> str:
    audits = audits_caught(outcome.audits) if outcome.audits.runs else "It has no control"
    if outcome.escapes.since:
        return f"{audits}, and {words.count(outcome.escapes.since, 'defect')} escaped"
    return audits


def audits_caught(audits: AuditResults) -> str:
    """Say what the audits caught. One that gave no answer never passes for one that caught nothing."""
    every_audit = words.count(audits.runs, "audit")
    clean = audits.runs - audits.unanswered
    if audits.caught:
        return f"{audits.caught:,} of {every_audit} caught something"
    if not clean:
        return f"{every_audit} gave no answer"
    if audits.unanswered:
        return f"{words.count(clean, 'audit')} caught nothing ({audits.unanswered:,} more gave no answer)"
    return f"{every_audit} caught nothing"


def rise(found: Rise, unit: LedgerUnit, currency: str) -> str:
    """Say what went up, and from what to what."""
    if found.kind is RiseKind.TIME:
        return f"A run takes {words.duration(found.new)}, up from {words.duration(found.old)}."
    if found.spender is None:
        return f"{words.percent(found.new)} of pull requests need rework, up from {words.percent(found.old)}."
    if found.kind is RiseKind.PASSES:
        return f"{words.loop(found.spender.review)} takes {found.new:.1f} passes a run, up from {found.old:.1f}."
    new = amount(found.new, unit, currency)
    return f"{spender(found.spender)} costs {new} a run, up from {amount(found.old, unit, currency)}."
