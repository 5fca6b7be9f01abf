"""Reads the table's page as a person does."""

import re
from html import unescape

_CELL = r'(?s)<td class=[^>]*>\s*<a [^>]*aria-label="([^":]*):[^>]*>(.*?)</td>'


def cells(response):
    """What each cell shows, by its dial and row: `QA pass in zone-2` is `◐ trimmed`."""
    shown = {}
    for label, inside in re.findall(_CELL, response.text):
        shown[unescape(label)] = " ".join(unescape(re.sub(r"<[^>]+>", " ", inside)).split())
    return shown
