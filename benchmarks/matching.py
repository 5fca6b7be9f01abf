"""How many of the matcher's proposals are right, and how many true pairs it finds.

    python benchmarks/matching.py [--data ../shared/bots]

The findings and their golden defects are withmartian/code-review-benchmark's, as its model restated and judged them.
A pair is right if the two findings share a golden defect, and wrong if each has one and they share none. The golden
list is incomplete, so it can't judge the other pairs: they are counted apart.

Each pull request is scored with the threshold that the other ones chose. The intervals are 95%, from resampling pull
requests.
"""

import argparse
import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import combinations
from pathlib import Path
from random import Random
from statistics import quantiles

from postmortems.bots.matching import THRESHOLDS, Thresholds, match_findings
from postmortems.parsing.bot_reviews import BotFinding

TEAM_SIZES = (2, 3, 4, 12)
TEAMS_OF_EACH_SIZE = 66
CANDIDATES = tuple(replace(THRESHOLDS, alone=alone) for alone in (0.30, 0.35, 0.40, 0.45, 0.50))
# The aim is 95% on findings that nobody has seen, so a threshold must do better on those that chose it.
PRECISION_TO_CHOOSE = 0.99
RESAMPLES = 2000


class Kind(Enum):
    TRUE = auto()
    """A pair that shares a defect, whether or not it was proposed. The other kinds are of proposed pairs."""
    RIGHT = auto()
    WRONG = auto()
    ONE_LISTED = auto()
    NONE_LISTED = auto()


Counts = Counter[Kind]


@dataclass(frozen=True)
class Labelled:
    lane: str
    finding: BotFinding
    defects: frozenset[str]


def read_pull_requests(path: Path, label: str = "defects") -> list[list[Labelled]]:
    by_pull_request = defaultdict(list)
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines()):
        row = json.loads(line)
        finding = BotFinding(
            id=str(number), url="", title="", text=row["body"], path=row["path"], last_line=row["line"]
        )
        by_pull_request[row["pr"]].append(Labelled(row["tool"], finding, frozenset(row[label])))
    return list(by_pull_request.values())


def teams_of(size: int, pull_requests: list[list[Labelled]]) -> list[tuple[str, ...]]:
    """Return teams of `size` bots: all that there are, or a fixed sample of them."""
    lanes = sorted({labelled.lane for pull_request in pull_requests for labelled in pull_request})
    teams = list(combinations(lanes, min(size, len(lanes))))
    return Random(size).sample(teams, min(len(teams), TEAMS_OF_EACH_SIZE))


def count_pairs(
    pull_request: list[Labelled], teams: Iterable[Sequence[str]], thresholds: Thresholds = THRESHOLDS
) -> Counts:
    counts: Counts = Counter()
    for team in teams:
        by_id = {labelled.finding.id: labelled for labelled in pull_request if labelled.lane in team}
        by_lane = defaultdict(list)
        for labelled in by_id.values():
            by_lane[labelled.lane].append(labelled.finding)
        for first, second in combinations(by_id.values(), 2):
            if first.lane != second.lane and first.defects & second.defects:
                counts[Kind.TRUE] += 1
        for group in match_findings(by_lane, thresholds=thresholds):
            for first_id, second_id in group.proposed_pairs:
                counts[judge(by_id[first_id], by_id[second_id])] += 1
    return counts


def judge(first: Labelled, second: Labelled) -> Kind:
    if first.defects & second.defects:
        return Kind.RIGHT
    if first.defects and second.defects:
        return Kind.WRONG
    if first.defects or second.defects:
        return Kind.ONE_LISTED
    return Kind.NONE_LISTED


def total(counts: Iterable[Counts]) -> Counts:
    return sum(counts, Counter())


def precision(counts: Counts) -> float:
    return counts[Kind.RIGHT] / (counts[Kind.RIGHT] + counts[Kind.WRONG])


def harsh_precision(counts: Counts) -> float:
    """Return the precision if a listed finding is never the same defect as an unlisted one."""
    return counts[Kind.RIGHT] / (counts[Kind.RIGHT] + counts[Kind.WRONG] + counts[Kind.ONE_LISTED])


def recall(counts: Counts) -> float:
    return counts[Kind.RIGHT] / counts[Kind.TRUE]


def unjudged_share(counts: Counts) -> float:
    unjudged = counts[Kind.ONE_LISTED] + counts[Kind.NONE_LISTED]
    return unjudged / (unjudged + counts[Kind.RIGHT] + counts[Kind.WRONG])


def with_interval(figure: Callable[[Counts], float], by_pull_request: list[Counts]) -> str:
    random = Random(1)
    resampled = [figure(total(random.choices(by_pull_request, k=len(by_pull_request)))) for _ in range(RESAMPLES)]
    low, *_, high = quantiles(resampled, n=40)
    return f"{figure(total(by_pull_request)):.1%} ({low:.0%} to {high:.0%})"


def choose_without(held_out: int, counts: dict[Thresholds, dict[int, list[Counts]]]) -> Thresholds:
    """Return the lowest threshold that is precise enough for every size of team, on the other pull requests."""
    for thresholds in CANDIDATES:
        others = [total(each[:held_out] + each[held_out + 1 :]) for each in counts[thresholds].values()]
        if min(map(precision, others)) >= PRECISION_TO_CHOOSE:
            return thresholds
    return CANDIDATES[-1]


def print_text_alone(pull_requests: list[list[Labelled]]) -> None:
    counts: dict[Thresholds, dict[int, list[Counts]]] = defaultdict(dict)
    for size in TEAM_SIZES:
        teams = teams_of(size, pull_requests)
        for thresholds in CANDIDATES:
            counts[thresholds][size] = [count_pairs(each, teams, thresholds) for each in pull_requests]
    chosen = [choose_without(number, counts) for number in range(len(pull_requests))]
    print(f"Text alone, {len(pull_requests)} pull requests. Thresholds chosen:", Counter(each.alone for each in chosen))
    print("| Bots | Right | Found | Unjudged | Right, at the harshest |")
    for size in TEAM_SIZES:
        held_out = [counts[thresholds][size][number] for number, thresholds in enumerate(chosen)]
        print(
            f"| {size} | {with_interval(precision, held_out)} | {with_interval(recall, held_out)} "
            f"| {unjudged_share(total(held_out)):.0%} | {harsh_precision(total(held_out)):.0%} |"
        )


def print_located(pull_requests: list[list[Labelled]]) -> None:
    teams = teams_of(max(TEAM_SIZES), pull_requests)
    counts = total(count_pairs(each, teams) for each in pull_requests)
    print(
        f"With places, model-labelled and not held out: {counts[Kind.RIGHT]} proposals right, "
        f"{counts[Kind.WRONG]} wrong, of {counts[Kind.TRUE]} true pairs"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, default=Path(__file__).resolve().parents[2] / "shared" / "bots")
    data = parser.parse_args().data
    print_text_alone(read_pull_requests(data / "comments.jsonl"))
    print_located(read_pull_requests(data / "located.jsonl", label="groups"))


if __name__ == "__main__":
    main()
