import signal
from contextlib import contextmanager

import pytest

from tests.operating.acts import WEEK, assert_whole, await_snapshot, being_posted_to, document, documents, post
from tests.operating.installation import Lead
from tests.processes import eventually
from tests.services import Postgres


@contextmanager
def gone(redis):
    redis.stop()
    yield
    redis.start()


@contextmanager
def frozen(redis):
    redis.process.send_signal(signal.SIGSTOP)
    yield
    redis.process.send_signal(signal.SIGCONT)


@pytest.mark.parametrize("outage", [gone, frozen])
def test_requests_are_answered_without_redis_and_their_work_is_done_when_it_is_back(scaled, redis, outage):
    token = scaled.token()
    background, server = [scaled.start("worker"), scaled.start("beat")], scaled.serve()
    assert post(server, token, document(1)) == 201
    await_snapshot(scaled, runs=1)

    with Lead(server) as lead, outage(redis):
        assert post(server, token, document(2)) == 201
        assert [server.request(path)[0] for path in ("/healthz", f"/reports/{WEEK}/")] == [200, 200]
        # This queues a rebuild.
        saved = lead.submit("/settings/", time_zone="Asia/Tokyo", primary_lane="codex", currency="$")
        assert saved.status_code == 302
        assert "Redis can't be reached" in server.output
        eventually(lambda: background[1].output)

    eventually(lambda: scaled.sql("SELECT rebuilds, rebuild_after FROM postmortems_conventions") == [(1, None)])
    await_snapshot(scaled, runs=2)
    # That may have been the work of tasks that the worker already had. This can't be.
    assert post(server, token, document(3)) == 201
    await_snapshot(scaled, runs=3)
    assert [each.process.poll() for each in background] == [None, None]


def test_everything_can_start_before_redis(scaled, redis):
    token = scaled.token()
    with gone(redis):
        background = [scaled.start("worker"), scaled.start("beat")]
        assert post(scaled.serve(), token, document(1)) == 201
        eventually(lambda: all("refused" in each.output for each in background))
    await_snapshot(scaled, runs=1)


def test_postgres_crashes_in_the_middle_of_posts_and_is_started_again(cleanup, redis, install):
    postgres = cleanup.enter_context(Postgres())
    here = install("postgres", postgres=postgres)
    here.environment["REDIS_URL"] = redis.url
    token = here.token()
    worker, _, server = here.start("worker"), here.start("beat"), here.serve()

    with being_posted_to(server, token) as answers:
        answers.await_more(10)
        eventually(lambda: here.sql("SELECT id FROM reports_snapshot"))
        postgres.stop()
        assert [server.request(path)[0] for path in ("/healthz", "/", "/runs/")] == [503] * 3
        eventually(lambda: "OperationalError" in worker.output)
        postgres.start()
        answers.await_more(10)

    assert set(answers.values()) == {201, 503}
    assert answers.acknowledged <= documents(here)
    assert_whole(here)
    assert server.request("/healthz")[0] == 200
    await_snapshot(here, runs=len(documents(here)))
    assert postgres.password not in server.output + worker.output


def test_a_command_says_that_postgres_is_down(cleanup, install):
    postgres = cleanup.enter_context(Postgres())
    here = install("postgres", postgres=postgres)
    postgres.stop()
    done = here.attempt("backup")
    assert (done.returncode, "could not be used: connection failed" in done.stderr) == (1, True)
    assert [text for text in ("Traceback", postgres.password) if text in done.stderr] == []
