import pytest

from dialboard.display.blocks import plain
from dialboard.studies.conclusion import conclusion, headline
from dialboard.studies.links import CaseLinks
from tests.studies.files import case, review, scored

CASE = case("c", *"ghij")


@pytest.mark.parametrize(
    ("rows", "opening"),
    [
        ([review("c", "x", "g"), review("c", "y", "h"), review("c", "z")], "x and y tie: each caught 1 of 4 defects"),
        ([review("c", lane) for lane in "xyz"], "x, y and z tie: each caught 0 of 4 defects"),
        ([review("c", lane, "g") for lane in "vwxyz"], "5 lanes tie: each caught 1 of 4 defects"),
        (
            [review("c", "x", "g"), review("c", "x", "g", repeat=2), review("c", "y", "h")],
            "x and y tie: each caught 25% of 4 defects, over different numbers of repeats.",
        ),
        ([review("c", "x", "g"), review("c", "y", "g", "h")], "y caught the most: 2 of 4 defects"),
    ],
)
def test_only_a_lane_that_is_ahead_caught_the_most(rows, opening):
    assert headline(scored(CASE, *rows)).startswith(opening)


@pytest.mark.parametrize(
    ("third", "sentence"),
    [("j", "y and z tie in what they add to it: 1 defect each."), ("g", "y adds the most to it: 1 defect.")],
)
def test_only_a_lane_that_is_ahead_adds_the_most(third, sentence):
    scores = scored(CASE, review("c", "x", "g", "h"), review("c", "y", "i"), review("c", "z", third))
    assert sentence in plain(conclusion(scores, None, CaseLinks())[1])
