import json
import re
from html import unescape

import pytest

from dialboard.studies.charts import charts
from dialboard.studies.links import CaseLinks
from dialboard.studies.models import Registration, StoredStudy
from tests.studies.acts import add, upload
from tests.studies.files import CASES, VIEWS, WHOLE, case, file, finding, review
from tests.support import SHARED, needs_shared, text_of
from tests.web.forms import drawn_form

MARKUP = "<img src=x>&\0#?/"
SHAPES = {
    "two lanes": WHOLE,
    "one lane": VIEWS.read_bytes(),
    "only controls": file(case("c"), review("c", "a"), review("c", "b", "")),
    "only calibration": file(case("c", "g", split="calibration"), review("c", "a", "g"), review("c", "b")),
    "all failed": file(case("c", "g"), review("c", "a", status="failed"), review("c", "b", status="failed")),
    "many lanes": file(case("c", *"abc"), *(review("c", f"a{n}", "abc"[n % 3], seconds=n) for n in range(14))),
    "money, retries and findings to judge": file(
        case("c", "g", "h"),
        review("c", "a", status="failed", usd=0.2),
        review("c", "a", "g", {"judged": False}, attempt=2, usd=0.3),
        review("c", "a", "h", repeat=2, usd=0.3),
        review("c", "b", "g", verdict="LGTM", usd=1, **{"<img src=x>": 1}),
    ),
    "markup": file(
        case(MARKUP, {"id": MARKUP, "title": MARKUP}, "g", group=MARKUP),
        case("d", "g"),
        review(MARKUP, MARKUP, finding(MARKUP, title=MARKUP), verdict=MARKUP),
        review("d", "b:c", "g"),
        name=MARKUP,
        scorer=MARKUP,
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_link_leads_somewhere_and_users_text_stays_text(viewer, shape):
    stored = add(SHAPES[shape])
    waiting, seen = {"/studies/"}, set()
    while waiting:
        seen.add(path := waiting.pop())
        response = viewer.get(path)
        assert response.status_code == 200, path
        if response["Content-Type"].startswith("text/html"):
            assert "<img src=x" not in response.text, path
            waiting |= set(map(unescape, re.findall(r'href="(/studies/[^"]*)"', response.text))) - seen
    assert any("?case=" in path for path in seen)
    arms = {"a": f"{stored.pk}:{stored.lanes[0]}", "b": f"{stored.pk}:{stored.lanes[-1]}"}
    assert "On the cases that both completed" in text_of(compared := viewer.get("/studies/compare/", arms))
    assert "<img src=x" not in compared.text
    drawn = [each.figure for each in charts(stored.scores, CaseLinks("/cases/")).values()]
    assert "<img" not in json.dumps(drawn)


@needs_shared
def test_the_public_benchmarks_page(viewer):
    response = viewer.get(add((SHARED / "studies/martian.jsonl").read_bytes()).get_absolute_url())
    assert "augment caught the most: 86 of 137 defects" in text_of(response)
    assert response.text.count("data-chart") == 6


def test_a_case_shows_who_caught_what_and_who_never_answered(viewer):
    rows = review("c", "a", "g"), review("c", "a", finding("g", gating=False), repeat=2), review("d", "b")
    stored = add(file(case("c", "g"), case("d"), *rows))
    said = text_of(viewer.get(f"/studies/{stored.pk}/cases/?case=c"))
    assert "g high a (1 of 2) a (1 of 2)" in said
    assert "b missing no answer unknown" in said


def test_a_lane_that_never_answered_a_case_has_no_count_of_false_findings(viewer):
    stored = add(file(case("c", "g"), review("c", "a", status="failed")))
    assert "0 of 1 g no answer a" in text_of(viewer.get(f"/studies/{stored.pk}/cases/?lane=a"))


def test_bad_addresses(viewer):
    pk = add(WHOLE).pk
    tails = [f"{pk}/cases/?{query}" for query in ("lane=x", "group=%00", "case=x", "page=x")]
    tails += [f"{pk}.csv", "compare/", f"compare/?a={pk}:codex&b={pk}:x", "shadows/x%00/", "registrations/0/"]
    assert [viewer.get(f"/studies/{tail}").status_code for tail in tails] == [
        400,
        400,
        404,
        200,
        404,
        400,
        400,
        404,
        404,
    ]


def test_scorers_are_listed_apart_and_never_compared(viewer):
    first, second = add(WHOLE), add(WHOLE.replace(b"judge/v1", b"judge/v2"))
    assert re.findall(r"Scored by (\S+)", text_of(viewer.get("/studies/"))) == ["judge/v1", "judge/v2"]
    said = text_of(viewer.get(f"/studies/compare/?a={first.pk}:codex&b={second.pk}:codex"))
    assert "can't be compared" in said
    assert "Caught" not in said


def test_the_lead_adds_and_removes(lead):
    assert "dialboard study add" in text_of(lead.get("/studies/"))
    assert "line 11: it is not JSON" in text_of(upload(lead, "/studies/", "add", WHOLE + b"{"))
    assert "scout caught the most" in text_of(upload(lead, "/studies/", "add", WHOLE))
    stored = StoredStudy.objects.get()
    assert lead.get(f"/studies/{stored.pk}.jsonl").content == WHOLE
    pressed = drawn_form(lead.get(stored.get_absolute_url()), "Remove")
    for _ in range(2):
        assert "The study is removed" in text_of(lead.post(stored.get_absolute_url(), pressed, follow=True))
    assert not StoredStudy.objects.exists()


def test_the_lead_registers_and_loads(lead):
    said = text_of(upload(lead, "/studies/", "register", file(*CASES), baseline="codex", candidate="scout"))
    assert "Frozen, and waiting" in said
    page = Registration.objects.get().get_absolute_url()
    assert "That would be a new study" in text_of(upload(lead, page, "results", WHOLE.replace(b"high", b"low")))
    said = text_of(upload(lead, page, "results", WHOLE))
    assert "QUALIFIED, on defects of any severity scout caught 2 verified defects" in said
    assert "The headroom was 3" in said
    assert "Next, run it" in said


def test_a_viewer_only_reads_and_a_stranger_signs_in(viewer, client):
    page = add(WHOLE).get_absolute_url()
    assert "Add a study" not in text_of(viewer.get("/studies/"))
    assert upload(viewer, "/studies/", "add", VIEWS.read_bytes()).status_code == 403
    assert viewer.post(page, {"form": "remove"}).status_code == 403
    paths = ["/studies/", page, f"{page}cases/", f"{page[:-1]}.jsonl", "/studies/escapes.jsonl", "/studies/compare/"]
    assert {client.get(path).status_code for path in paths} == {302}
