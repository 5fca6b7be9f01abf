"""A deviation down reads its evidence before the write lock, and is decided on what holds under it."""

from contextlib import contextmanager

import pytest

from dialboard.profiles import planning, restarts
from dialboard.profiles.models import StoredPlan
from dialboard.rules import evidence
from dialboard.rules.table import RefusedError
from tests.profiles.acts import ENOUGH, adopt, ask, run, set_dial


@pytest.fixture(autouse=True)
def supported(wait):
    adopt()
    run(ENOUGH)


def just_before_the_lock(monkeypatch, act):
    take_lock = planning.write_transaction

    @contextmanager
    def act_then_lock():
        act()
        with take_lock():
            yield

    monkeypatch.setattr(planning, "write_transaction", act_then_lock)


def test_no_evidence_is_scored_under_the_lock(monkeypatch):
    run(3)  # So that no other test has left this evidence in a cache.
    events = []
    score = evidence.score

    def noted_score(*arguments):
        events.append("score")
        return score(*arguments)

    monkeypatch.setattr(evidence, "score", noted_score)
    just_before_the_lock(monkeypatch, lambda: events.append("lock"))
    assert ask(wishes={"qa_pass": "off"}).plan.deviations
    assert events == ["score", "lock"]


@pytest.mark.parametrize(
    "act",
    [
        lambda: run(qa_findings=1),
        lambda: restarts.restart("zone-2", "ada", "a new model"),
        lambda: set_dial("zone-2", "qa_pass", "full"),
    ],
    ids=["a hit", "a restart", "a raise"],
)
def test_what_happens_in_between_counts(monkeypatch, act):
    just_before_the_lock(monkeypatch, act)
    with pytest.raises(RefusedError):
        ask(wishes={"qa_pass": "off"})
    assert not StoredPlan.objects.exists()
