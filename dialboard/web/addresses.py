"""The address by which the team reaches Dialboard."""

from django.conf import settings
from django.http import HttpRequest


def origin(request: HttpRequest) -> str:
    """Return the scheme and host for a link that leaves the page: DIALBOARD_URL's, or without it the request's."""
    public = settings.PUBLIC_URL
    if public.netloc:
        return f"{public.scheme}://{public.netloc}"
    return f"{request.scheme}://{request.get_host()}"
