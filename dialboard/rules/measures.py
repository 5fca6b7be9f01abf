"""The names of per-run counts, and their sums."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from itertools import takewhile
from typing import TypeAlias

Measure: TypeAlias = str
"""A topic, a subject and a figure, such as `lane/plan/pass1/codex/findings`."""


class Topic(StrEnum):
    RUNS = "runs"
    FOUND = "found"
    LANE = "lane"
    ONLY = "only"
    LATER = "later"
    CAP = "cap"
    VERIFIER = "verifier"
    ASIDE = "aside"
    SPENT = "spent"
    TOKENS = "tokens"
    SECONDS = "seconds"
    PAYER = "payer"
    MODEL = "model"
    JUDGMENT = "judgment"
    ACCEPTANCE = "acceptance"
    GAP = "gap"
    KEY = "key"
    TRIAL = "trial"
    SAVING = "saving"
    CARRIED = "carried"
    AUDIT = "audit"
    RAISED = "raised"
    PAYOFF = "payoff"
    CONDUCT = "conduct"
    REVIEWER = "reviewer"
    SHADOW = "shadow"


REPORT_TOPICS = [*takewhile(lambda topic: topic is not Topic.TRIAL, Topic), Topic.CONDUCT]


def measure(topic: Topic, *parts: object) -> Measure:
    return "/".join([topic, *("" if part is None else str(part) for part in parts)])


ALL_RUNS = measure(Topic.RUNS, "all")
EXCLUDED_RUNS = measure(Topic.RUNS, "excluded")


@dataclass(frozen=True)
class Sum:
    """`runs` is how many runs added anything to `total`."""

    total: int = 0
    runs: int = 0


@dataclass(frozen=True)
class Totals:
    sums: Mapping[Measure, Sum]

    def get(self, topic: Topic, *parts: object) -> Sum:
        return self.sums.get(measure(topic, *parts), Sum())

    def subjects(self, topic: Topic, *start: object) -> list[tuple[str, ...]]:
        """What stands between this beginning and the figure, in the measures that have a sum."""
        prefix = measure(topic, *start, "")
        return sorted({tuple(name[len(prefix) :].split("/")[:-1]) for name in self.sums if name.startswith(prefix)})
