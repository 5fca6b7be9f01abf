import logging
from datetime import timedelta

import pytest

from dialboard.reports.digests import outbox
from dialboard.reports.models import Delivery, Recipient
from postmortems.sources import web
from tests.digests.acts import BREACH, MINUTE, add_recipients, breach, heard, tick
from tests.digests.mail_server import PASSWORD
from tests.digests.slack_server import HANG, PATH, SECRET
from tests.services import free_port
from tests.support import text_of


def test_slacks_wait_is_obeyed_by_later_messages_too(slack, clock):
    slack.answers = [(429, "rate_limited", {"Retry-After": "300"})]
    breach(1)
    tick()
    clock.shift(4 * MINUTE)
    breach(2)
    tick(2)
    assert slack.requests == 1
    clock.shift(MINUTE)
    tick(3)
    assert slack.subjects == [BREACH] * 2


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        ((500, "rollup_error"), "Slack failed with HTTP 500."),
        ((429, ""), "Slack's rate limit was reached."),
        ((403, "action_prohibited"), "HTTP 403 (action_prohibited)."),
        ((410, "channel_is_archived"), "HTTP 410 (channel_is_archived)."),
        ((404, f"Cannot POST {PATH}"), "HTTP 404. Check that DIALBOARD_SLACK_WEBHOOK_URL"),
        ((302, "", {"Location": PATH}), "HTTP 302."),
    ],
)
def test_slacks_failure_is_shown_and_tried_again(channels, slack, clock, lead, caplog, answer, said):
    caplog.set_level(logging.INFO)
    slack.answers = [answer]
    breach()
    tick(2)
    page = text_of(lead.get("/digest/"))
    assert (slack.requests, said in page) == (1, True)
    assert SECRET not in page + caplog.text
    clock.shift(MINUTE)
    tick(2)
    assert heard(channels) == [BREACH]


def test_a_hang_costs_one_wait_a_channel_and_loses_nothing(mail, slack, clock, monkeypatch):
    add_recipients("bo", "cy")
    mail.hangs, slack.answers = True, [HANG]
    breach()
    with monkeypatch.context() as patch:
        patch.setattr(web, "TIMEOUT_SECONDS", 0.5)
        tick(3)
    assert list(Delivery.objects.order_by("pk").values_list("tries", flat=True)) == [1, 0, 0, 1]
    mail.hangs = False
    clock.shift(MINUTE)
    tick()
    assert (mail.subjects, slack.subjects) == ([BREACH] * 3, [BREACH])


def test_servers_that_were_down_get_it_when_they_come_back(down, clock, lead):
    breach()
    for _ in range(8):
        tick()
        clock.shift(MINUTE)
    assert [each.tries for each in Delivery.objects.all()] == [4, 4]
    page = text_of(lead.get("/digest/"))
    assert "The mail server could not be reached" in page
    assert "Slack could not be reached" in page
    for server in down:
        server.start()
    clock.shift(7 * MINUTE)
    tick(2)
    assert heard(down) == [BREACH]


def test_a_message_is_given_up_after_a_week(down, clock, lead):
    breach()
    tick()
    clock.shift(timedelta(7))
    for server in down:
        server.start()
    tick(2)
    assert BREACH not in heard(down)
    assert text_of(lead.get("/digest/")).count(f"{BREACH} not sent") == 2


def test_a_refused_address_holds_up_no_other_and_is_retried_only_if_that_may_help(mail, clock, lead):
    add_recipients("bo", "cy")
    mail.refusals = {"ada@acme.test": "550 5.1.1 No such user", "bo@acme.test": "450 4.2.0 Greylisted"}
    breach()
    tick()
    assert [each["To"] for each in mail.received] == ["cy@acme.test"]
    mail.refusals = {}
    clock.shift(MINUTE)
    tick()
    assert [each["To"] for each in mail.received] == ["cy@acme.test", "bo@acme.test"]
    assert "refused the address (code 550). Check its spelling." in text_of(lead.get("/digest/"))


@pytest.mark.parametrize(
    "refusal",
    [
        "554 5.7.1 <ada@acme.test>: Relay access denied",
        "550 5.7.1 Unable to relay",
        "553 5.7.1 Sender address rejected: not owned by user",
        "550 5.7.54 SMTP; Unable to relay recipient in non-accepted domain",
        "553 5.1.8 Sender address rejected: Domain not found",
        "504 5.5.2 Helo command rejected: need fully-qualified hostname",
        "552 5.3.4 Message size exceeds fixed limit",
        "454 4.7.1 Relay access denied",
        "554 Transaction failed",
        "503 This mail server requires authentication",
        "535 Authentication failed",
        "421 4.3.2 Shutting down",
    ],
)
def test_a_refusal_to_relay_is_a_fault_of_the_channel_and_loses_nothing(mail, clock, lead, refusal):
    add_recipients("bo")
    mail.refusals = dict.fromkeys(Recipient.addresses(), refusal)
    breach()
    tick(2)
    page = text_of(lead.get("/digest/"))
    assert (mail.asked_for, page.count(f"{BREACH} waiting")) == (["ada@acme.test"], 2)
    assert f"(code {refusal[:3]})" in page
    assert "refused the address" not in page
    mail.refusals = {}
    clock.shift(MINUTE)
    tick()
    assert mail.subjects == [BREACH] * 2


