"""Two leads on the same pages at once, each in a browser of their own."""

import re

import pytest
from playwright.sync_api import expect

from tests.processes import serving, sql
from tests.support import block

PASSWORD = "a long password"


@pytest.fixture
def server(tmp_path):
    with serving(tmp_path) as server:
        yield server
    assert "ERROR" not in server.output


@pytest.fixture
def leads(server, new_page):
    """The pages of ada, who is the first lead, and of bo, whom she invites."""
    ada = new_page()
    ada.goto(server.link)
    ada.get_by_label("Username").fill("ada")
    ada.get_by_label("Password", exact=True).fill(PASSWORD)
    ada.get_by_label("Password confirmation").fill(PASSWORD)
    press(ada, "Create the account")
    ada.goto(f"{server.url}/team/")
    ada.get_by_label("Username").fill("bo")
    ada.get_by_label("Role").select_option("lead")
    press(ada, "Add")

    bo = new_page()
    bo.goto(ada.locator("#link").inner_text())
    bo.get_by_label("New password", exact=True).fill(PASSWORD)
    bo.get_by_label("New password confirmation").fill(PASSWORD)
    press(bo, "Set the password")
    yield ada, bo
    ada.close()
    bo.close()


def press(page, name, within="body"):
    with page.expect_navigation():
        page.locator(within).get_by_role("button", name=name, exact=True).first.click()


def expect_message(page, text):
    message = page.locator(".messages")
    expect(message).to_contain_text(text)
    expect(message).to_be_in_viewport()


def open_for_both(leads, url):
    for page in leads:
        page.goto(url)


def test_neither_overwrites_what_the_other_saved(server, leads):
    ada, bo = leads
    open_for_both(leads, f"{server.url}/settings/")
    ada.get_by_label("Single prices").fill("gpt* = 10\ncodex = 2")
    press(ada, "Save")
    expect_message(ada, "Saved.")
    bo.get_by_label("Currency", exact=True).fill("€")
    press(bo, "Save")
    expect_message(bo, "“Single prices” changed after you opened the page")
    expect(bo.get_by_label("Currency", exact=True)).to_have_value("€")
    expect(bo.get_by_label("Single prices")).to_have_value(re.compile(r"gpt\* = 10"))
    press(bo, "Save")
    expect_message(bo, "Saved.")
    ada.reload()
    expect(ada.get_by_label("Currency", exact=True)).to_have_value("€")
    expect(ada.get_by_label("Single prices")).to_have_value(re.compile(r"gpt\* = 10"))

    open_for_both(leads, f"{server.url}/digest/")
    ada.get_by_label("Email it to").fill("ada@team.example")
    press(ada, "Save")
    bo.get_by_label("Email it to").fill("bo@team.example")
    press(bo, "Save")
    expect_message(bo, "changed after you opened the page")
    expect(bo.get_by_text("saved meanwhile: ada@team.example")).to_be_in_viewport()
    expect(bo.get_by_label("Email it to")).to_have_value("bo@team.example")
    assert sql(server.home, "SELECT address FROM reports_recipient") == [("ada@team.example",)]


def test_only_one_adopts_the_table_and_a_change_to_an_old_version_is_refused(server, leads):
    ada, bo = leads
    assert server.request("/api/v1/postmortems/", block().encode(), server.token("ingest"))[0] == 201
    open_for_both(leads, f"{server.url}/profiles/")
    for page in leads:
        page.locator("#adopt").get_by_label("Reason").fill("It is what we run.")
        press(page, "Adopt")
    expect(ada.locator(".messages .success")).to_be_in_viewport()
    expect(bo.locator(".messages .error")).to_be_in_viewport()

    ada.goto(f"{server.url}/profiles/zone-2/qa_pass/?to=full")
    bo.goto(f"{server.url}/profiles/zone-2/plan_passes/?to=3")
    for page in leads:
        page.locator("#set-form").get_by_label("Reason").fill("A defect escaped.")
        press(page, "Apply", within="#set-form")
    expect_message(ada, "version 2")
    expect_message(bo, "Refused")
    expect(bo.locator("#set-form").get_by_label("Reason")).to_have_value("A defect escaped.")
    press(bo, "Apply", within="#set-form")
    expect_message(bo, "version 3")


def test_a_double_click_makes_one_token_and_it_is_revoked_with_its_maker(server, leads):
    ada, bo = leads
    open_for_both(leads, f"{server.url}/team/")
    bo.get_by_label("Name", exact=True).fill("nightly")
    bo.get_by_label("read: runs and reports").check()
    bo.get_by_role("button", name="Make the token").dblclick()
    token = bo.locator("#secret").inner_text()
    bo.reload()
    expect_message(bo, "nothing was done twice")
    assert sql(server.home, "SELECT name FROM team_token") == [("nightly",)]
    assert server.request("/api/v1/runs/", token=token)[0] == 200

    press(ada, "Remove")
    expect(ada.locator("#tokens-left")).to_contain_text("by bo, who was removed · last used")
    press(ada, "Revoke the ticked tokens")
    expect_message(ada, "Revoked 1 token.")
    assert server.request("/api/v1/runs/", token=token)[0] == 401

    press(bo, "Remove")
    expect(bo.locator("h1")).to_have_text("Sign in")
    assert sql(server.home, "SELECT username FROM team_person") == [("ada",)]
