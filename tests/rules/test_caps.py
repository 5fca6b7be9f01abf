import pytest

from dialboard.rules.yields import Span, still_finding
from postmortems.parsing.vocabulary import PLAN
from tests.rules.counts import counted, failed, listed, plan, review
from tests.support import block, run_of

YES, NO, EITHER = Span(1, 1), Span(0, 0), Span(0, 1)


def capped(keys):
    return still_finding(run_of(block(**keys)), PLAN)


@pytest.mark.parametrize(
    ("passes", "first", "later", "expected"),
    [
        ("1/1", 2, 0, YES),
        ("1/1", 0, 0, NO),
        ("1/1", "unknown", 0, EITHER),
        ("2/2", 2, 1, YES),
        ("3/3", 2, 1, EITHER),
        ("3/3", 2, 0, NO),
        ("3/3", 2, "failed", EITHER),
        ("2/1", 2, 0, NO),
        ("1/2", 2, 1, YES),
        ("2/3", 2, 1, None),
        ("unknown", 2, 1, None),
    ],
)
def test_counts_say_whether_the_last_pass_was_still_finding_only_where_they_can(passes, first, later, expected):
    assert capped(plan(passes, "single", pass1={"codex": first}, later={"codex": later})) == expected


@pytest.mark.parametrize(
    ("last", "expected"), [(review(3, "codex", ["C"]), YES), (review(3, "codex", []), NO), (failed(3, "codex"), EITHER)]
)
def test_listed_reviews_tell_the_last_pass_from_the_others(last, expected):
    assert capped(listed("3/3", review(1, "codex", ["A"]), review(2, "codex", ["B"]), last, lanes="single")) == expected


def test_a_capped_loop_whose_lanes_are_unknown_may_have_been_finding():
    assert counted("cap/plan", **plan("3/3", None)) == {"3/reached": 1, "3/high": 1}
