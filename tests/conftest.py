import pytest
import time_machine
from django.conf import settings
from django.test import Client

from dialboard.accounts.models import Person, Role, Token
from dialboard.backups import restore
from dialboard.celery import app
from dialboard.databases import database
from postmortems.rebuild import finish_rebuild
from tests import releases
from tests.services import ON_POSTGRES, postgres_programs, shared_postgres
from tests.support import needs_shared


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a skipped test, unless it only lacks ../shared")


def pytest_configure():
    if settings.SETTINGS_MODULE != "tests.settings":
        raise pytest.UsageError("Unset DJANGO_SETTINGS_MODULE: the tests must not run on your own database.")
    if ON_POSTGRES and not postgres_programs():
        raise pytest.UsageError("PostgreSQL is not installed.")


def _fail_if_skipped(report, config):
    if config.getoption("no_skips") and report.skipped and not hasattr(report, "wasxfail"):
        reason = report.longrepr[2]
        if not reason.endswith(needs_shared.kwargs["reason"]):
            report.outcome, report.longrepr = "failed", f"{reason}, and --no-skips was given"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item):
    return _fail_if_skipped((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _fail_if_skipped((yield), collector.config)


@pytest.fixture(scope="session")
def django_db_modify_db_settings():
    """Each pytest process has its own folder and its own server, so the database needs no name of its own."""
    if ON_POSTGRES:
        settings.DATABASES["default"].update(database(shared_postgres().new_database(), settings.HOME))


@pytest.fixture(autouse=True, scope="session")
def tasks_run_at_once():
    app.conf.update(CELERY_TASK_ALWAYS_EAGER=True, CELERY_TASK_EAGER_PROPAGATES=True)


def signed_in(name, role):
    client = Client()
    client.force_login(Person.objects.create_user(name, password="a long password", role=role))
    return client


@pytest.fixture
def lead(db):
    return signed_in("lead", Role.LEAD)


@pytest.fixture
def viewer(db):
    return signed_in("viewer", Role.VIEWER)


@pytest.fixture
def api(db):
    """`api("read")` is a client whose token has those scopes."""

    def client(*scopes):
        _, secret = Token.objects.create_key(name="job", scopes=list(scopes))
        return Client(headers={"Authorization": f"Bearer {secret}"})

    return client


@pytest.fixture
def release(db, tmp_path):
    """Restore what b208d86 stored, set the clock to that day, and give a client that its lead has signed in to.

    The runs have yet to be derived again. It has its own people, so it doesn't go with `lead` or `viewer`.
    """
    with time_machine.travel(releases.STORED_AT):
        restore(releases.write_backup(tmp_path), overwrite=False)
        client = Client(headers={"Authorization": f"Bearer {releases.TOKEN}"})
        client.force_login(Person.objects.get(username="lead"))
        yield client


@pytest.fixture
def upgraded_release(release):
    """The same, once the runs have been derived again."""
    finish_rebuild()
    return release
