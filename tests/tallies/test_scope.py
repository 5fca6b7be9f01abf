from datetime import UTC, date, datetime

import pytest
import time_machine

from dialboard.figures.verifiers import VerifierMeasure
from dialboard.preferences.stored import change_settings
from dialboard.rules.measure_keys import Sum
from dialboard.rules.measures import ALL_RUNS
from dialboard.rules.weeks import Week
from dialboard.tallies.forms import ScopeForm
from dialboard.tallies.scope import Scope, first_week, known_change_types, known_repos, latest_week, today
from postmortems.decisions import decide
from postmortems.models import Decision
from tests.support import block, post

pytestmark = pytest.mark.django_db
W30, W31 = Week.parse("2026-W30"), Week.parse("2026-W31")


@pytest.fixture
def runs():
    return post(
        block(1, finished_at="2026-07-20T00:00:00Z", zone=0, change_type="docs", qa_findings=2),
        block(2, finished_at="2026-07-26T23:59:59Z", zone=1, effective_zone=0, repo="acme/blog", qa_findings=3),
        block(3, finished_at="2026-07-27T00:00:00Z", zone=None),
        block(4, finished_at="2026-09-01T00:00:00Z", change_type="docs"),
    )


def scope_of(query):
    form = ScopeForm(query)
    assert form.is_valid(), form.errors
    return form.scope()


@pytest.mark.usefixtures("runs")
@pytest.mark.parametrize(
    ("query", "prs"),
    [
        ({}, [1, 2, 3, 4]),
        ({"week": "2026-W30"}, [1, 2]),
        ({"from": "2026-W31"}, [3, 4]),
        ({"to": "2026-W31"}, [1, 2, 3]),
        ({"from": "2026-W31", "to": "2026-W30"}, [1, 2, 3]),
        ({"repo": "Acme/Blog"}, [2]),
        ({"repo": "acme/none"}, []),
        ({"zone": "0"}, [1, 2]),
        ({"zone": "1"}, []),
        ({"zone": "unknown"}, [3]),
        ({"change_type": "Docs"}, [1, 4]),
        ({"change_type": "unknown"}, [2, 3]),
        ({"week": "2026-W30", "repo": "acme/shop", "zone": "0", "change_type": "docs"}, [1]),
    ],
)
def test_a_filter_picks_the_same_runs_from_the_tallies_as_from_the_list(query, prs):
    scope = scope_of(query)
    assert sorted(scope.runs().values_list("pr", flat=True)) == prs
    assert scope.count(ALL_RUNS) == scope.totals()[ALL_RUNS].total == len(prs)
    assert scope_of(scope.query) == scope


@pytest.mark.parametrize("query", [{"week": "2025-W53"}, {"from": "soon"}, {"zone": "4"}, {"repo": "shop"}])
def test_a_bad_filter_is_named(query):
    assert list(ScopeForm(query).errors) == list(query)


def test_a_repositorys_old_name_still_filters():
    change_settings(aliases={"acme/old": "acme/shop"})
    assert scope_of({"repo": "acme/old"}).repo == "acme/shop"


@pytest.mark.usefixtures("runs")
def test_sums_by_week_leave_a_gap_for_a_week_with_no_runs():
    weekly = Scope(W30, W31 + 2).weekly()
    assert {week: totals[VerifierMeasure("qa_pass", "findings")] for week, totals in weekly.items()} == {
        W30: Sum(total=5, runs=2),
        W31: Sum(),
    }


@pytest.mark.usefixtures("runs")
def test_the_values_to_filter_by_are_those_that_runs_have():
    assert (known_repos(), known_change_types()) == (["acme/blog", "acme/shop"], ["docs"])


def test_with_no_runs_there_are_no_weeks():
    assert (first_week(), latest_week()) == (None, None)


def test_the_latest_week_passes_over_future_and_excluded_runs(runs):
    with time_machine.travel(datetime(2026, 1, 1, tzinfo=UTC)):
        assert latest_week() == W30
    with time_machine.travel(datetime(2026, 8, 12, tzinfo=UTC)):
        assert (first_week(), latest_week()) == (W30, W31)
        decide(runs[2].run.pk, Decision.Action.EXCLUDE, by="ada", reason="a trial")
        assert latest_week() == W30


@time_machine.travel(datetime(2026, 7, 26, 22, tzinfo=UTC))
def test_today_is_the_teams():
    change_settings(time_zone="Asia/Tokyo")
    assert today() == date(2026, 7, 27)
