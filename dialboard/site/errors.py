"""Errors that name their cause: JSON under /api/, a page elsewhere."""

from http import HTTPStatus

from django.core.exceptions import BadRequest, DisallowedHost, RequestDataTooBig
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from postmortems.parsing.errors import TooLargeError


def _error(request: HttpRequest, status: int, detail: str) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": detail}, status=status)
    # Without the request, so that the page needs neither the database nor a valid host.
    page = render_to_string("error.html", {"title": HTTPStatus(status).phrase.capitalize(), "detail": detail})
    return HttpResponse(page, status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, RequestDataTooBig):
        return _error(request, 413, f"Not stored: {TooLargeError()}.")
    if isinstance(exception, DisallowedHost):
        return _error(request, 400, "Dialboard doesn't answer under this host name. Set DIALBOARD_URL to its address.")
    return _error(request, 400, str(exception) if isinstance(exception, BadRequest) else "The request is malformed.")


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _error(request, 403, str(exception))


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    return _error(request, 403, f"The form was not accepted. Go back, reload it and try again. {reason}")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    said = exception.args[0] if exception.args else None
    return _error(request, 404, said if isinstance(said, str) else "There is nothing at this address.")


def failed(request: HttpRequest) -> HttpResponse:
    return _error(request, 500, "Something went wrong. The server's log has the cause.")
