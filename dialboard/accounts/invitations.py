"""One-time links: the first lead's account, a person's password, the demo's sign-in."""

from axes.utils import reset
from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.forms import SetPasswordForm
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from .forms import FirstLeadForm
from .models import Invitation, Person, Role

_BACKEND = "django.contrib.auth.backends.ModelBackend"
_SPENT = "This link has been used or has expired. Ask a lead for a new one."


@never_cache
def join(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = Invitation.find(secret)
    if not invitation or (invitation.person is None and Person.lead_exists()):
        raise Http404(_SPENT)
    if settings.DEMO and invitation.person and invitation.person.is_lead:
        login(request, invitation.person, _BACKEND)
        return redirect("home")
    data = request.POST if request.method == "POST" else None
    form: SetPasswordForm[Person] | FirstLeadForm
    form = (
        SetPasswordForm(invitation.person, data)
        if invitation.person
        else FirstLeadForm(data, instance=Person(role=Role.LEAD))
    )
    if not form.is_valid():
        return render(request, "accounts/join.html", {"form": form, "person": invitation.person})
    with transaction.atomic():
        if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
            raise Http404(_SPENT)
        person = form.save()
    reset(username=person.username)
    login(request, person, _BACKEND)
    return redirect("home")
