"""How the API reads a request's body."""

from collections.abc import Iterable, Mapping
from typing import IO, Any

from rest_framework import exceptions
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.parsers import BaseParser
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request

from postmortems.parsing.document import decode
from postmortems.parsing.errors import MAX_BYTES, TooLargeError, UnreadableError


class OneFormat(BaseContentNegotiation):
    """Give each route its one format, whatever the headers say. By default, curl calls every body a form."""

    def select_parser(self, request: Request, parsers: Iterable[BaseParser]) -> BaseParser:
        return next(iter(parsers))

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        renderer = next(iter(renderers))
        return renderer, renderer.media_type


class BodyTooLarge(exceptions.APIException):
    status_code = 413
    default_detail = f"Refused: {TooLargeError()}."


class JsonTextParser(BaseParser):
    """Give a JSON body as text. The route's pydantic model parses it and checks it in one step."""

    media_type = "application/json"

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        body = stream.read(MAX_BYTES + 1)
        if len(body) > MAX_BYTES:
            raise BodyTooLarge
        try:
            return decode(body)
        except UnreadableError as error:
            raise exceptions.ParseError(f"The body is unreadable: {error}.") from None


class FileParser(BaseParser):
    """Give a body as bytes. It stops one byte past the limit, which is enough for the file's reader to refuse it."""

    media_type = "*/*"

    def __init__(self, limit: int) -> None:
        self.limit = limit

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        if media_type and media_type.lower().startswith("multipart/"):
            raise exceptions.UnsupportedMediaType("", "Send the file itself as the body: curl --data-binary @FILE.")
        return stream.read(self.limit + 1)
