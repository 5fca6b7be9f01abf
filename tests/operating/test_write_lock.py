"""SQLite lets in one writer at a time. On PostgreSQL each must take the lock itself."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.operating.acts import post
from tests.operating.installation import Installation, Lead
from tests.processes import eventually
from tests.services import Redis

WRITERS_LOCK = "SELECT 1 FROM postmortems_conventions FOR UPDATE"


@pytest.fixture(scope="module")
def here(tmp_path_factory):
    with Installation(tmp_path_factory.mktemp("turns") / "home", "postgres") as installation:
        yield installation


@pytest.fixture(scope="module")
def lead(here):
    # With a Redis and no worker, so that only the lead's requests can wait.
    here.environment["REDIS_URL"] = here.enter_context(Redis()).url
    server = here.serve()
    with Lead(server) as lead:
        assert post(server, here.token(), b"zone: 1\nzone: 2\n") == 422
        assert lead.submit("/team/people/", username="sam", role="lead").status_code == 200
        here.python("from dialboard.intake.feeds import add_feed; add_feed('folder', '/nowhere')")
        yield lead


@pytest.mark.parametrize(
    ("path", "fields"),
    [
        ("/digest/", {"form": "recipients", "addresses": "ada@acme.test"}),
        ("/documents/1/dismiss/", {}),
        ("/sources/1/", {"form": "remove"}),
        ("/team/people/2/", {"action": "viewer"}),
    ],
)
def test_a_leads_change_waits_for_the_writer_before_it(here, lead, path, fields):
    with ThreadPoolExecutor() as pool, here.holding(WRITERS_LOCK):
        answer = pool.submit(lead.submit, path, **fields)
        eventually(lambda: here.waiting() or answer.done())
        assert not answer.done()
    assert answer.result().status_code == 302


def test_a_writer_that_vanished_holds_nobody_up_for_ever(here):
    show = "SELECT current_setting('lock_timeout'), current_setting('idle_in_transaction_session_timeout')"
    code = f'from django.db import connection; print(*connection.cursor().execute("{show}").fetchone())'
    assert here.python(code) == "1min 5min"


def test_commands_started_together_on_different_machines_set_up_one_database(install):
    first, second = install("postgres"), install("sqlite")
    second.environment = first.environment
    with ThreadPoolExecutor() as pool:
        tokens = set(pool.map(Installation.token, [first, second]))
    assert len(tokens) == len(first.sql("SELECT id FROM team_token")) == 2
