from itertools import permutations

import pytest

from dialboard.studies.scoring.reading import read_study
from dialboard.studies.scoring.writing import as_file
from postmortems.parsing import UnreadableError
from tests.studies.acts import add
from tests.studies.files import case, file, review, scored
from tests.support import text_of

CASE = case("c", "g", "h")
ATTEMPTS = [
    review("c", "a", status="failed", tokens=1),
    review("c", "a", "h", "", status="partial", attempt=2, tokens=20),
    review("c", "a", "g", attempt=3, tokens=300),
]


@pytest.mark.parametrize("rows", list(permutations(ATTEMPTS)))
def test_the_complete_attempt_counts_and_all_are_paid_for(rows):
    lane = scored(CASE, *rows).lanes["a"]
    assert (lane.caught, lane.defects, lane.false_findings, lane.failures) == (1, 2, 0, [])
    assert (lane.spent.tokens, lane.spent.lower_bound, lane.retried_attempts) == (321, False, 2)


def test_a_partial_attempt_is_not_lost_to_a_later_failure():
    lane = scored(CASE, ATTEMPTS[1], review("c", "a", status="failed", attempt=3)).lanes["a"]
    assert (lane.caught, lane.partial_reviews, lane.failed_reviews) == (1, 1, 0)
    assert (lane.spent.tokens, lane.spent.lower_bound) == (20, True)


def test_attempts_that_all_failed_are_one_failed_review():
    rows = [review("c", "a", status="failed", attempt=number) for number in (0, 1, 2)]
    assert scored(CASE, *rows).lanes["a"].failed_reviews == 1


@pytest.mark.parametrize("keys", [{"retry": 1}, {"retry": True}, {"try": 2}, {"attempt_number": "2"}])
def test_a_retry_in_other_words(keys):
    assert scored(CASE, ATTEMPTS[0], review("c", "a", "g", **keys)).lanes["a"].caught == 1


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([ATTEMPTS[2], review("c", "a", "h", attempt=4)], "line 4: it and line 3 are both complete attempts"),
        ([ATTEMPTS[0], review("c", "a", "g")], "line 4: it differs from line 3.*the next “attempt”"),
    ],
)
def test_two_rows_that_are_not_plainly_a_retry_are_refused(rows, cause):
    with pytest.raises(UnreadableError, match=cause):
        scored(CASE, *rows)


def test_attempts_are_written_as_they_are_read():
    study = read_study(file(CASE, *ATTEMPTS))
    assert read_study(as_file(study)) == study


def test_the_case_shows_each_attempt(viewer):
    said = text_of(viewer.get(f"/studies/{add(file(CASE, *ATTEMPTS)).pk}/cases/?case=c"))
    assert "a attempt 2 partial another attempt counts 20 tokens a ok g 300 tokens" in said


def test_the_case_shows_why_each_attempt_failed(viewer):
    rows = [
        review("c", "a", error="<b>timed\nout</b> \ud800"),
        review("c", "a", "g", attempt=2, error=False),
        review("c", "b", status="failed", errorMessage="no credit"),
        review("c", "b", status="failed", errorMessage="the same review, in other words"),
        review("c", "c", error={"code": 429}),
    ]
    page = viewer.get(f"/studies/{add(file(CASE, *rows)).pk}/cases/?case=c")
    assert "&lt;b&gt;timed out&lt;/b&gt; ?" in page.text
    assert "a ok g unknown b failed no credit no answer unknown c failed no answer" in text_of(page)
