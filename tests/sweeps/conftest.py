import pytest
from django.utils import timezone

from dialboard.intake import feeds
from postmortems import rebuild
from postmortems.models import StoredRun
from tests.sweeps.github import PREFIX, TOKEN, GitHub
from tests.sweeps.linear import KEY, Linear
from tests.tallies.stored import stored_tallies


@pytest.fixture(autouse=True)
def github(monkeypatch):
    with GitHub() as service:
        monkeypatch.setenv("GITHUB_API_URL", service.url + PREFIX)
        monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield service


@pytest.fixture(autouse=True)
def linear(monkeypatch):
    with Linear() as service:
        monkeypatch.setenv("LINEAR_API_URL", f"{service.url}/graphql")
        monkeypatch.setenv("LINEAR_API_KEY", KEY)
        yield service


@pytest.fixture
def clock(time_machine):
    """A clock that runs, and that a test can shift."""
    time_machine.move_to(timezone.now())
    return time_machine


@pytest.fixture
def rebuildable(db):
    """Whatever the test did, a rebuild changes no run and no tally."""

    def derived():
        return sorted(StoredRun.objects.values_list("key", "dated_at", "data")), stored_tallies()

    yield
    before = derived()
    rebuild.request_rebuild()
    rebuild.finish_rebuild()
    assert derived() == before


@pytest.fixture
def feed(rebuildable):
    return feeds.add_feed("github", "acme/shop")[0]
