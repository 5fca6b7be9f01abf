"""Who may call an API route: bearer tokens and their scopes."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.core.paginator import Paginator
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework import exceptions
from rest_framework.authentication import BaseAuthentication
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from dialboard.web.api import REFUSALS, ApiRoute, Problem, explain, problems, require_valid, routes
from dialboard.web.paging import PAGE_SIZE, CountedRows

from .models import Token, TokenScope

__all__ = ["PAGE_SIZE", "REFUSALS", "Problem", "ScopedView", "explain", "problems", "require_valid", "routes"]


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


class ScopedView(ApiRoute):
    """A route that needs a token with one of `scopes`, or for a POST one of `write_scopes` if it has those."""

    authentication_classes = [BearerToken]
    permission_classes = [HasScope]
    scopes: tuple[TokenScope, ...] = ()
    write_scopes: tuple[TokenScope, ...] = ()

    def paged(self, rows: Any, write: Callable[[list[Any]], list[Any]]) -> Response:
        if isinstance(rows, Paginator):
            rows = CountedRows(rows.object_list, rows.count)  # type: ignore[arg-type]
        return super().paged(rows, write)

    @property
    def caller(self) -> str:
        return f"token {self.request.auth}"
