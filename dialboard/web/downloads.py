from django.http import HttpResponse
from django.utils.http import content_disposition_header

MARKDOWN = "text/markdown; charset=utf-8"


def download(body: str | bytes, name: str, content_type: str) -> HttpResponse:
    """Return an answer that a browser saves as a file called `name`."""
    disposition = content_disposition_header(as_attachment=True, filename=name)
    return HttpResponse(body, content_type, headers={"Content-Disposition": disposition})
