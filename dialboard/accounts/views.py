"""The Team page: people and tokens."""

from django.contrib import messages
from django.contrib.auth.hashers import make_password
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache

from dialboard.web.access import for_leads, posted_from
from postmortems.transactions import write_transaction

from .forms import PersonForm, TokenForm
from .models import Invitation, Person, Role, Token


@for_leads
@never_cache
def team(request: HttpRequest, **context: object) -> HttpResponse:
    """A new link or token comes in `context`: it is shown once, and never stored in the session."""
    page = {
        "people": Person.objects.order_by("username"),
        "tokens": Token.objects.order_by("revoked", "-created"),
        "person_form": PersonForm(),
        "token_form": TokenForm(),
    }
    return render(request, "accounts/team.html", page | context)


def _with_link(request: HttpRequest, person: Person) -> HttpResponse:
    return team(request, invited=person, link=request.build_absolute_uri(Invitation.issue(person)))


@posted_from("team")
def add_person(request: HttpRequest) -> HttpResponse:
    form = PersonForm(request.POST, instance=Person(password=make_password(None)))
    return _with_link(request, form.save()) if form.is_valid() else team(request, person_form=form)


@posted_from("team")
@write_transaction()
def change_person(request: HttpRequest, pk: int) -> HttpResponse:
    # Two leads who demote each other at once would leave none.
    if not Person.objects.filter(pk=request.user.pk or 0, role=Role.LEAD).exists():
        raise PermissionDenied("You are no longer a lead.")
    person, action = get_object_or_404(Person, pk=pk), request.POST.get("action")
    if action == "link":
        return _with_link(request, person)
    if person == request.user:
        messages.error(request, "Another lead must change or remove you, so that the team always has one.")
    elif action == "remove":
        person.delete()
        messages.success(request, f"Removed {person}.")
    elif action in Role.values:
        Person.objects.filter(pk=pk).update(role=action)
        messages.success(request, f"{person} is now a {action}.")
    return redirect("team")


@posted_from("team")
def add_token(request: HttpRequest) -> HttpResponse:
    form = TokenForm(request.POST)
    if not form.is_valid():
        return team(request, token_form=form)
    token, secret = Token.objects.create_key(**form.cleaned_data)
    return team(request, token=token, secret=secret)


@posted_from("team")
def revoke_token(request: HttpRequest, prefix: str) -> HttpResponse:
    token = get_object_or_404(Token, prefix=prefix)
    token.revoked = True
    token.save()
    messages.success(request, f"Revoked {token.name}.")
    return redirect("team")
