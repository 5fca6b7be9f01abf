"""How names and numbers are written."""

from datetime import date

from dialboard.rules.rates import Rate
from dialboard.rules.table import Exemption
from postmortems.parsing.vocabulary import FRONTEND, PLAN, POST_PR, QA_PASS, Stage

REVIEWS: dict[str, str] = {
    PLAN: "Plan review",
    POST_PR: "Post-PR review",
    QA_PASS: "QA pass",
    FRONTEND: "Frontend verifier",
}
WHERE: dict[str, str] = {PLAN: "in plan review", POST_PR: "after the PR"}
STAGES: dict[str, str] = {Stage.PASS1: "first pass", Stage.LATER: "later passes"}
ACCEPTANCE = {
    "merged_as_is": "Merged as-is",
    "merged_after_rework": "Merged after rework",
    "merged": "Merged, rework unknown",
    "rejected": "Rejected",
    "awaiting_review": "Awaiting review",
    "unknown": "Not stated",
}
_DIALS = {
    "zone": "Zone",
    "plan_lanes": "Plan lanes",
    "post_pr_lanes": "Post-PR lanes",
    "plan_passes": "Plan passes",
    "post_pr_passes": "Post-PR passes",
}


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def lane(name: str) -> str:
    return sentence(name)


def dial(name: str) -> str:
    if name.startswith("effort."):
        role = [word.upper() if word == "qa" else word for word in name.removeprefix("effort.").split("_")]
        return sentence(" ".join([*role, "effort"]))
    return _DIALS.get(name) or REVIEWS.get(name, name)


def lower(text: str) -> str:
    """For the middle of a sentence. An initialism keeps its capitals."""
    return text if text[:2].isupper() else text[:1].lower() + text[1:]


def cell(profile: str, name: str) -> str:
    return f"{lower(dial(name))} in {profile}"


def review(name: str, stage: str | None = None, its_lane: str | None = None) -> str:
    return ", ".join(filter(None, [REVIEWS[name], its_lane and lane(its_lane), stage and STAGES[stage]]))


def count(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def tokens(number: float) -> str:
    """Three figures at most: 843, 4.3k, 43k, 1.25M."""
    rounded = float(f"{number:.3g}")
    for size, unit in ((1e9, "B"), (1e6, "M")):
        if rounded >= size:
            return f"{rounded / size:,g}{unit}"
    if rounded >= 1e3:
        return f"{round(number / 1e3, 0 if number >= 1e4 else 1):g}k"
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
    """Never rounds something to 0% or 100%."""
    if 0 < share <= 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def interval(rate: Rate) -> str:
    return f"{percent(rate.low)} to {percent(rate.high)}"


def span(low: int, high: int) -> str:
    return f"{low:,}" if low == high else f"{low:,} to {high:,}"


def findings(low: int, high: int) -> str:
    return f"{span(low, high)} finding{'' if low == high == 1 else 's'}"


def decimal(number: float) -> str:
    return "<0.01" if 0 < number < 0.005 else f"{number:.2f}"


def setting(value: object) -> str:
    return "unset" if value is None else str(value).replace("_", " ")


def day(when: date) -> str:
    return f"{when.day} {when:%B %Y}"


def exception(each: Exemption, until: date) -> str:
    return (
        f"Unsupported: by exception, {each.subject} runs {lower(dial(each.dial))} at {setting(each.value)} "
        f"until {day(until)}. Reason: {each.reason}"
    )
