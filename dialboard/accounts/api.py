"""What every API route shares: bearer tokens, scopes and the shape of an error."""

from collections.abc import Callable
from typing import Any, TypeVar

from django.contrib.auth.models import AnonymousUser
from django.core.paginator import InvalidPage, Paginator
from django.forms import BaseForm
from django.urls import URLPattern, path
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from pydantic import BaseModel, ValidationError
from rest_framework import exceptions, serializers
from rest_framework.authentication import BaseAuthentication
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from dialboard.rules.table import RefusedError
from postmortems.parsing.document import decode
from postmortems.parsing.errors import MAX_BYTES, TooLargeError, UnreadableError

from .models import Token, TokenScope

PAGE_SIZE = 50
M = TypeVar("M", bound=BaseModel)
T = TypeVar("T")


class BearerToken(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[AnonymousUser, Token] | None:
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            return None
        try:
            return AnonymousUser(), Token.objects.get_from_key(secret.strip().replace("\0", "?"))  # type: ignore[return-value]
        except Token.DoesNotExist:
            raise exceptions.AuthenticationFailed("This token is unknown or was revoked.") from None

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class BearerScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = BearerToken
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "From `dialboard token create` or the Team page."}


class HasScope(BasePermission):
    def has_permission(self, request: Request, view: APIView) -> bool:
        if not isinstance(request.auth, Token):
            raise exceptions.NotAuthenticated("Send a token in the header “Authorization: Bearer TOKEN”.")
        assert isinstance(view, ScopedView)
        needed = (view.write_scopes if request.method == "POST" else ()) or view.scopes
        self.message = f"This token lacks the scope “{'” or “'.join(needed)}”."
        return any(scope in request.auth.scopes for scope in needed)


class _TooLarge(exceptions.APIException):
    status_code = 413
    default_detail = f"Refused: {TooLargeError()}."


class ScopedView(APIView):
    """A route that needs a token with one of `scopes`, or for a POST one of `write_scopes` if it has those."""

    authentication_classes = [BearerToken]
    permission_classes = [HasScope]
    scopes: tuple[TokenScope, ...] = ()
    write_scopes: tuple[TokenScope, ...] = ()

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """Each route has one format, whatever the client says it accepts."""
        return super().perform_content_negotiation(request, force=True)

    def handle_exception(self, exc: Exception) -> Response:
        return Response({"detail": str(exc)}, 409) if isinstance(exc, RefusedError) else super().handle_exception(exc)

    def sent(self, limit: int) -> bytes:
        """One byte past the limit at most, which is enough to refuse it."""
        return self.request.stream.read(limit + 1) if self.request.stream else b""

    def file(self, limit: int) -> bytes:
        if self.request.content_type.lower().startswith("multipart/"):
            raise exceptions.UnsupportedMediaType("", "Send the file itself as the body: curl --data-binary @FILE.")
        return self.sent(limit)

    def body(self, shape: type[M]) -> M:
        """JSON under any content type, since curl's default says that it is a form."""
        data = self.sent(MAX_BYTES)
        if len(data) > MAX_BYTES:
            raise _TooLarge
        try:
            return shape.model_validate_json(decode(data))
        except UnreadableError as error:
            raise exceptions.ParseError(f"The body is unreadable: {error}.") from None
        except ValidationError as error:
            raise exceptions.ParseError(explain(error)) from None

    def paged(self, pages: "Paginator[T]", write: Callable[[list[T]], list[Any]]) -> Response:
        try:
            page = pages.page(self.request.query_params.get("page") or 1)
        except InvalidPage as error:
            raise exceptions.NotFound(f"page: {error}.") from None
        following = replace_query_param(self.request.build_absolute_uri(), "page", page.number + 1)
        return Response(
            {"count": pages.count, "next": following if page.has_next() else None, "results": write(list(page))}
        )

    @property
    def caller(self) -> str:
        return f"token {self.request.auth}"


def routes(route: str, view: type[ScopedView], name: str) -> list[URLPattern]:
    """With its final slash or without: curl takes a redirect for success, and a document would be lost."""
    return [path(route, view.as_view(), name=name), path(route.removesuffix("/"), view.as_view(schema=None))]


class Problem(serializers.Serializer[Any]):
    detail = serializers.CharField(help_text="The cause, in words.")


REFUSALS = {400: Problem, 401: Problem, 403: Problem}


def problems(form: BaseForm) -> str:
    return " ".join(f"{name}: {error}" for name, errors in form.errors.items() for error in errors)


def explain(error: ValidationError) -> str:
    """Each reader's ValueError says what it expected."""
    said = [
        (".".join(str(part)[:60] for part in each["loc"]), each["msg"].replace("Value error, ", "Expected "))
        for each in error.errors()[:5]
    ]
    return " ".join(f"{where}: {message}." if where else f"{message}." for where, message in said)


def require_valid(form: BaseForm) -> None:
    if not form.is_valid():
        raise exceptions.ParseError(problems(form))
