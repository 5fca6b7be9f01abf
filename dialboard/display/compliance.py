"""How a run compared with its plan, in words."""

from collections.abc import Iterator, Mapping

from dialboard.rules.compliance import Compliance, ComplianceStatus, Gain, Move
from dialboard.rules.dials import Value, in_order
from dialboard.rules.floors import FLOOR

from . import words
from .blocks import TextCell, absent, cell, listed, plain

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
    """What follows the run's name."""
    lacked = [[f"{FLOOR[name]} {words.lower(words.dial(name))}"] for name in compliance.breaches if name in FLOOR]
    faults = ["ran outside zones 0 and 1"] * (len(lacked) < len(compliance.breaches))
    faults += [f"lacked {plain(listed(lacked))}"] * bool(lacked)
    outage = f", because {compliance.outage}" if compliance.outage else ""
    return f"touched {' and '.join(compliance.floors)}, but {' and '.join(faults)}{outage}"


def settings(dials: Mapping[str, Value]) -> str:
    return ", ".join(
        f"{words.lower(words.dial(each.name))} {words.setting(dials[each.name])}"
        for each in in_order(dials)
        if each.name in dials
    )


def moved(name: str, old: Value | None, new: Value | None) -> str:
    return f"{words.dial(name)}: {words.setting(old)} → {words.setting(new)}"


def rows(compliance: Compliance) -> Iterator[list[TextCell]]:
    """One for a breach, and one for each other move, under COLUMNS."""
    if compliance.breaches:
        said = [move.reason for move in compliance.moves if move.dial in compliance.breaches and move.reason]
        reason = cell(said[0]) if said else cell("Outage") if compliance.outage else absent("none given")
        yield [cell(words.sentence(breach(compliance))), reason, absent("none"), absent("does not apply")]
    for move in compliance.moves:
        if move.up or move.dial not in compliance.breaches:
            yield _row(move, compliance.over_budget)


def _row(move: Move, over_budget: bool) -> list[TextCell]:
    marks = ["granted" if move.granted else "not asked for"] + ["over budget"] * (move.up and over_budget)
    start = [
        cell(moved(move.dial, move.old, move.new), note=[", ".join(marks)]),
        cell(move.reason) if move.reason else absent("none given"),
    ]
    if not move.gain:
        return [*start, absent("none"), absent("does not apply")]
    unscored = ["a person asked for it, so it is not scored"] if move.by == "human" else []
    return [*start, _cost(move.gain), cell(_payoff(move.gain), note=unscored)]


def _cost(gain: Gain) -> TextCell:
    if gain.tokens is None:
        return absent("unknown")
    bound = "about " if gain.tokens_rough else "" if gain.tokens_whole else "at least "
    return cell(f"{bound}{words.tokens(gain.tokens)} tokens")


def _payoff(gain: Gain) -> str:
    if gain.low:
        return f"Yes: {words.findings(gain.low, gain.high)}"
    if gain.high:
        return f"Not for certain: {words.findings(0, gain.high)}"
    return "No: it found nothing more" if gain.answered else "No answer"
