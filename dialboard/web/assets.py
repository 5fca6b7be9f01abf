"""Plotly's script, from the installed package. Whitenoise compresses it, serves it and lets browsers keep it."""

import shutil
import tempfile
from functools import cache
from importlib import metadata, resources
from pathlib import Path
from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from whitenoise import WhiteNoise
from whitenoise.compress import Compressor
from whitenoise.middleware import WhiteNoiseMiddleware

PLOTLY_VERSION = metadata.version("plotly")


def _copy_and_compress(script: Path) -> None:
    """Write the script and its compressed form. The script appears last, and only when both are whole."""
    with tempfile.TemporaryDirectory(dir=script.parent) as folder:
        draft = Path(folder, script.name)
        with resources.as_file(resources.files("plotly") / "package_data" / "plotly.min.js") as installed:
            shutil.copyfile(installed, draft)
        for compressed in Compressor(use_brotli=False, quiet=True).compress(str(draft)):
            Path(compressed).replace(script.with_name(Path(compressed).name))
        draft.replace(script)


@cache
def _static_file() -> Any:
    """Return the script as whitenoise serves it. It is kept in the data folder, since a package may be read-only."""
    script = settings.HOME / "assets" / f"plotly-{PLOTLY_VERSION}.js"
    if not script.exists():
        script.parent.mkdir(exist_ok=True)
        _copy_and_compress(script)
    return WhiteNoise(None, immutable_file_test=r"\.js$").get_static_file(str(script), script.name)


def plotly(request: HttpRequest, version: str) -> HttpResponseBase:
    """Serve the installed version under any `version`, which is there so that browsers fetch an upgrade."""
    response: HttpResponseBase = WhiteNoiseMiddleware.serve(_static_file(), request)
    return response
