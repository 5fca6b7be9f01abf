"""Every form that posts is on the one mechanism."""

import re

from tests.support import ROOT
from tests.web.routes import address, every_route

POST_FORM = re.compile(r"""<form\b[^>]*\bmethod=["']?post\b.*?</form>""", re.DOTALL | re.IGNORECASE)


def pages(things):
    return [address(route, things) for route in every_route() if not route.startswith(("api/", "assets/"))]


def test_each_form_on_each_page_has_a_submission_id_of_its_own(things, lead):
    ids = []
    unguarded = []
    for url in pages(things):
        for form in POST_FORM.findall(lead.get(url).text):
            found = re.findall(r'name="submission" value="([\w-]+)"', form)
            ids += found
            if len(found) != 1:
                unguarded.append((url, form[:200]))
    assert unguarded == []
    assert len(set(ids)) == len(ids) > 40


def test_no_template_has_the_bare_csrf_tag():
    """This also reaches the forms that a page shows only in some states."""
    templates = (ROOT / "templates").rglob("*.html")
    assert [path.name for path in templates if "csrf_token" in path.read_text()] == ["form_guard.html"]


def test_no_label_is_a_code_name(things, lead):
    labels = set()
    for url in pages(things):
        labels.update(re.findall(r"<(?:label for=[^>]*|legend)>([^<]+)<", lead.get(url).text))
    assert "Primary lane" in labels
    assert [label for label in labels if re.search(r"[a-z]_[a-z]", label)] == []
