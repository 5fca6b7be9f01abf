import pytest

from dialboard.reports.models import Delivery, Recipient
from tests.digests.acts import DIGEST, MONDAY, add_recipients, heard, last_said, tick
from tests.profiles.acts import run
from tests.support import text_of
from tests.web.forms import drawn_form


@pytest.fixture(autouse=True)
def a_closed_week(clock):
    run(3)
    clock.move_to(MONDAY)


def press(client, form, **fields):
    return text_of(client.post("/digest/", {"form": form, **fields}, follow=True))


def test_the_preview_and_the_test_say_what_the_digest_will_and_do_not_use_it_up(channels, mail, lead):
    page = lead.get("/digest/")
    lines = page.context["preview"].lines
    assert "Review cost: unknown. 3 runs." in text_of(page)
    assert heard(channels) == []
    for channel in ("email", "slack"):
        assert "the test was sent" in press(lead, "test", channel=channel)
    last_said(channels, *lines)
    tick()
    assert heard(channels) == [f"Test: {DIGEST}", DIGEST]
    assert mail.texts[0] == mail.texts[1]


def test_only_a_lead_may_look_or_press(channels, viewer, client, settings):
    settings.PUBLIC_READ = True
    for who, status in ((viewer, 403), (client, 302)):
        assert who.get("/digest/").status_code == status
        assert who.post("/digest/", {"form": "test", "channel": "slack"}).status_code == status
        assert who.post("/digest/", {"form": "recipients", "addresses": "eve@acme.test"}).status_code == status
    assert (heard(channels), Recipient.addresses()) == ([], ["ada@acme.test"])


def test_a_channel_that_is_off_says_what_to_set(lead):
    page = press(lead, "test", channel="slack")
    assert "Slack has nowhere to send to" in page
    assert "Off. Set DIALBOARD_EMAIL_URL and DIALBOARD_EMAIL_FROM" in page


def test_email_with_no_sender_is_not_called_on(channels, lead, monkeypatch):
    monkeypatch.delenv("DIALBOARD_EMAIL_FROM")
    assert "Email Set DIALBOARD_EMAIL_FROM" in text_of(lead.get("/digest/"))


def test_the_demos_button_sends_nothing(channels, lead, settings):
    settings.DEMO = True
    for channel in ("email", "slack"):
        assert "The demo sends nothing" in press(lead, "test", channel=channel)
    assert heard(channels) == []


def test_a_test_names_a_refused_address_and_says_that_the_rest_went(mail, lead):
    add_recipients("bo")
    mail.refusals = {"ada@acme.test": "550 No such user"}
    page = press(lead, "test", channel="email")
    assert "ada@acme.test: The mail server refused the address (code 550)" in page
    assert "sent to 1 of 2 addresses" in page


def test_a_test_that_fails_in_part_leads_back_to_the_page_so_that_a_reload_sends_nothing(mail, lead):
    add_recipients("bo")
    mail.refusals = {"ada@acme.test": "550 No such user"}
    assert lead.post("/digest/", {"form": "test", "channel": "email"}).url == "/digest/"


def test_a_test_stops_at_a_wrong_password_and_is_not_queued(mail, lead):
    add_recipients("bo", "cy")
    mail.password = "another"
    assert press(lead, "test", channel="email").count("refused the sign-in") == 1
    assert not Delivery.objects.exists()


def test_the_page_says_what_the_first_address_gets(lead):
    assert "first address or webhook that you set up gets last week's digest at once" in text_of(lead.get("/digest/"))


def test_a_double_click_sends_one_test(mail, lead):
    fields = drawn_form(lead.get("/digest/"), "Test Email")
    for _ in range(2):
        lead.post("/digest/", fields)
    assert mail.subjects == [f"Test: {DIGEST}"]


def test_a_stale_page_does_not_overwrite_newer_addresses(lead):
    add_recipients("ada", "bo")
    first_tab = drawn_form(lead.get("/digest/"), "Save")
    second_tab = drawn_form(lead.get("/digest/"), "Save")
    saved = lead.post("/digest/", first_tab | {"addresses": "ada@acme.test\r\ncy@acme.test"}, follow=True)
    assert "Saved 2 addresses." in text_of(saved)

    refused = lead.post("/digest/", second_tab | {"addresses": "di@acme.test"})
    assert Recipient.addresses() == ["ada@acme.test", "cy@acme.test"]
    assert "saved meanwhile: ada@acme.test; cy@acme.test" in text_of(refused)
    lead.post("/digest/", drawn_form(refused, "Save"))
    assert Recipient.addresses() == ["di@acme.test"]


def test_addresses_are_read_as_people_paste_them(lead):
    press(lead, "recipients", addresses='"Lee, Ada" <ada@acme.test>, bo@acme.test;\r\nADA@acme.test\r\ncy@acme.test,')
    assert Recipient.addresses() == ["ada@acme.test", "bo@acme.test", "cy@acme.test"]
    press(lead, "recipients", addresses="")
    assert Recipient.addresses() == []


@pytest.mark.parametrize(
    "typed",
    ["ada", "ada lee@acme.test", "a@acme.test b@acme.test", "(nobody)", "\n".join(f"{n}@acme.test" for n in range(51))],
    ids=["no domain", "a space", "two with a space", "a comment", "too many"],
)
def test_a_bad_list_changes_nothing(lead, typed):
    add_recipients("bo")
    assert "Nothing was changed" in press(lead, "recipients", addresses=typed)
    assert Recipient.addresses() == ["bo@acme.test"]
