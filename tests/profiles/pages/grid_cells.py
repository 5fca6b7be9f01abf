"""Reads the table's page as a person does."""

import re
from html import unescape

_CELL = r'(?s)<td class=[^>]*>\s*<a [^>]*aria-label="([^":]*):[^>]*>(.*?)</td>'


def cells(response):
    """What each cell shows, by its dial and row: `QA pass in zone-2` is `◐ trimmed`."""
    shown = {}
    for label, inside in re.findall(_CELL, response.text):
        shown[unescape(label)] = _as_seen(inside)
    return shown


def legend(response):
    return _as_seen(re.search(r'(?s)<ul class="legend".*?</ul>', response.text)[0])


def _as_seen(markup):
    with_signs = re.sub(r'<span class="sign" data-sign="(.)">', r"\1", markup)
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", with_signs)).split())
