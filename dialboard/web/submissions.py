"""Make each form act once, however often a browser sends it.

`{% form_guard %}` puts a random id in a form. The first request with that id and the same values claims a row, and
the view runs. If the view acts, the row keeps its outcome, and every repeat gets that outcome. If it refuses, the row
is released. No transaction is open meanwhile, so a slow view holds up nobody but its own repeats.
"""

import hashlib
import json
import time
from contextlib import suppress
from dataclasses import dataclass

from django.contrib import messages
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils import timezone
from django.utils.cache import add_never_cache_headers
from django.utils.crypto import salted_hmac
from django.utils.deprecation import MiddlewareMixin

from . import errors
from .access import View, is_lead
from .models import Submission

ID_FIELD = "submission"
SECONDS_TO_WAIT = 20
_SECONDS_BETWEEN_LOOKS = 0.1
_CLAIM = "dialboard.submission"


@dataclass(frozen=True)
class FormOutcome:
    next_page: str
    confirmation: str


class ShownOnce(HttpResponse):
    """A page that shows a secret. A repeat of its form leads to `next_page` with `confirmation`, and no secret."""

    def __init__(self, page: str, next_page: str, confirmation: str) -> None:
        super().__init__(page)
        self.outcome = FormOutcome(next_page, confirmation)
        add_never_cache_headers(self)


def _digest(request: HttpRequest) -> str:
    """Return a hash of all that was sent. A form that is edited and sent again is thus a new submission."""
    sent: list[object] = [request.user.pk, request.path, sorted(request.POST.lists())]
    for name, uploads in sorted(request.FILES.lists()):
        for upload in uploads:
            content = hashlib.sha256()
            for chunk in upload.chunks():
                content.update(chunk)
            upload.seek(0)
            sent.append([name, content.hexdigest()])
    return salted_hmac(__name__, json.dumps(sent), algorithm="sha256").hexdigest()


def _claim(digest: str) -> Submission | None:
    """Return None if this request may act, or else the earlier submission, after waiting for it to end."""
    deadline = time.monotonic() + SECONDS_TO_WAIT
    while True:
        submission, is_new = Submission.objects.get_or_create(digest=digest)
        if is_new:
            return None
        if submission.next_page or time.monotonic() > deadline:
            return submission
        time.sleep(_SECONDS_BETWEEN_LOOKS)


def _answer_repeat(request: HttpRequest, earlier: Submission) -> HttpResponse:
    if not earlier.next_page:
        return errors.still_working(request)
    # Reading the messages drops the first answer's confirmation, if the browser got that far.
    list(messages.get_messages(request))
    messages.success(request, f"{earlier.confirmation} The form was sent again, and nothing was done twice.".strip())
    return HttpResponseRedirect(earlier.next_page)


def _outcome(request: HttpRequest, response: HttpResponse) -> FormOutcome | None:
    """Return what a view did, or None if it refused. A view that acts redirects, and its last message is no error."""
    if isinstance(response, ShownOnce):
        return response.outcome
    if not isinstance(response, HttpResponseRedirect):
        return None
    storage = messages.get_messages(request)
    pending = list(storage)
    storage.used = False  # type: ignore[union-attr]
    if not pending:
        return FormOutcome(response.url, "")
    if pending[-1].level == messages.ERROR:
        return None
    return FormOutcome(response.url, str(pending[-1]))


def _settle(digest: str, outcome: FormOutcome | None) -> None:
    claimed = Submission.objects.filter(digest=digest)
    if outcome is None:
        claimed.delete()
        return
    claimed.update(next_page=outcome.next_page, confirmation=outcome.confirmation)
    Submission.objects.filter(received_at__lt=timezone.now() - Submission.LIFETIME).delete()


class ActOnce(MiddlewareMixin):
    """Let a lead's form through to its view once. Other people only sign in and set passwords, which can't double."""

    def process_view(self, request: HttpRequest, view: View, *arguments: object) -> HttpResponse | None:
        # The API is exempt from CSRF checks, and reads its bodies itself.
        if request.method != "POST" or getattr(view, "csrf_exempt", False):
            return None
        try:
            if ID_FIELD not in request.POST or not is_lead(request):
                return None
            digest = _digest(request)
            earlier = _claim(digest)
        except (OperationalError, InterfaceError) as error:
            return errors.database_failed(request, error)
        if earlier:
            return _answer_repeat(request, earlier)
        request.META[_CLAIM] = digest
        return None

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if _CLAIM in request.META:
            # The view's answer is true even if the database has failed since.
            with suppress(OperationalError, InterfaceError):
                _settle(request.META[_CLAIM], _outcome(request, response))
        return response
