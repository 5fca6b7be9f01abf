"""A cut of bots in words: what to do about it, its verdict, and the figures under that."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from dialboard.rules.savings.bot_outcome import MOST_REVIEWS_COUNTED, BotOutcome
from dialboard.rules.savings.comparison import RiseKind
from dialboard.rules.savings.outcome import LEAST_RUNS, CutVerdict, EscapeCounts

from . import ledger_words, words
from .blocks import Link, Text, TextCell, absent, cell
from .ledger_facts import LedgerFact

_HEADLINES = {
    CutVerdict.NOT_FOLLOWED: "The bot still reviews.",
    CutVerdict.ESCAPES: "More defects escaped.",
}


def named(lanes: Iterable[str]) -> str:
    return ledger_words.joined([words.lane(lane) for lane in sorted(lanes)])


def steps(lanes: Iterable[str]) -> list[str]:
    """Return what the lead must do to turn these bots off."""
    bots = named(lanes)
    return [
        f"Uninstall or disable {bots} in every repository, in GitHub's settings or its own.",
        "Cancel the subscription with its vendor. Uninstalling an app may not stop its bill.",
        "Give its flat price a last day in Dialboard's settings, so that the saving counts.",
    ]


def headline(outcome: BotOutcome, now: datetime) -> str:
    return _HEADLINES.get(outcome.verdict) or ledger_words.headline(outcome.verdict, outcome.entry, now)


def short_verdict(outcome: BotOutcome, now: datetime) -> str:
    return f"{headline(outcome, now)} {reason(outcome)}"


def reason(outcome: BotOutcome) -> str:
    """Give the one sentence that the verdict rests on."""
    match outcome.verdict:
        case CutVerdict.COUNTING:
            return "The runs are being counted again."
        case CutVerdict.NOT_FOLLOWED:
            return " ".join(_still_reviewing(outcome))
        case CutVerdict.NO_RUNS:
            return "No pull request has come in since."
        case CutVerdict.ESCAPES:
            return f"{_risk(outcome)}, against {_before(outcome.escapes)}."
        case CutVerdict.MOVED:
            return " ".join(_rises(outcome))
        case CutVerdict.UNKNOWN:
            return f"{named(outcome.subscriptions.unpriced)} had no price, so the saving is unknown. {_risk(outcome)}."
        case CutVerdict.STILL_PAID:
            return f"The flat price of {named(outcome.subscriptions.still_paid)} has no last day. {_risk(outcome)}."
        case CutVerdict.THIN if outcome.has_few_runs:
            return f"It takes {LEAST_RUNS} pull requests since, and some before, to compare. {_risk(outcome)}."
        case CutVerdict.THIN:
            return f"The days that you paid for have not run out yet. {_risk(outcome)}."
        case _:
            return f"It has saved {_saved(outcome)}. {_risk(outcome)}."


def _saved(outcome: BotOutcome) -> str:
    is_partial = bool(outcome.subscriptions.unpriced)
    return words.at_least(is_partial) + words.money(outcome.money_saved or 0, outcome.currency)


def _risk(outcome: BotOutcome) -> str:
    escapes = words.count(outcome.escapes.since, "escape") if outcome.escapes.since else "no escape"
    reverts = words.count(outcome.reverts.since, "revert") if outcome.reverts.since else "no revert"
    return f"{words.count(outcome.runs_since, 'pull request')} since had {reverts} and {escapes}"


def _before(counts: EscapeCounts) -> str:
    return f"{counts.before or 'none'} in the {words.count(counts.runs_before, 'pull request')} before"


def _rises(outcome: BotOutcome) -> Iterator[str]:
    if RiseKind.LANE in outcome.rises:
        yield f"The other bots cost {words.money(outcome.subscriptions.others_rose_by, outcome.currency)} more a month."
    if RiseKind.REWORK in outcome.rises:
        since = f"{outcome.reverts.since:,} of {words.count(outcome.runs_since, 'pull request')}"
        yield f"{since} since were reverted, against {_before(outcome.reverts)}."


def _still_reviewing(outcome: BotOutcome) -> Iterator[str]:
    for lane, runs in outcome.still_reviewing.items():
        reviewed = words.at_least(runs >= MOST_REVIEWS_COUNTED) + words.count(runs, "pull request")
        yield f"{words.lane(lane)} has answered on {reviewed} since, so its app is still installed."


def warnings(outcome: BotOutcome) -> list[str]:
    """Return what the lead must know, and the verdict doesn't say."""
    if outcome.verdict is CutVerdict.NOT_FOLLOWED:
        return []
    return list(_still_reviewing(outcome))


def facts(outcome: BotOutcome, escapes_url: str) -> list[LedgerFact]:
    if outcome.is_counting:
        return []
    no_control = "A bot is off for everyone, so it can have no audits. This compares before with after."
    return [
        LedgerFact("Promised", _promised(outcome)),
        LedgerFact("Delivered", _delivered(outcome)),
        LedgerFact("Audits", cell("None, so no control", note=[no_control])),
        LedgerFact("Reverts", _since_and_before(outcome.reverts, "")),
        LedgerFact("Escapes", _since_and_before(outcome.escapes, escapes_url)),
    ]


def _promised(outcome: BotOutcome) -> TextCell:
    promise = outcome.promise
    missed = words.findings(promise.missed_low, promise.missed_high) if promise.missed_high else "nothing"
    note = [f"A replay of {words.count(promise.runs, 'pull request')} missed {missed}."]
    if not promise.flat:
        return absent("unknown, since it had no price", note=note)
    monthly = words.money(sum(flat.monthly for flat in promise.flat), promise.currency)
    is_partial = len(promise.flat) < len(outcome.entry.bots)
    return cell(words.sentence(f"{words.at_least(is_partial)}{monthly} a month"), note=note)


def _delivered(outcome: BotOutcome) -> TextCell:
    if outcome.money_saved is None:
        return absent("unknown", note=["Give its flat price in the settings, with a last day."])
    if outcome.money_saved <= 0:
        return cell("Nothing yet", note=["A flat price is saved from the day after its last."])
    return cell(words.sentence(_saved(outcome)), note=["What its flat price would have cost since."])


def _since_and_before(counts: EscapeCounts, url: str) -> TextCell:
    if not counts.runs_since and not counts.since:
        return absent("no pull requests yet")
    number: str | Link = f"{counts.since:,}" if counts.since else "None recorded"
    if counts.since and url:
        number = Link(f"{counts.since:,}", url)
    text: Text = [number, f" in {words.count(counts.runs_since, 'pull request')} since"]
    if not counts.runs_before:
        return cell(*text)
    return cell(*text, note=[f"{words.sentence(_before(counts))}."])
