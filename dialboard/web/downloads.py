from django.http import HttpResponse
from django.utils.http import content_disposition_header

MARKDOWN = "text/markdown; charset=utf-8"


def download(body: str | bytes, name: str, content_type: str) -> HttpResponse:
    return HttpResponse(body, content_type, headers={"Content-Disposition": content_disposition_header(True, name)})
