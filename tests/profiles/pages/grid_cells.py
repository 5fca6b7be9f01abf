"""Reads the table's page as a person does."""

import re
from html import unescape


def cells(response):
    """What each cell shows, by its dial and row: `QA pass in zone-2` is `◐ trimmed`."""
    shown = {}
    for label, inside in re.findall(
        r'(?s)<td class=[^>]*>\s*<a [^>]*aria-label="([^":]*):[^>]*>(.*?)</td>', response.text
    ):
        shown[unescape(label)] = " ".join(unescape(re.sub(r"<[^>]+>", " ", inside)).split())
    return shown
