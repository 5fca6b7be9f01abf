"""A jump in cost under an unchanged label, on simulated weeks."""

from collections import defaultdict
from random import Random

import pytest

from dialboard.rules.cost_jumps import JumpUnit, PassCostMeasure, cost_jumps
from dialboard.rules.measure_keys import Sum, Totals
from dialboard.rules.weeks import Week

START = Week.parse("2026-W20")
LAST = START + 11


def jumps_in(costs_by_week, first=LAST + -3):
    weekly = {}
    for offset, costs in enumerate(costs_by_week):
        bands = defaultdict(list)
        for cost in costs:
            bands[PassCostMeasure("post_pr", "codex", "gpt-5", "high", JumpUnit.TOKENS, cost.bit_length())].append(cost)
        weekly[START + offset] = Totals({band: Sum(sum(costs), len(costs)) for band, costs in bands.items()})
    return cost_jumps(weekly, first, LAST)


def noisy_weeks(random, runs, spread, factor=1):
    """Twelve weeks of log-normal costs, of which the last three are `factor` times the others."""
    sizes = [50_000] * 9 + [50_000 * factor] * 3
    return [[round(size * random.lognormvariate(0, spread)) for _ in range(runs)] for size in sizes]


def test_a_jump_is_dated_and_measured():
    [jump] = jumps_in([[50_000] * 3] * 10 + [[500_000] * 3] * 2)
    assert (jump.since, jump.before, jump.after, jump.factor) == ("2026-W30", 50_000, 500_000, 10)
    assert (jump.runs_before, jump.runs_after) == (24, 6)


@pytest.mark.parametrize(
    "weeks",
    [
        [[50_000] * 3] * 11 + [[500_000] * 4],
        [[]] * 10 + [[50_000] * 4, [500_000] * 9],
        [[50_000] * 6] * 11 + [[50_000] * 5 + [90_000_000]],
        [[50_000] * 6] * 9 + [[100_000] * 6] * 3,
        [[500_000] * 6] * 9 + [[50_000] * 6] * 3,
        [[50_000] * 6] * 9 + [[500_000] * 6] + [[50_000] * 6] * 2,
        [[50_000] * 6] * 7 + [[500_000] * 6] * 5,
    ],
    ids=["few after", "few before", "one outlier", "twice", "a fall", "over again", "before the period"],
)
def test_these_are_no_jump(weeks):
    assert jumps_in(weeks) == []


@pytest.mark.parametrize(("runs", "spread"), [(1, 1.5), (2, 1.0), (2, 2.0), (5, 1.5), (20, 2.0)])
def test_noise_alone_seldom_sounds_the_alarm(runs, spread):
    random = Random(1)
    assert sum(bool(jumps_in(noisy_weeks(random, runs, spread), first=START)) for _ in range(300)) <= 3


@pytest.mark.parametrize(("runs", "spread"), [(2, 0.4), (3, 0.6), (10, 0.8)])
def test_ten_times_the_cost_is_seen_through_usual_noise(runs, spread):
    random = Random(2)
    assert sum(bool(jumps_in(noisy_weeks(random, runs, spread, factor=10))) for _ in range(200)) >= 180
