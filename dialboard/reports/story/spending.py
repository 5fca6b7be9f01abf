"""What the bill went on, and how it went from week to week."""

from dataclasses import dataclass

from dialboard.display import words
from dialboard.display.charts import Chart
from dialboard.display.weekly_charts import GAP, WeeklyLine, WeeklyPoint, weekly_chart
from dialboard.rules.bills import Bill, BillItem
from dialboard.rules.measures import ALL_RUNS
from dialboard.rules.meters import ReviewKind
from dialboard.rules.pricing import Charges
from dialboard.rules.weeks import Week
from dialboard.tallies.links import Links
from dialboard.tallies.scope import Scope

from .units import StoryUnit

MOST_PARTS = 4
MOST_WEEKS_DRAWN = 53
WEEKS_WRITTEN = 6
CHART_HEIGHT = 300


@dataclass(frozen=True)
class BillPart:
    """What one loop or verifier cost, and its share of the bill in whole percent."""

    name: str
    cost: str
    percent: int


def largest_parts(bill: Bill) -> list[BillPart]:
    """Return the loops and verifiers that cost most. The last part takes all the rest."""
    unit = StoryUnit.of(bill)
    by_name: dict[str, float] = {}
    for item in bill.items:
        if amount := unit.amount(item.charges):
            by_name[_review_name(item)] = by_name.get(_review_name(item), 0) + amount
    parts = sorted(by_name.items(), key=lambda part: -part[1])
    if len(parts) > MOST_PARTS:
        rest = parts[MOST_PARTS - 1 :]
        parts = [*parts[: MOST_PARTS - 1], (f"{len(rest):,} more", sum(amount for _, amount in rest))]
    whole = sum(by_name.values())
    return [BillPart(name, unit.number(amount), round(100 * amount / whole)) for name, amount in parts]


def _review_name(item: BillItem) -> str:
    if item.kind is ReviewKind.OTHER:
        return "In no loop"
    return words.verifier(item.review) if item.is_verifier else words.loop(item.review)


@dataclass(frozen=True)
class SpendingByWeek:
    """The weeks of a bill and some before them, oldest first. A week whose cost is unknown has None."""

    bill: Bill
    weeks: dict[Week, Charges | None]

    @property
    def sentence(self) -> str:
        """The latest weeks in words, for the forms that have no chart."""
        unit = StoryUnit.of(self.bill)
        said = []
        for week, charges in list(self.weeks.items())[-WEEKS_WRITTEN:]:
            cost = unit.hedged(charges) if charges else "unknown"
            said.append(f"{week.short_name} {cost}")
        so_far = " so far" if self.bill.so_far else ""
        return f"By week: {', '.join(said)}{so_far}."

    def chart(self, scope: Scope) -> Chart:
        unit = StoryUnit.of(self.bill)
        links = Links.by_week(scope, self.weeks)
        points = []
        for week, charges in self.weeks.items():
            if charges:
                points.append(WeeklyPoint(unit.amount(charges), unit.hedged(charges) or "", links[week].url(ALL_RUNS)))
            else:
                points.append(GAP)
        title = f"Review cost a week, in {unit.currency or 'tokens'}"
        labels = [str(week) for week in self.weeks]
        line = WeeklyLine("Review cost", 0, points)
        in_period = sum(week >= self.bill.first for week in self.weeks)
        return weekly_chart(
            "spending",
            title,
            labels,
            [line],
            self.bill.so_far,
            legend=False,
            shaded=in_period,
            height=CHART_HEIGHT,
            tickformat=",~r" if unit.is_money else "~s",
        )


def weekly_spending(bill: Bill) -> SpendingByWeek | None:
    """Return the spending since the first week that has any, or None unless that makes a line."""
    unit = StoryUnit.of(bill)
    known = {}
    for week, charges in bill.with_weeks_before.weeks.items():
        if unit.amount(charges) is not None and week > bill.last + -MOST_WEEKS_DRAWN:
            known[week] = charges
    if not known or min(known) == bill.last:
        return None
    last = min(bill.last, max(Week.of(bill.today), *known))
    return SpendingByWeek(bill, {week: known.get(week) for week in min(known).through(last)})
