"""The Team page: people and tokens."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.hashers import make_password
from django.core.exceptions import BadRequest, PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.views.decorators.cache import never_cache

from dialboard.web.access import for_leads, posted_from
from dialboard.web.action_forms import page_with_forms, show_refusal
from dialboard.web.addresses import origin
from dialboard.web.submissions import ShownOnce
from postmortems.parsing.tree import printable
from postmortems.transactions import write_transaction

from .forms import PersonForm, RevokeTokensForm, TokenForm
from .models import Invitation, Person, Role, Token

_TEMPLATE = "accounts/team.html"


def _context(**shown: Any) -> dict[str, Any]:
    usual = {
        "people": Person.objects.order_by("username"),
        "tokens": Token.objects.select_related("maker").order_by("revoked", "-created"),
        "person_form": PersonForm(),
        "token_form": TokenForm(),
    }
    return usual | shown


def _tokens_left_by(name: str) -> QuerySet[Token]:
    """Return the working tokens that a removed person may hold: their own, and any whose maker isn't recorded."""
    ownerless = Token.objects.filter(revoked=False, maker=None, from_command_line=False)
    return ownerless.filter(maker_name__in=[name, ""]).order_by("-maker_name", "-created")


@for_leads
@never_cache
def team(request: HttpRequest) -> HttpResponse:
    """Show people and tokens. With `?removed=NAME`, also offer to revoke the tokens that this person left."""
    context = _context()
    removed = printable(request.GET.get("removed", ""))
    if removed:
        context["removed"] = removed
        context["tokens_left"] = _tokens_left_by(removed)
    return page_with_forms(request, _TEMPLATE, context, RevokeTokensForm(request))


def _show_secret(request: HttpRequest, said_on_repeat: str, **shown: Any) -> HttpResponse:
    """Return the Team page with a new link or token. It is drawn at once, so the secret is never stored."""
    page = render_to_string(_TEMPLATE, _context(**shown), request)
    return ShownOnce(page, reverse("team"), said_on_repeat)


def _show_new_link(request: HttpRequest, person: Person) -> HttpResponse:
    link = origin(request) + Invitation.issue(person)
    said_on_repeat = f"The link for {person} was made, and is shown only once. If you missed it, press “New link”."
    return _show_secret(request, said_on_repeat, invited=person, link=link)


@posted_from("team")
@write_transaction()
def add_person(request: HttpRequest) -> HttpResponse:
    form = PersonForm(request.POST, instance=Person(password=make_password(None)))
    if not form.is_valid():
        show_refusal(request, form)
        return render(request, _TEMPLATE, _context(person_form=form))
    return _show_new_link(request, form.save())


def _remove(request: HttpRequest, person: Person) -> HttpResponse:
    may_hold_tokens = person.is_lead or person.tokens.exists()
    person.delete()
    messages.success(request, f"Removed {person}.")
    if may_hold_tokens and _tokens_left_by(person.username).exists():
        return redirect(reverse("team", query={"removed": person.username}))
    return redirect("team")


def _refuse(request: HttpRequest, cause: str) -> HttpResponse:
    messages.error(request, cause)
    return redirect("team")


@posted_from("team")
@write_transaction()
def change_person(request: HttpRequest, pk: int) -> HttpResponse:
    """Do what the pressed button says: make a new link, give a role, or remove the person."""
    # Two leads who demote each other at once would leave none.
    if not Person.objects.filter(pk=request.user.pk or 0, role=Role.LEAD).exists():
        raise PermissionDenied("You are no longer a lead.")
    person = Person.objects.filter(pk=pk).first()
    if person is None:
        return _refuse(request, "Nothing was changed, because that person has been removed.")
    action = request.POST.get("action")
    if action == "link":
        return _show_new_link(request, person)
    if person == request.user:
        return _refuse(request, "Another lead must change or remove you, so that the team always has one.")
    if action == "remove":
        return _remove(request, person)
    if action not in Role.values:
        raise BadRequest("That can't be done to a person. Reload the page and try again.")
    Person.objects.filter(pk=pk).update(role=action)
    messages.success(request, f"{person} is now a {action}.")
    return redirect("team")


@posted_from("team")
def add_token(request: HttpRequest) -> HttpResponse:
    form = TokenForm(request.POST)
    if not form.is_valid():
        show_refusal(request, form)
        return render(request, _TEMPLATE, _context(token_form=form))
    maker = request.user
    token, secret = Token.objects.create_key(maker=maker, maker_name=maker.get_username(), **form.cleaned_data)
    said_on_repeat = (
        f"The token {token.name} was made, and is shown only once. If you missed it, revoke it and make another."
    )
    return _show_secret(request, said_on_repeat, token=token, secret=secret)


@posted_from("team")
def revoke_token(request: HttpRequest, prefix: str) -> HttpResponse:
    token = get_object_or_404(Token, prefix=prefix)
    token.revoked = True
    token.save(update_fields=["revoked"])
    messages.success(request, f"Revoked {token.name}.")
    return redirect("team")
