"""Plotly's script, from the installed package: compressed once, and cached under its version."""

import gzip
from functools import cache
from importlib.resources import files

from django.http import HttpRequest, HttpResponse


def _script() -> bytes:
    return files("plotly").joinpath("package_data/plotly.min.js").read_bytes()


@cache
def _compressed() -> bytes:
    return gzip.compress(_script(), compresslevel=6)


def plotly(request: HttpRequest, version: str) -> HttpResponse:
    headers = {"Cache-Control": "public, max-age=31536000, immutable", "Vary": "Accept-Encoding"}
    if "gzip" not in request.headers.get("Accept-Encoding", ""):
        return HttpResponse(_script(), "text/javascript; charset=utf-8", headers=headers)
    return HttpResponse(_compressed(), "text/javascript; charset=utf-8", headers=headers | {"Content-Encoding": "gzip"})
