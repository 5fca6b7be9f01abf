"""Who may call an API route: bearer tokens and their scopes."""

from http import HTTPStatus
from typing import Any, cast

from django.contrib.auth.models import AnonymousUser
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework import exceptions
from rest_framework.authentication import BaseAuthentication
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from dialboard.web.api import ApiRoute

from .models import Token, TokenScope


class BearerToken(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[AnonymousUser, Token] | None:
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            return None
        token = Token.find(secret.strip())
        if token is None:
            raise exceptions.AuthenticationFailed("This token is unknown or was revoked.")
        return AnonymousUser(), token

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
        needed = view.scopes
        if request.method == "POST" and view.write_scopes:
            needed = view.write_scopes
        self.message = f"This token lacks the scope “{'” or “'.join(needed)}”."
        return any(scope in request.auth.scopes for scope in needed)


class ScopedView(ApiRoute):
    """A route that needs a token with one of `scopes`, or for a POST one of `write_scopes` if it has those."""

    authentication_classes = [BearerToken]
    permission_classes = [HasScope]
    scopes: tuple[TokenScope, ...] = ()
    write_scopes: tuple[TokenScope, ...] = ()
    allowed_token: Token | None = None

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        self.allowed_token = cast(Token, request.auth)

    def finalize_response(self, request: Request, response: Response, *args: Any, **kwargs: Any) -> Response:
        if self.allowed_token and response.status_code != HTTPStatus.METHOD_NOT_ALLOWED:
            # Django calls these once the answer is sent, so a read neither waits for a busy writer nor fails with it.
            response._resource_closers.append(self.allowed_token.note_use)  # type: ignore[attr-defined]
        return super().finalize_response(request, response, *args, **kwargs)

    @property
    def caller(self) -> str:
        return f"token {self.request.auth}"
