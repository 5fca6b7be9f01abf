"""Who may open a page."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeAlias

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

View: TypeAlias = Callable[..., HttpResponse]


def is_lead(request: HttpRequest) -> bool:
    return bool(getattr(request.user, "is_lead", False))


def for_readers(view: View) -> View:
    """Anyone signed in, or anyone at all where reading is public."""

    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if request.user.is_authenticated or (settings.PUBLIC_READ and request.method in ("GET", "HEAD")):
            return view(request, *args, **kwargs)
        return redirect_to_login(request.get_full_path())

    return guarded


def for_leads(view: View) -> View:
    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if not request.user.is_authenticated:
            return redirect_to_login(request.get_full_path())
        if not is_lead(request):
            raise PermissionDenied("Only a lead can do this.")
        return view(request, *args, **kwargs)

    return guarded


def posted_from(page: str, *arguments: str) -> Callable[[View], View]:
    """A lead's button. Opened as an address, as after a sign-in or a reload, it leads back to its page."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, **kwargs: Any) -> HttpResponse:
            if request.method == "POST":
                return view(request, **kwargs)
            return redirect(page, *(kwargs[name] for name in arguments))

        return for_leads(guarded)

    return decorate
