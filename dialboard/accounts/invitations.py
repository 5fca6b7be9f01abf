"""One-time links: the first lead's account, a person's password, the demo's sign-in."""

from axes.utils import reset as end_lock_out
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.forms import SetPasswordForm
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from .forms import FirstLeadForm
from .models import Invitation, Person, Role

_BACKEND = "django.contrib.auth.backends.ModelBackend"
_SPENT = "This link has been used or has expired. Ask a lead for a new one. If you just set your password, sign in."


def _open_invitation(secret: str) -> Invitation:
    """Return a link's invitation, or raise Http404. The first lead's link is void once there is a lead."""
    invitation = Invitation.find(secret)
    if invitation is None:
        raise Http404(_SPENT)
    if invitation.person is None and Person.lead_exists():
        raise Http404(_SPENT)
    return invitation


def _form(request: HttpRequest, person: Person | None) -> "SetPasswordForm[Person] | FirstLeadForm":
    data = request.POST if request.method == "POST" else None
    if person:
        return SetPasswordForm(person, data)
    return FirstLeadForm(data, instance=Person(role=Role.LEAD))


@never_cache
def join(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = _open_invitation(secret)
    if settings.DEMO and invitation.person and invitation.person.is_lead:
        login(request, invitation.person, _BACKEND)
        return redirect("home")
    form = _form(request, invitation.person)
    if not form.is_valid():
        return render(request, "accounts/join.html", {"form": form, "person": invitation.person})
    with transaction.atomic():
        spent_now, _ = Invitation.objects.filter(pk=invitation.pk).delete()
        if not spent_now:
            raise Http404(_SPENT)
        person = form.save()
    end_lock_out(username=person.username)
    login(request, person, _BACKEND)
    messages.success(request, f"Your password is set, and you are signed in as {person}.")
    return redirect("home")
