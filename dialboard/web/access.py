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
    """Open a page to anyone who is signed in, or to anyone at all where reading is public."""

    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        is_public = settings.PUBLIC_READ and request.method in ("GET", "HEAD")
        if is_public or request.user.is_authenticated:
            return view(request, *args, **kwargs)
        return redirect_to_login(request.get_full_path())

    return guarded


def for_leads(view: View) -> View:
    """Open a page to leads alone."""

    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if not request.user.is_authenticated:
            return redirect_to_login(request.get_full_path())
        if not is_lead(request):
            raise PermissionDenied("Only a lead can do this.")
        return view(request, *args, **kwargs)

    return guarded


def posted_from(page: str, *arguments: str) -> Callable[[View], View]:
    """Make a view the target of a lead's form. A GET, as after a sign-in, leads back to the form's `page`.

    `arguments` names those of the view's arguments that the page's address takes.
    """

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, **kwargs: Any) -> HttpResponse:
            if request.method == "POST":
                return view(request, **kwargs)
            values = [kwargs[name] for name in arguments]
            return redirect(page, *values)

        return for_leads(guarded)

    return decorate
