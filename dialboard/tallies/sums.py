"""Add up packed tallies. A post changes one row of one week, so the sums of all the others are used again."""

from collections import defaultdict
from functools import lru_cache
from typing import TypeAlias

from dialboard.rules.measure_keys import Sum, Totals, read_measure

from .packing import unpack

PackedRows: TypeAlias = tuple[bytes, ...]


@lru_cache(maxsize=512)
def sum_of_rows(rows: PackedRows) -> Totals:
    """Return the sum of some rows of tallies, such as one week's."""
    totals: defaultdict[str, int] = defaultdict(int)
    runs: defaultdict[str, int] = defaultdict(int)
    for packed in rows:
        for text, (its_total, its_runs) in unpack(packed).items():
            totals[text] += its_total
            runs[text] += its_runs
    sums = {}
    for text, total in totals.items():
        measure = read_measure(text)
        if measure is not None:
            sums[measure] = Sum(total, runs[text])
    return Totals(sums)


@lru_cache(maxsize=64)
def sum_of_weeks(weeks: tuple[PackedRows, ...]) -> Totals:
    """Return the sum of these weeks, oldest first. The last is added apart, since it is the one that posts change."""
    if len(weeks) <= 1:
        return sum_of_rows(weeks[0] if weeks else ())
    return _changed(_sum_of_earlier_weeks(weeks[:-1]), sum_of_rows(weeks[-1]), +1)


@lru_cache(maxsize=32)
def all_time_without(all_time: PackedRows, weeks: tuple[PackedRows, ...]) -> Totals:
    if not weeks:
        return sum_of_rows(all_time)
    return _changed(sum_of_rows(all_time), sum_of_weeks(weeks), -1)


@lru_cache(maxsize=64)
def _sum_of_earlier_weeks(weeks: tuple[PackedRows, ...]) -> Totals:
    totals = sum_of_rows(weeks[0])
    for rows in weeks[1:]:
        totals = _changed(totals, sum_of_rows(rows), +1)
    return totals


def _changed(totals: Totals, by: Totals, sign: int) -> Totals:
    """Return the totals with others added or, if `sign` is -1, taken away."""
    sums = dict(totals.sums)
    for measure, change in by.sums.items():
        before = totals[measure]
        runs = before.runs + sign * change.runs
        if runs > 0:
            sums[measure] = Sum(before.total + sign * change.total, runs)
        else:
            sums.pop(measure, None)
    return Totals(sums)
