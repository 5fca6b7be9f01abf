"""Every test here chooses its own databases, whichever one the suite is running on."""

from contextlib import ExitStack
from itertools import count

import pytest

from tests.operating.installation import Installation
from tests.services import Redis


@pytest.fixture(params=["sqlite", "postgres"])
def database(request):
    return request.param


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def install(tmp_path, cleanup):
    numbers = count()

    def new(database, home=None, **options):
        home = home or tmp_path / f"home-{next(numbers)}"
        return cleanup.enter_context(Installation(home, database, logs=tmp_path, **options))

    yield new
    # Shown if the test failed.
    for log in sorted(tmp_path.glob("*.log")):
        print(f"--- {log.name}", log.read_text()[-3000:], sep="\n")


@pytest.fixture
def redis(cleanup):
    return cleanup.enter_context(Redis())


@pytest.fixture
def scaled(redis, install):
    installation = install("postgres")
    installation.environment["REDIS_URL"] = redis.url
    return installation
