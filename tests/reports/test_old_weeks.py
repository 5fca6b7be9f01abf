"""A week that has ended keeps the advice and the exceptions that stood then."""

import pytest
import time_machine

from dialboard.profiles import changes
from dialboard.profiles.board import Board
from tests.support import block, post, text_of

REASON = "out of budget"


@pytest.fixture
def exception_in_week_30(lead):
    post(block(1, finished_at="2026-07-14"), block(2))
    with time_machine.travel("2026-07-13 12:00Z"):
        changes.adopt({}, "lead")
    with time_machine.travel("2026-07-21 12:00Z"):
        grant(lead)


def grant(lead):
    form = {"form": "exception", "version": Board().version, "to": "off", "days": 2, "reason": REASON}
    assert lead.post("/profiles/zone-2/qa_pass/", form).status_code == 302


def test_each_week_shows_the_exceptions_that_it_had(lead, api, exception_in_week_30):
    assert REASON in text_of(lead.get("/reports/2026-W30/"))
    assert "As the table stood on 26 July 2026." in text_of(lead.get("/reports/2026-W30/"))
    assert api("read").get("/api/v1/reports/2026-W30/").json()["advice"]["as_of"] == "2026-07-26"
    for url in ("/reports/2026-W29/", "/reports/2026-W31/", "/reports/2026-W29.md", "/"):
        assert REASON not in lead.get(url).text, url


def test_the_home_page_has_todays_exceptions_though_its_week_is_old(lead):
    post(block())
    changes.adopt({}, "lead")
    grant(lead)
    assert REASON in text_of(lead.get("/"))
    assert REASON not in text_of(lead.get("/reports/2026-W30/"))