def test_a_policy_against_one_address_holds_up_the_others_for_one_pause_only(mail, clock):
    add_recipients("bo")
    mail.refusals = {"ada@acme.test": "554 5.7.1 Recipient address rejected: Access denied"}
    breach()
    tick()
    clock.shift(MINUTE)
    tick()
    assert [each["To"] for each in mail.received] == ["bo@acme.test"]


@pytest.mark.parametrize(
    ("refusal", "is_kept"),
    [
        ("550 relay not permitted", True),
        ("553 sorry, that domain isn't in my list of allowed rcpthosts", True),
        ("550 5.1.0 Sender address rejected: User unknown", True),
        ("452 4.2.2 Mailbox full", True),
        ("554 5.1.1 Unknown user", False),
        ("501 5.1.3 Bad recipient address syntax", False),
        ("556 5.1.10 Domain does not accept mail", False),
        ("550 5.2.1 Account disabled", False),
    ],
)
def test_a_copy_is_given_up_only_if_the_status_blames_the_mailbox(mail, clock, refusal, is_kept):
    add_recipients("bo")
    mail.refusals = {"ada@acme.test": refusal}
    breach()
    tick()
    assert [each["To"] for each in mail.received] == ["bo@acme.test"]
    mail.refusals = {}
    clock.shift(MINUTE)
    tick()
    assert ("ada@acme.test" in [each["To"] for each in mail.received]) == is_kept


def test_a_wrong_password_is_not_tried_for_every_address_nor_shown(mail, clock, lead, caplog):
    add_recipients("bo", "cy")
    mail.password = "another"
    breach()
    tick(3)
    assert sum(each.tries for each in Delivery.objects.all()) == 1
    page = text_of(lead.get("/digest/"))
    assert "refused the sign-in (code 535). Check the user and password" in page
    assert PASSWORD not in page + caplog.text
    mail.password = PASSWORD
    clock.shift(MINUTE)
    tick()
    assert mail.subjects == [BREACH] * 3


def test_a_missing_sign_in_is_not_blamed_on_the_address(mail, clock, monkeypatch):
    monkeypatch.setenv("DIALBOARD_EMAIL_URL", f"smtp://127.0.0.1:{mail.port}")
    breach()
    tick()
    assert "(code 530). Check the user and password" in Delivery.objects.get(channel="email").problem
    monkeypatch.setenv("DIALBOARD_EMAIL_URL", mail.url())
    clock.shift(MINUTE)
    tick()
    assert mail.subjects == [BREACH]


def test_an_address_taken_off_the_list_gets_nothing_that_was_waiting(down, clock):
    breach()
    tick()
    Recipient.objects.all().delete()
    down[0].start()
    clock.shift(MINUTE)
    tick()
    assert (down[0].asked_for, Delivery.objects.get(channel="email").due_at) == ([], None)


def test_a_crash_in_mid_send_gives_a_second_copy_with_the_same_id(mail, clock, monkeypatch):
    def crash(delivery):
        raise SystemExit

    breach()
    with monkeypatch.context() as patch:
        patch.setattr(Delivery, "save", crash)
        with pytest.raises(SystemExit):
            tick()
    tick()
    assert len(mail.received) == 1
    clock.shift(outbox.LEASE)
    tick(2)
    first, second = mail.received
    assert first["Message-ID"] == second["Message-ID"]


@pytest.mark.parametrize("scheme", ["socks5", "socks5h", "socks4", "socks"])
def test_a_socks_proxy_that_cannot_be_used_holds_up_only_slack_and_loses_nothing(channels, clock, monkeypatch, scheme):
    mail, slack = channels
    breach()
    with monkeypatch.context() as patch:
        for name in ("no_proxy", "NO_PROXY", "http_proxy", "HTTP_PROXY"):
            patch.delenv(name, raising=False)
        patch.setenv("all_proxy", f"{scheme}://127.0.0.1:{free_port()}")
        tick()
    assert (mail.subjects, slack.subjects) == ([BREACH], [])
    assert "proxy" in Delivery.objects.get(channel="slack").problem
    clock.shift(MINUTE)
    tick()
    assert heard(channels) == [BREACH]
