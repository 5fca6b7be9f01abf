"""From a figure to the runs behind it, and back to words."""

from collections.abc import Iterable
from urllib.parse import quote, urlencode

from django.urls import reverse

from dialboard.display import words
from dialboard.display.blocks import Link, Text, TextCell, absent, cell
from dialboard.rules.measures import Measure, Topic, measure
from dialboard.rules.rates import Rate

from .scope import Scope


class Links:
    def __init__(self, scope: Scope) -> None:
        self.start = f"{reverse('runs')}?{urlencode(scope.query)}"

    def url(self, topic: Topic, *parts: object) -> str:
        return self._url("behind", measure(topic, *parts))

    def without(self, runs: int, topic: Topic, *parts: object) -> Link:
        """The runs that are not behind a figure."""
        return Link(f"{runs:,}", self._url("without", measure(topic, *parts)))

    def any_of(self, value: str | int, measures: Iterable[Measure]) -> Link:
        return Link(f"{value:,}" if isinstance(value, int) else value, self._url("behind", ",".join(measures)))

    def _url(self, relation: str, name: Measure) -> str:
        return f"{self.start}&{relation}={quote(name, safe='/,')}"

    def __call__(self, value: str | int, topic: Topic, *parts: object) -> Link:
        return Link(f"{value:,}" if isinstance(value, int) else value, self.url(topic, *parts))

    def share(self, rate: Rate, topic: Topic, *subject: object, hits: str = "findings", n: str = "passes") -> Text:
        """So many of so many runs."""
        return [self(rate.hits, topic, *subject, hits), " of ", self(words.count(rate.n, "run"), topic, *subject, n)]

    def rate(
        self, rate: Rate | None, topic: Topic, *subject: object, hits: str = "findings", n: str = "passes"
    ) -> TextCell:
        if rate is None:
            return absent("no answers")
        note = [f"{words.percent(rate.value)}, likely {words.interval(rate)}"]
        return cell(*self.share(rate, topic, *subject, hits=hits, n=n), note=note)


_PARTS = {
    **words.REVIEWS,
    **words.STAGES,
    "passes": "answered",
    "findings": "with findings",
    "paid_findings": "with findings and tokens",
    "compared": "beside another lane",
    "low": "certain",
    "high": "possible",
    "spent": "with cost and findings known",
    "hit": "caught something",
}
_TOPICS = {
    Topic.FOUND: "With findings",
    Topic.ONLY: "Only one lane",
    Topic.LATER: "Later passes",
    Topic.CAP: "At the cap",
    Topic.ASIDE: "Not yield",
    Topic.SPENT: "Spending",
    Topic.TOKENS: "Tokens",
    Topic.SECONDS: "Time",
    Topic.JUDGMENT: "Judgment",
    Topic.ACCEPTANCE: "Acceptance",
    Topic.GAP: "Coverage",
    Topic.KEY: "Missing key",
    Topic.RUNS: "Runs",
    Topic.TRIAL: "Evidence",
    Topic.SAVING: "Replay",
    Topic.CARRIED: "Planned for another row",
    Topic.SHADOW: "In shadow",
    Topic.AUDIT: "Audits",
    Topic.RAISED: "Deviations",
    Topic.PAYOFF: "Pay-off",
    Topic.CONDUCT: "Against the plan",
}


def describe(names: str) -> str:
    """Of several measures, what they have in common."""
    columns = zip(*(name.split("/") for name in names.split(",") if name), strict=False)
    topic, *parts = [column[0] for column in columns if len(set(column)) == 1] or [Topic.RUNS]
    named = [_PARTS.get(part) or (part if topic == Topic.KEY else part.replace("_", " ")) for part in parts if part]
    return " · ".join(filter(None, [_TOPICS.get(Topic(topic)), *named]))
