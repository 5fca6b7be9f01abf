import pytest
from django.test import Client

from dialboard.celery import app
from dialboard.team.models import Person, Role, Token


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
