import pytest

from dialboard.profiles.board import Board
from dialboard.profiles.changes import Signature, add_row
from tests.profiles.pages.acts import QA, links, press, qa_runs, setting
from tests.profiles.pages.grid_cells import cells, legend
from tests.support import block, post, text_of


@pytest.mark.parametrize(
    ("clean", "hits", "sign", "meaning", "said"),
    [
        (
            31,
            0,
            "◐",
            "too early to say",
            "11 more clean runs needed, about 2 weeks at this pace. It caught nothing in 31 runs.",
        ),
        (10, 5, "●", "earns its keep", "Earning its keep: caught something in 5 of 15 runs."),
        (60, 1, "↓", "can go down", "Can go down to off: would have saved 3.05M reviewer tokens and missed 1 finding."),
        (0, 0, "○", "no evidence", "No evidence yet: no run that counts here went above off."),
    ],
)
def test_a_cell_has_a_mark_and_its_page_says_its_state_in_words(adopted, viewer, clean, hits, sign, meaning, said):
    qa_runs(clean, hits)
    assert said in text_of(viewer.get(QA))
    table = viewer.get("/profiles/")
    assert cells(table)["QA pass in zone-2"] == f"{sign} trimmed"
    assert f"{sign} {meaning}" in legend(table)


def test_a_cell_that_the_records_cannot_answer_names_the_key(adopted, viewer):
    qa_runs(3, qa_findings=None)
    said = "The records can't answer this. Add qa_findings. Left out: 3 with no answer."
    assert said in text_of(viewer.get(QA))


def test_each_number_in_a_cell_leads_to_that_many_runs(adopted, viewer):
    qa_runs(10, hits=5)
    qa_runs(2, start=100, surfaces=["money"])
    qa_runs(3, start=200, qa_findings="unknown")
    qa_runs(4, start=300, change_type="docs")
    add_row(Signature(1, "lead", "docs differ"), 2, "docs")
    page = viewer.get(QA)
    assert "Left out: 3 with no answer and 2 on a floor." in text_of(page)
    numbers = [(text.split()[0], url) for text, url in links(page) if url.startswith("/runs/?")]
    assert {number for number, _ in numbers} == {"5", "15", "10", "3", "2"}
    for number, url in numbers:
        listed = viewer.get(url)
        assert f"<h1>{number} runs</h1>" in listed.text
        assert len(listed.context["rows"]) == int(number)


def test_the_lead_edits_the_draft_and_adopts_it_once(lead):
    post(block(zone=2, verifiers={"qa_pass": "ran"}))
    assert "Plans are refused until a lead adopts it" in text_of(lead.get("/profiles/"))
    said = press(lead, "/profiles/", "adopt", **{"zone-2:qa_pass": "trimmed", "zone-3:plan_passes": "2"})
    assert "It has 1 setting below what recent runs used." in said
    assert cells(lead.get("/profiles/"))["QA pass in zone-2"] == "○ trimmed unsupported"
    assert (setting("zone-2", "qa_pass"), setting("zone-3", "plan_passes")) == ("trimmed", 2)
    assert "Unsupported: QA pass in zone-2 was adopted below what recent runs used" in text_of(lead.get("/"))
    assert "already been adopted" in press(lead, "/profiles/", "adopt", **{"zone-2:qa_pass": "off"})
    assert (Board().version, setting("zone-2", "qa_pass")) == (1, "trimmed")


def test_the_exports_carry_the_floors(adopted, viewer):
    assert "money" in viewer.get("/profiles.json").json()["floors"]["surfaces"]
    assert "runs in zone 0 or 1" in viewer.get("/profiles.md").text
    assert viewer.get("/profiles.xml").status_code == 404


@pytest.mark.parametrize(
    ("url", "status"),
    [
        ("/profiles/zone-9/qa_pass/", 404),
        ("/profiles/zone-2/docs/qa_pass/", 404),
        ("/profiles/zone-2/speed/", 404),
        ("/profiles/zone-2/effort.%00/", 404),
        (f"{QA}?to=most", 400),
        ("/plans/nothing/", 404),
        ("/replay/?dial=speed", 400),
        ("/replay/?dial=qa_pass&target=2", 400),
        ("/replay/?profile=zone-7", 400),
        ("/deviations/?status=fine", 400),
    ],
)
def test_what_is_not_in_the_table_is_refused(adopted, viewer, url, status):
    assert viewer.get(url).status_code == status


@pytest.mark.parametrize(
    "url",
    [
        "/profiles/",
        QA,
        "/profiles/history/",
        "/profiles/rules/",
        "/plans/?zone=1",
        "/deviations/",
        "/replay/",
        "/escapes/",
    ],
)
def test_each_page_opens_empty_and_needs_a_sign_in(lead, client, url):
    assert lead.get(url).status_code == 200
    assert client.get(url).url.startswith("/sign-in/")
