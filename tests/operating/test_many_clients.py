import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from dialboard.tallies.packing import unpack
from tests.operating.acts import assert_whole, document, post
from tests.operating.installation import Installation

CLIENTS = 16


def documents_of(pr):
    """The postmortems agree, since of two that don't, the one that is posted later is a correction."""
    early = document(None, item=f"item-{pr}", finished_at="2024-03-05T09:00:00Z", zone=1)
    later = {"item": f"item-{pr}", "finished_at": "2024-03-12T10:00:00Z"}
    yield b"# Wrap-up report\n\n## Dial record\n\n```yaml\n" + early + b"```\n"
    for more in ({"change_type": "feature"}, {"wall_clock": f"{pr}:30"}):
        yield b"# Postmortem\n\n## Dial record\n\n```yaml\n" + document(pr, **later, **more) + b"```\n"


DOCUMENTS = [body for pr in range(1, 9) for body in documents_of(pr)]


def derived(installation):
    runs = "SELECT id, key, CAST(day AS text), data FROM postmortems_storedrun"
    tallies = {
        (table, key): unpack(sums)
        for table in ("tallies_tally", "tallies_dailytally")
        for key, sums in installation.sql(f"SELECT key, sums FROM {table}")
    }
    return sorted(installation.sql(runs)), tallies


@pytest.fixture(scope="module")
def from_one_client(tmp_path_factory):
    with Installation(tmp_path_factory.mktemp("one-client") / "home") as here:
        token, server = here.token(), here.serve()
        assert {post(server, token, body) for body in DOCUMENTS} == {201}
        return derived(here)


def test_any_order_gives_the_runs_that_one_client_gives(install, database, from_one_client):
    here = install(database)
    token, servers = here.token(), [here.serve(), here.serve()]

    def client(number):
        order = random.Random(number).sample(DOCUMENTS, len(DOCUMENTS))
        return [post(servers[number % 2], token, body) for body in order]

    with ThreadPoolExecutor(CLIENTS) as pool:
        statuses = Counter(status for answers in pool.map(client, range(CLIENTS)) for status in answers)
    assert statuses == {201: len(DOCUMENTS), 200: (CLIENTS - 1) * len(DOCUMENTS)}
    assert len(from_one_client[0]) == 8
    assert derived(here) == from_one_client
    assert_whole(here)
