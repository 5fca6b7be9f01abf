"""What every API route shares: its addresses, its body, its pages and the shape of an error."""

from collections.abc import Callable
from typing import Any, TypeVar

from django.forms import BaseForm
from django.urls import URLPattern, path
from pydantic import BaseModel, ValidationError
from rest_framework import exceptions, serializers
from rest_framework.response import Response
from rest_framework.views import APIView

from dialboard.rules.table import RefusedError

from .paging import ApiPagination
from .parsers import FileParser, JsonTextParser, OneFormat

Shape = TypeVar("Shape", bound=BaseModel)
_MOST_ERRORS = 5


class Problem(serializers.Serializer[Any]):
    detail = serializers.CharField(help_text="The cause, in words.")


REFUSALS = {400: Problem, 401: Problem, 403: Problem}


class ApiRoute(APIView):
    """A route of the API. `accounts.api.ScopedView` adds the token that it needs."""

    content_negotiation_class = OneFormat
    parser_classes = [JsonTextParser]

    def handle_exception(self, exc: Exception) -> Response:
        if isinstance(exc, RefusedError):
            return Response({"detail": str(exc)}, 409)
        return super().handle_exception(exc)

    def file(self, limit: int) -> bytes:
        """Return the body as a file, cut one byte past `limit`."""
        self.request.parsers = [FileParser(limit)]
        body: Any = self.request.data
        return body or b""

    def body(self, shape: type[Shape]) -> Shape:
        """Return the JSON body as a `shape`, or refuse it with a 400 that names what is wrong."""
        text: Any = self.request.data
        try:
            return shape.model_validate_json(text or "")
        except ValidationError as error:
            raise exceptions.ParseError(explain(error)) from None

    def paged(self, rows: Any, write: Callable[[list[Any]], list[Any]]) -> Response:
        """Answer with the page of `rows` that the request asks for. `write` turns that page's rows into JSON."""
        pagination = ApiPagination()
        page = pagination.paginate_queryset(rows, self.request, self)
        return pagination.get_paginated_response(write(page or []))


def routes(route: str, view: type[ApiRoute], name: str) -> list[URLPattern]:
    """Return a route with its final slash and without. curl takes a redirect for success, and would lose a post."""
    with_slash = path(route, view.as_view(), name=name)
    without_slash = path(route.removesuffix("/"), view.as_view(schema=None))
    return [with_slash, without_slash]


def problems(form: BaseForm) -> str:
    """Return a form's errors under its fields' own names, which is how a query or a JSON body spells them."""
    sentences = []
    for name, errors in form.errors.items():
        for error in errors:
            sentences.append(f"{name}: {error}")
    return " ".join(sentences)


def require_valid(form: BaseForm) -> None:
    if not form.is_valid():
        raise exceptions.ParseError(problems(form))


def explain(error: ValidationError) -> str:
    """Return pydantic's first errors as sentences. Each of our readers' ValueErrors says what it expected."""
    sentences = []
    for fault in error.errors()[:_MOST_ERRORS]:
        place = ".".join(str(part)[:60] for part in fault["loc"])
        message = fault["msg"].replace("Value error, ", "Expected ")
        sentences.append(f"{place}: {message}." if place else f"{message}.")
    return " ".join(sentences)
