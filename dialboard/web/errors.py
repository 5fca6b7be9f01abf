"""Errors that name their cause: JSON under /api/, a page elsewhere."""

import logging
from http import HTTPStatus

from django.conf import settings
from django.core.exceptions import BadRequest, DisallowedHost, RequestDataTooBig, TooManyFieldsSent
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin

from postmortems.parsing.errors import TooLargeError


def error_page(status: int, detail: str) -> str:
    """Return an error's page. It is drawn without the request, so it needs neither the database nor a valid host."""
    title = HTTPStatus(status).phrase.capitalize()
    return render_to_string("error.html", {"title": title, "detail": detail})


def _error(request: HttpRequest, status: int, detail: str) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": detail}, status=status)
    return HttpResponse(error_page(status, detail), status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, RequestDataTooBig):
        return _error(request, 413, f"Not stored: {TooLargeError()}.")
    if isinstance(exception, TooManyFieldsSent):
        return _error(request, 400, f"The request has over {settings.DATA_UPLOAD_MAX_NUMBER_FIELDS:,} fields.")
    if isinstance(exception, DisallowedHost):
        return _error(request, 400, "Dialboard doesn't answer under this host name. Set DIALBOARD_URL to its address.")
    if isinstance(exception, BadRequest):
        return _error(request, 400, str(exception))
    return _error(request, 400, "The request is malformed.")


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _error(request, 403, str(exception))


def csrf_failed(request: HttpRequest, reason: str = "") -> HttpResponse:
    return _error(request, 403, f"The form was not accepted. Go back, reload it and try again. {reason}")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    # A view gives a sentence. Django's own 404 gives the patterns that it tried.
    if exception.args and isinstance(exception.args[0], str):
        return _error(request, 404, exception.args[0])
    return _error(request, 404, "There is nothing at this address.")


def locked_out(request: HttpRequest, *args: object) -> HttpResponse:
    minutes = settings.AXES_COOLOFF_TIME.seconds // 60
    detail = (
        f"Too many wrong passwords. Wait {minutes} minutes, or ask a lead for a new link. "
        "On the server, “dialboard changepassword NAME” sets a new password and ends the lock."
    )
    return _error(request, 429, detail)


def still_working(request: HttpRequest) -> HttpResponse:
    detail = "This form was already sent, and has not finished. Open its page again to see whether it took effect."
    return _error(request, 409, detail)


def database_failed(request: HttpRequest, error: Exception) -> HttpResponse:
    logging.getLogger(__name__).error("The database failed: %s", error)
    response = _error(request, 503, "The database is down or busy, or its disk is full. Try again later.")
    response["Retry-After"] = "30"
    return response


class DatabaseTrouble(MiddlewareMixin):
    """Answer with a 503 when the disk is full or the database is down or busy, since that is worth trying again."""

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if isinstance(exception, OperationalError | InterfaceError):
            return database_failed(request, exception)
        return None


def failed(request: HttpRequest) -> HttpResponse:
    return _error(request, 500, "Something went wrong. The server's log has the cause.")
