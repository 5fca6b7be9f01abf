"""What every API route shares: bearer tokens, scopes and the shape of an error."""

from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.forms import BaseForm
from django.urls import URLPattern, path
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework import exceptions, serializers
from rest_framework.authentication import BaseAuthentication
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.views import APIView

from .models import Token, TokenScope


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
        needed = getattr(view, "scopes", ())
        self.message = f"This token lacks the scope “{'” or “'.join(needed)}”."
        return any(scope in request.auth.scopes for scope in needed)


class ScopedView(APIView):
    """A route that needs a token with one of `scopes`."""

    authentication_classes = [BearerToken]
    permission_classes = [HasScope]
    scopes: tuple[TokenScope, ...] = ()

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """Each route has one format, whatever the client says it accepts."""
        return super().perform_content_negotiation(request, force=True)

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


def require_valid(form: BaseForm) -> None:
    if not form.is_valid():
        raise exceptions.ParseError(problems(form))
