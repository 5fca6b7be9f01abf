from itertools import permutations

import pytest

from dialboard.preferences.stored import change_settings
from postmortems.models import StoredRun
from postmortems.rebuild import finish_rebuild
from tests.support import block, post

pytestmark = pytest.mark.django_db
ITEM_ONLY = block(None, item="Epic 40", qa_findings=5)
FIRST, SECOND = block(41, item="#40"), block(42, item="40 (checkout)")


def qa_findings():
    return {stored.key: stored.run.qa_findings for stored in StoredRun.objects.all()}


def send(texts, together):
    for batch in [texts] if together else [[text] for text in texts]:
        post(*batch)


def test_a_document_with_only_an_item_is_a_run_of_its_own():
    assert post(ITEM_ONLY).run.key == "acme/shop:40"


@pytest.mark.parametrize("together", [False, True])
@pytest.mark.parametrize("order", list(permutations(range(2))))
def test_it_joins_the_items_one_pull_request(order, together):
    send([(ITEM_ONLY, FIRST)[index] for index in order], together)
    assert qa_findings() == {"acme/shop#41": 5}
    assert post(ITEM_ONLY).run.key == "acme/shop#41"


@pytest.mark.parametrize("together", [False, True])
@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_it_stands_apart_when_the_item_has_two(order, together):
    send([(ITEM_ONLY, FIRST, SECOND)[index] for index in order], together)
    assert qa_findings() == {"acme/shop:40": 5, "acme/shop#41": 0, "acme/shop#42": 0}


def test_it_joins_nothing_in_another_repository():
    post(ITEM_ONLY, block(41, item="40", repo="acme/blog"))
    assert qa_findings() == {"acme/shop:40": 5, "acme/blog#41": 0}


def test_a_label_keeps_two_runs_on_one_pull_request_apart():
    post(FIRST, block(41, item="40", run="second-attempt", qa_findings=1))
    post(block(None, item="40", run="second-attempt", qa_findings=2))
    assert qa_findings() == {"acme/shop#41": 0, "acme/shop#41/second-attempt": 2}


def test_a_repository_is_the_same_in_any_letter_case():
    post(block(repo="Acme/Shop", qa_findings=2), block())
    assert qa_findings() == {"acme/shop#1": 2}


def test_an_alias_joins_old_and_new_documents_until_it_is_removed():
    post(block(None, item="40", repo="acme/old", qa_findings=5), FIRST)
    change_settings(aliases={"acme/old": "acme/shop"})
    finish_rebuild()
    assert post(block(7, repo="acme/old")).run.key == "acme/shop#7"
    assert qa_findings() == {"acme/shop#41": 5, "acme/shop#7": 0}
    change_settings(aliases={})
    finish_rebuild()
    assert qa_findings() == {"acme/old:40": 5, "acme/shop#41": 0, "acme/old#7": 0}
