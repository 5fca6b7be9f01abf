"""The content security policy."""

import re

from tests.support import ROOT
from tests.web.routes import address, every_route

INLINE = re.compile(
    r"""<script(?![^>]*\b(?:src=|type="application/json"))|<[^<>]*\son[a-z]+\s*=|["']javascript:""", re.I
)


def test_every_answer_carries_the_policy_and_no_page_has_an_inline_script(things, lead):
    for url in [*(address(route, things) for route in every_route()), "/nothing/", "/runs/?zone=9"]:
        response = lead.get(url)
        policy = dict(part.split(" ", 1) for part in response["Content-Security-Policy"].split("; "))
        assert policy["script-src"] == policy["form-action"] == "'self'", url
        assert policy["default-src"] == policy["frame-ancestors"] == policy["base-uri"] == "'none'", url
        assert "html" not in response.get("Content-Type", "") or not INLINE.search(response.text), url


def test_no_template_has_an_inline_script_or_handler():
    templates = list((ROOT / "templates").rglob("*.html"))
    assert templates
    assert [path for path in templates if INLINE.search(path.read_text())] == []
