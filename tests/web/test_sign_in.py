"""The limit on wrong passwords."""

from datetime import timedelta
from io import StringIO

import pytest
from axes.models import AccessAttempt
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from dialboard.accounts.models import Person
from tests.support import text_of

RIGHT = "a long password"


def sign_in(name, password=RIGHT, url="/sign-in/", headers=None, **more):
    return Client().post(url, {"username": name, "password": password, **more}, headers=headers)


def fail(name, times):
    return [sign_in(name, "a wrong guess").status_code for _ in range(times)]


@pytest.fixture
def locked(viewer):
    assert fail("viewer", 5) == [200, 200, 200, 200, 429]


def test_the_sixth_try_is_refused_even_with_the_right_password(locked):
    response = sign_in("viewer")
    assert response.status_code == 429
    assert "Too many wrong passwords. Wait 15 minutes, or ask a lead for a new link." in text_of(response)


@pytest.mark.parametrize("name", [" viewer ", "ｖｉｅｗｅｒ"])
def test_another_spelling_of_the_name_is_locked_too(locked, name):
    assert sign_in(name).status_code == 429


def test_other_people_and_open_sessions_go_on(locked, lead, viewer):
    assert sign_in("lead").status_code == 302
    assert viewer.get("/").status_code == 200
    assert sign_in("viewer").status_code == 429


def test_the_lock_ends_however_often_it_is_tried(locked, time_machine):
    start = timezone.now()
    time_machine.move_to(start + timedelta(minutes=14))
    assert fail("viewer", 1) == [429]
    time_machine.move_to(start + timedelta(minutes=15, seconds=1))
    assert sign_in("viewer").status_code == 302


def test_a_new_link_ends_the_lock(locked, lead):
    link = lead.post(f"/team/people/{Person.objects.get(username='viewer').pk}/", {"action": "link"}).context["link"]
    Client().post(link, {"new_password1": "another long one", "new_password2": "another long one"})
    assert sign_in("viewer", "another long one").status_code == 302


def test_signing_in_starts_the_count_again(viewer):
    for _ in range(2):
        assert fail("viewer", 4) == [200] * 4
        assert sign_in("viewer").status_code == 302


def test_no_password_is_kept(locked):
    assert "a wrong guess" not in str(list(AccessAttempt.objects.values()))


@pytest.mark.parametrize(
    "name", ["", " ", "\0", "a\0b", "x" * 150, "x" * 5000, "ﷺ" * 150, "🙂", "%s {0}", "a\nb"], ids=len
)
def test_an_odd_name_is_refused_and_locks_no_one_else(viewer, name):
    assert set(fail(name, 6)) <= {200, 429}
    assert sign_in("viewer").status_code == 302


@pytest.mark.parametrize("odd", ["\0", "x" * 5000], ids=len)
def test_whatever_else_a_wrong_try_sends_it_is_counted(viewer, odd):
    sent = {"url": f"/sign-in/?next={odd}", "headers": dict.fromkeys(["User-Agent", "Accept"], "x" * 5000), "next": odd}
    assert [sign_in("viewer", "wrong", **sent).status_code for _ in range(5)] == [200, 200, 200, 200, 429]


def test_changepassword_ends_the_lock_of_that_person_alone(locked, lead, monkeypatch):
    fail("lead", 5)
    monkeypatch.setattr("getpass.getpass", lambda prompt: "another long one")
    call_command("changepassword", "viewer", stdout=StringIO())
    assert sign_in("viewer", "another long one").status_code == 302
    assert sign_in("lead").status_code == 429


def test_the_sign_in_and_lock_out_pages_name_that_command(locked, client):
    for response in (client.get("/sign-in/"), sign_in("viewer")):
        assert "dialboard changepassword NAME" in text_of(response)


def test_a_new_password_and_signing_out_are_confirmed(viewer):
    passwords = {"old_password": RIGHT, "new_password1": "another long one", "new_password2": "another long one"}
    assert "Your password is changed." in text_of(viewer.post("/password/", passwords, follow=True))
    assert "You are signed out." in text_of(viewer.post("/sign-out/", follow=True))
