import pytest
from scipy.stats import binomtest

from dialboard.rules.rates import per, rate


@pytest.mark.parametrize("n", [1, 2, 3, 10, 42, 100_000])
def test_the_interval_is_wilsons(n):
    for hits in {0, 1, n // 3, n - 1, n}:
        ours, theirs = rate(hits, n), binomtest(hits, n).proportion_ci(method="wilson")
        assert (ours.low, ours.high) == pytest.approx(tuple(theirs), abs=1e-12)
        assert 0 <= ours.low <= ours.value == hits / n <= ours.high <= 1


def test_nothing_to_divide_by_is_no_figure_rather_than_zero():
    assert (rate(0, 0), per(5, 0), per(0, 5)) == (None, None, 0)
