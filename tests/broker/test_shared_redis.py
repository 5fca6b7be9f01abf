"""Dialboard beside another program that uses Celery."""

import pytest
from celery import Celery
from redis import Redis as Client

from tests.processes import dialboard, eventually, serving, sql
from tests.services import Redis
from tests.support import block


def inherited(url):
    """What the other program's environment may hold. Celery's command line also reads the names with no prefix."""
    addresses = ["BROKER_URL", "BROKER_READ_URL", "BROKER_WRITE_URL", "RESULT_BACKEND"]
    variables = dict.fromkeys(addresses, url)
    variables |= {"CONFIG_MODULE": "shop.celeryconfig", "LOADER": "shop.Loader", "APP": "shop"}
    return variables | {f"CELERY_{name}": value for name, value in variables.items()}


def connections_received(client):
    return client.info("stats")["total_connections_received"]


def test_another_programs_tasks_are_left_alone_and_all_our_keys_have_our_prefix(redis, start, tmp_path):
    with Celery("shop", broker=redis.url, set_as_current=False, fixups=[]) as shop:
        shop.send_task("shop.charge")
        shop.send_task("shop.refund", queue="dialboard")
    with Client.from_url(redis.url) as client:
        # A task that one of its workers took long ago. A worker that shared this key would put it back.
        client.zadd("unacked_index", {"taken": 1})
        theirs = {key: client.dump(key) for key in client.scan_iter()}

        start("worker", REDIS_URL=redis.url)
        start("beat", REDIS_URL=redis.url)
        eventually((tmp_path / "worker").exists)

        assert {key: client.dump(key) for key in theirs} == theirs
        assert (client.llen("celery"), client.llen("dialboard")) == (1, 1)
        ours = set(client.scan_iter()) - set(theirs)
    assert {key.partition(b":")[0] for key in ours} == {b"dialboard"}


def test_inherited_variables_do_not_move_the_worker_or_beat(redis, cleanup, start, tmp_path):
    other = cleanup.enter_context(Redis())
    with Client.from_url(other.url) as client:
        before = connections_received(client)
        start("worker", REDIS_URL=redis.url, **inherited(other.url))
        start("beat", REDIS_URL=redis.url, **inherited(other.url))
        eventually((tmp_path / "worker").exists)
        assert connections_received(client) == before


def test_a_server_with_no_redis_of_its_own_does_not_use_an_inherited_one(redis, tmp_path):
    with Client.from_url(redis.url) as client:
        before = connections_received(client)
        with serving(tmp_path, **inherited(redis.url)) as server:
            record = block(finished_at="2024-03-05T10:00:00Z").encode()
            assert server.request("/api/v1/postmortems/", record, server.token("ingest"))[0] == 201
            eventually(lambda: sql(tmp_path, "SELECT id FROM reports_snapshot"))
        assert connections_received(client) == before


@pytest.mark.parametrize("address", ["127.0.0.1", "http://127.0.0.1"])
def test_a_worker_refuses_an_address_that_is_not_of_redis(tmp_path, address):
    done = dialboard(tmp_path, "worker", REDIS_URL=address)
    assert (done.returncode, done.stderr.startswith("REDIS_URL must be an address such as")) == (1, True)
