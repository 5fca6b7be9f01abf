"""How names and numbers are written."""

from datetime import date

from dialboard.rules.names import in_sentence, spelled
from dialboard.rules.rates import Rate
from postmortems.parsing.vocabulary import (
    BOTS,
    FRONTEND,
    PLAN,
    POST_PR,
    QA_PASS,
    STARTER_LOOPS,
    STARTER_VERIFIERS,
    Stage,
)

STARTER_NAMES = {
    PLAN: "Plan review",
    POST_PR: "Post-PR review",
    QA_PASS: "QA pass",
    FRONTEND: "Frontend verifier",
}
_STARTER_PLACES = {
    PLAN: "in plan review",
    POST_PR: "after the PR",
    QA_PASS: "in QA",
    FRONTEND: "in the frontend check",
}
STAGES: dict[str, str] = {Stage.PASS1: "first pass", Stage.LATER: "later passes"}
_BRAND_SPELLINGS = {"coderabbit": "CodeRabbit"}
_ACCEPTANCE = {
    "merged_as_is": "Merged as-is",
    "merged_after_rework": "Merged after rework",
    "merged": "Merged, rework unknown",
    "rejected": "Rejected",
    "awaiting_review": "Awaiting review",
    "unknown": "Not stated",
}


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def lane(name: str) -> str:
    return _BRAND_SPELLINGS.get(name) or sentence(name)


def loop(name: str) -> str:
    """Name any loop: `security` is "Security review"."""
    if name in STARTER_LOOPS:
        return STARTER_NAMES[name]
    if name == BOTS:
        return "Bot review"
    return sentence(f"{spelled(name.removesuffix('_review'))} review")


def verifier(name: str) -> str:
    """Name any verifier: `a11y` is "A11y verifier"."""
    if name in STARTER_VERIFIERS:
        return STARTER_NAMES[name]
    return sentence(f"{spelled(name.removesuffix('_verifier'))} verifier")


def in_loop(name: str) -> str:
    """Say where a loop's findings were made: "in security review"."""
    if name in STARTER_LOOPS:
        return _STARTER_PLACES[name]
    return f"in {in_sentence(loop(name))}"


def in_verifier(name: str) -> str:
    """Say where a verifier's findings were made: "in the a11y check"."""
    if name in STARTER_VERIFIERS:
        return _STARTER_PLACES[name]
    return f"in the {spelled(name.removesuffix('_check'))} check"


def review(name: str, stage: str | None = None, its_lane: str | None = None) -> str:
    """Name a loop or a verifier, with any lane and stage. A name alone doesn't tell which of the two it is."""
    if not stage and not its_lane:
        return STARTER_NAMES.get(name) or sentence(spelled(name))
    parts = [loop(name)]
    if its_lane:
        parts.append(lane(its_lane))
    if stage:
        parts.append(STAGES[stage])
    return ", ".join(parts)


def reviewer(name: str, stage: str | None, its_lane: str) -> str:
    """Name a lane in a loop, with any stage. With no lane, it is a verifier."""
    return review(name, stage, its_lane) if its_lane else verifier(name)


def acceptance(outcome: str) -> str:
    return _ACCEPTANCE[outcome]


def at_least(is_lower_bound: bool) -> str:
    """Return what goes before a number that may be a lower bound."""
    return "at least " if is_lower_bound else ""


def count(number: int, one: str, many: str = "") -> str:
    if number == 1:
        return f"1 {one}"
    plural = many or f"{one}s"
    return f"{number:,} {plural}"


def tokens(number: float) -> str:
    """Write tokens with three figures at most: 843, 4.3k, 43k, 1.25M."""
    rounded = float(f"{number:.3g}")
    for size, unit in ((1e9, "B"), (1e6, "M")):
        if rounded >= size:
            return f"{rounded / size:,g}{unit}"
    if rounded >= 1e3:
        decimals = 0 if number >= 1e4 else 1
        return f"{round(number / 1e3, decimals):g}k"
    return f"{number:.0f}"


def duration(seconds: float) -> str:
    if 0 < seconds <= 0.5:
        return "under 1 s"
    if seconds < 59.5:
        return f"{seconds:.0f} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours:,} h {minutes} min" if hours else f"{minutes} min"


def money(amount: float, currency: str) -> str:
    sign = f"{currency} " if currency.isalpha() else currency
    return f"under {sign}0.01" if 0 < amount < 0.005 else f"{sign}{amount:,.2f}"


def percent(share: float) -> str:
    """Write a share as a percentage, never rounding something to 0% or 100%."""
    if 0 < share <= 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def interval(rate: Rate) -> str:
    return f"{percent(rate.low)} to {percent(rate.high)}"


def likely(rate: Rate) -> str:
    return f"{percent(rate.value)}, likely {interval(rate)}"


def span(low: int, high: int) -> str:
    return f"{low:,}" if low == high else f"{low:,} to {high:,}"


def findings(low: int, high: int) -> str:
    if low == high:
        return count(low, "finding")
    return f"{span(low, high)} findings"


def decimal(number: float) -> str:
    return "<0.01" if 0 < number < 0.005 else f"{number:.2f}"


def setting(value: object) -> str:
    return "unset" if value is None else str(value).replace("_", " ")


def day(when: date) -> str:
    return f"{when.day} {when:%B %Y}"
