"""Deleting a run erases its text from the inbox too."""

import pytest

from postmortems.inbox import dismiss
from postmortems.ingest import Incoming, IngestStatus, ingest
from postmortems.models import Decision, Document, Source
from postmortems.parsing.record import Thread
from tests.postmortems.acts import act, texts_kept
from tests.support import block, post

pytestmark = pytest.mark.django_db
Action = Decision.Action
SLIP = "zone: 1\nzone: 2\n"


def sweep(text, **details):
    return ingest([Incoming(text.encode(), Source.GITHUB, repo="acme/shop", **details)])[0]


@pytest.mark.parametrize("dismissed", [False, True])
@pytest.mark.parametrize(
    "first_try",
    [
        f"repo: acme/shop\npr: 41\n{SLIP}",
        f"pr: https://github.com/acme/shop/pull/41\r\n{SLIP}",
        f"repo: acme/shop\nitem: carts\n{SLIP}",
        '{"repo": "acme/shop", "pr": 41, "zone": 1, "zone": 2}',
        f"# Postmortem — carts\n\n**PR:** acme/shop#41\n\n## Dial record\n```yaml\n{SLIP}```\n",
        f"---\npr: acme/shop#41\n---\n## Dial record\n```yaml\nrepo: acme/shop\npr: 41\n{SLIP}```\n",
    ],
)
def test_an_unreadable_text_that_names_the_run_goes_and_stays_out(first_try, dismissed):
    waiting = post(first_try)
    assert waiting.status is IngestStatus.UNREADABLE
    if dismissed:
        dismiss(waiting.document)
    run_id = post(block(41, item="carts")).run.pk
    act(run_id, Action.DELETE)
    assert (post(first_try).status, texts_kept()) == (IngestStatus.DELETED, [])
    act(run_id, Action.ALLOW)
    assert post(first_try).status is IngestStatus.UNREADABLE


def test_a_dismissed_copy_that_lacked_its_repository_goes():
    dismiss(post(block(repo=None)).document)
    act(post(block(repo=None), repo="acme/shop").run.pk, Action.DELETE)
    assert texts_kept() == []


def test_a_dismissed_copy_of_a_text_that_was_fixed_goes():
    dismiss(post(SLIP).document)
    broken = post(SLIP, repo="acme/shop").document
    [fixed] = ingest([Incoming(block().encode(), Source.FIX, supersedes=broken.pk)])
    act(fixed.run.pk, Action.DELETE)
    assert texts_kept() == []


def test_held_and_replaced_texts_and_unreadable_comments_on_its_pull_request_go():
    sweep(block(41, zone=0), held=True)
    sweep(f"type: postmortem\n{SLIP}", thread=Thread(pr=41))
    replaced = sweep(f"pr: 41\n{SLIP}").document
    Document.objects.filter(pk=replaced.pk).update(state=Document.State.REPLACED)
    act(post(block(41)).run.pk, Action.DELETE)
    assert texts_kept() == []


@pytest.mark.parametrize(
    "other",
    [
        f"repo: acme/shop\npr: 42\n{SLIP}",
        f"repo: acme/blog\npr: 41\n{SLIP}",
        f"repo: acme/shop\npr: 41\nrun: second\n{SLIP}",
        f"pr: 41\n{SLIP}",
        "- pr: acme/shop#41\n  zone: 1\n- pr: acme/shop#42\n  zone: 1\n",
        "hello",
    ],
)
def test_a_text_that_may_be_another_runs_stays(other):
    waiting = post(other).document
    act(post(block(41)).run.pk, Action.DELETE)
    assert (Document.objects.get(state=Document.State.UNREADABLE), texts_kept()) == (waiting, [other.encode()])
