"""What a person does on the table's pages."""

import re
from html import unescape

from dialboard.profiles.board import Board
from tests.support import block, post, text_of

QA = "/profiles/zone-2/qa_pass/"


def press(client, url, form, **fields):
    """Send one of a page's forms. Returns what the page then says."""
    usual = {"form": form, "version": Board().version, "reason": "a reason"}
    return text_of(client.post(url, usual | fields, follow=True))


def qa_runs(clean, hits=0, start=1, tokens=50_000, **keys):
    agents = [{"role": "qa", "tokens": tokens}]
    found = [0] * clean + [1] * hits
    post(*(block(start + n, **{"qa_findings": each, "agents": agents} | keys) for n, each in enumerate(found)))


def plan(api, item, zone=2, surfaces=(), **more):
    body = {"repo": "acme/shop", "item": item, "zone": zone, "surfaces": list(surfaces), **more}
    return api("plan").post("/api/v1/plans/", body, "application/json").json()


def links(response):
    """Each link's text, with its address."""
    return [
        (unescape(text), unescape(url)) for url, text in re.findall(r'<a href="([^"]*)">([^<]*)</a>', response.text)
    ]


def setting(profile, dial):
    return Board().table.rows[profile].get(dial)
