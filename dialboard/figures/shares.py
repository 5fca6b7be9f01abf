"""Tables of runs by an outcome that a record may leave unstated."""

from collections.abc import Callable, Mapping

from dialboard.display import words
from dialboard.display.blocks import TextCell, cell
from dialboard.display.links import RunLinks
from dialboard.rules.measure_keys import Measure
from dialboard.rules.rates import rate


def share_rows(
    runs: Mapping[str, int],
    unstated: str,
    name_of: Callable[[str], str],
    measure_of: Callable[[str], Measure],
    link: RunLinks,
) -> list[list[TextCell]]:
    """Return each outcome's share of the runs that state one.

    A run that doesn't is no evidence against any outcome, so those get a row of their own.
    """
    stated = sum(runs.values()) - runs[unstated]
    all_stated = link.without(stated, measure_of(unstated))
    rows = []
    for outcome, number in runs.items():
        share = None if outcome == unstated else rate(number, stated)
        if share:
            counted = cell(link(number, measure_of(outcome)), " of ", all_stated, note=[words.percent(share.value)])
            rows.append([cell(name_of(outcome)), counted])
    if runs[unstated]:
        rows.append([cell("Not stated"), cell(link(runs[unstated], measure_of(unstated)))])
    return rows
