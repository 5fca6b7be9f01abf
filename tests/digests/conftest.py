from datetime import UTC, datetime
from urllib.parse import urlsplit

import pytest

from dialboard.reports.models import Recipient
from tests.digests.acts import environment
from tests.digests.mail_server import MailServer
from tests.digests.slack_server import SlackServer


@pytest.fixture
def clock(db, time_machine):
    """It stands still on the Wednesday of 2026-W30."""
    time_machine.move_to(datetime(2026, 7, 22, 9, tzinfo=UTC), tick=False)
    return time_machine


@pytest.fixture
def stand_ins(monkeypatch):
    """Neither is up yet."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    servers = MailServer(), SlackServer()
    yield servers
    for server in servers:
        server.stop()


@pytest.fixture
def down(clock, stand_ins, monkeypatch, settings):
    """Both channels are set."""
    settings.PUBLIC_URL = urlsplit("https://dialboard.test")
    for name, value in environment(*stand_ins).items():
        monkeypatch.setenv(name, value)
    Recipient.objects.create(address="ada@acme.test")
    return stand_ins


@pytest.fixture
def channels(down):
    for server in down:
        server.start()
    return down


@pytest.fixture
def mail(channels):
    return channels[0]


@pytest.fixture
def slack(channels):
    return channels[1]
