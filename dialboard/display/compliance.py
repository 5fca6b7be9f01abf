"""How a run compared with its plan, in words."""

from dialboard.rules.compliance import Compliance, ComplianceStatus
from dialboard.rules.dials import ZONE, LaneDial, in_order
from dialboard.rules.moves import Gain, Move
from dialboard.rules.names import in_sentence

from . import dial_words, words
from .blocks import Text, TextCell, absent, cell, listed, plain

STATUSES: dict[str, str] = {
    ComplianceStatus.BREACH: "Floor breach",
    ComplianceStatus.BELOW: "Below plan",
    ComplianceStatus.UNEXPLAINED: "Deviated without a reason",
    ComplianceStatus.DEVIATED: "Deviated",
    ComplianceStatus.FOLLOWED: "Followed",
    ComplianceStatus.UNJUDGED: "Not judged",
}
COLUMNS = ["Change", "Reason", "Extra cost", "Paid off"]


def breach(compliance: Compliance) -> str:
    """Say how a run breached a floor, in words that follow the run's name."""
    lacked: list[Text] = []
    for dial in in_order(set(compliance.breaches) - {ZONE}):
        if isinstance(dial, LaneDial):
            lacked.append([in_sentence(dial.label)])
        else:
            lacked.append([f"{dial.word(dial.floor)} {in_sentence(dial.label)}"])
    faults = []
    if ZONE in compliance.breaches:
        faults.append("ran outside zones 0 and 1")
    if lacked:
        faults.append(f"lacked {plain(listed(lacked))}")
    sentence = f"touched {' and '.join(compliance.floors)}, but {' and '.join(faults)}"
    if compliance.outage:
        return f"{sentence}, because {compliance.outage}"
    return sentence


def rows(compliance: Compliance) -> list[list[TextCell]]:
    """Return a row under COLUMNS for a breach, and one for each other move."""
    written = []
    if compliance.breaches:
        change = cell(words.sentence(breach(compliance)))
        written.append([change, _reason_for_breach(compliance), *_no_gain()])
    for move in compliance.moves:
        if move.up or move.dial not in compliance.breaches:
            written.append(_row(move, compliance.over_budget))
    return written


def _reason_for_breach(compliance: Compliance) -> TextCell:
    for move in compliance.moves:
        if move.dial in compliance.breaches and move.reason:
            return cell(move.reason)
    return cell("Outage") if compliance.outage else absent("none given")


def _no_gain() -> list[TextCell]:
    return [absent("none"), absent("does not apply")]


def _row(move: Move, over_budget: bool) -> list[TextCell]:
    marks = "granted" if move.granted else "not asked for"
    if move.up and over_budget:
        marks += ", over budget"
    change = cell(dial_words.moved(move.dial, move.old, move.new), note=[marks])
    reason = cell(move.reason) if move.reason else absent("none given")
    if not move.gain:
        return [change, reason, *_no_gain()]
    unscored = ["a person asked for it, so it is not scored"] if move.by == "human" else []
    return [change, reason, _cost(move.gain), cell(_payoff(move.gain), note=unscored)]


def _cost(gain: Gain) -> TextCell:
    if gain.tokens is None:
        return absent("unknown")
    tokens = f"{words.tokens(gain.tokens)} tokens"
    if gain.tokens_rough:
        return cell(f"about {tokens}")
    return cell(tokens if gain.tokens_whole else f"at least {tokens}")


def _payoff(gain: Gain) -> str:
    if gain.low:
        return f"Yes: {words.findings(gain.low, gain.high)}"
    if gain.high:
        return f"Not for certain: {words.findings(0, gain.high)}"
    return "No: it found nothing more" if gain.answered else "No answer"
