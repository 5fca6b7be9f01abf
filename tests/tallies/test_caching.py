import pytest
from django.db import transaction

from dialboard.figures.verifiers import VerifierMeasure
from dialboard.tallies.caching import cached_until_tallies_change
from dialboard.tallies.scope import Scope
from postmortems.decisions import decide
from postmortems.models import Decision
from tests.support import block, post

pytestmark = pytest.mark.django_db


def qa_findings(scope=None):
    return (scope or Scope()).totals()[VerifierMeasure("qa_pass", "findings")].total


def test_it_reads_once_for_each_question_until_the_tallies_change():
    asked = []
    read = cached_until_tallies_change(asked.append)
    post(block(1))
    for question in "aba":
        read(question)
    post(block(1))
    read("a")
    assert asked == ["a", "b"]
    post(block(2))
    read("a")
    assert asked == ["a", "b", "a"]


def test_nothing_is_remembered_of_a_database_with_no_stamp():
    asked = []
    read = cached_until_tallies_change(asked.append)
    read("a")
    read("a")
    assert asked == ["a", "a"]


def test_a_post_and_a_decision_show_in_the_next_read():
    post(block(1, qa_findings=1))
    assert qa_findings() == 1
    second = post(block(2, qa_findings=2, zone=1)).run
    assert (qa_findings(), qa_findings(Scope(zone="1"))) == (3, 2)
    decide(second.pk, Decision.Action.EXCLUDE, by="ada", reason="a trial run")
    assert (qa_findings(), qa_findings(Scope(zone="1"))) == (1, 0)


def test_what_was_read_in_a_transaction_that_failed_is_never_given_again():
    post(block(1, qa_findings=1))
    with transaction.atomic():
        post(block(2, qa_findings=2))
        assert qa_findings() == 3
        transaction.set_rollback(True)
    post(block(3, qa_findings=4))
    assert qa_findings() == 5
