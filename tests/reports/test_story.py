"""The short story, on the page and in the forms that share it."""

import csv

import pytest
import time_machine
from django.core.management import call_command
from plotly.graph_objects import Figure

from dialboard.intake.feeds import add_feed
from dialboard.preferences.stored import change_settings
from dialboard.profiles.escapes import EscapeForm, record_escape
from dialboard.reports.digests.weekly import weekly_digest
from dialboard.rules.weeks import Week
from tests.reports.weeks import DETAILS, found, listed, reviewed_by, spent
from tests.support import block, post, text_of

WEEK = "/reports/2026-W30/"


def costing(pr, tokens, day="2026-07-21", findings=0, **keys):
    """A run whose only review is one plan review."""
    only_plan = {
        "passes": {"plan": "1/1", "post_pr": "0/1"},
        "findings": {"plan": {"pass1": {"codex": findings}}},
        "verifiers": {"frontend": "skipped", "qa_pass": "skipped"},
        "qa_findings": None,
    }
    return block(pr, finished_at=day, tokens=spent(plan_reviewer=tokens) if tokens else None, **only_plan | keys)


def escape(stored, title="A coupon applies twice"):
    form = EscapeForm({"title": title})
    assert form.is_valid()
    record_escape(stored.pk, form, "lead")


def key_figures(client, url="/"):
    of_runs = client.get(url).context["story"].of_runs
    return [figure.sentence for figure in [of_runs.cost, *of_runs.results]]


@pytest.fixture
def two_weeks(db):
    change_settings(prices={"codex": 10})
    before, first, _ = post(
        costing(1, 8_000_000, "2026-07-14"), costing(2, 2_000_000, findings=3), costing(3, 4_000_000, findings=1)
    )
    escape(before.run, "Of the week before")
    escape(first.run)


def test_every_form_tells_the_same_story(viewer, two_weeks, capsys):
    sentences = ["Review cost: $60.00.", "Findings: 4.", "Cost of a finding: $15.00.", "Escapes: 1."]
    assert key_figures(viewer, WEEK) == sentences
    call_command("report", "--week", "2026-W30")
    forms = [
        " ".join(capsys.readouterr().out.split()),
        viewer.get("/reports/2026-W30.md").text.replace("\\", ""),
        weekly_digest(Week.parse("2026-W30")).text,
    ]
    notes = ["Down 25%. The week before cost $80.00.", "2 runs. A run cost $30.00, down 62%."]
    for told in forms:
        places = [told.index(part) for part in [sentences[0], *notes, *sentences[1:], "What to do", "W29 $80.00"]]
        assert places == sorted(places)
        assert "Findings per pass" not in told
    assert all(note in text_of(viewer.get(WEEK)) for note in notes)


def test_the_long_form_adds_every_figure(viewer, two_weeks, capsys):
    call_command("report", "--week", "2026-W30", "--long")
    for told in (capsys.readouterr().out, viewer.get("/reports/2026-W30.md?long=1").text):
        assert told.index("Review cost") < told.index("Findings per pass") < told.index("Coverage")
    assert "Coverage" not in viewer.get("/reports/2026-W30.md?long=0").text
    assert viewer.get(DETAILS).context["exports"]["Markdown"] == "/reports/2026-W30.md?long=1"


def test_a_runs_summary_tells_it_of_that_run(api, db):
    change_settings(prices={"codex": 4, "claude": 10})
    stored = post(reviewed_by(1, codex=["A", "B"], claude=["B"]), reviewed_by(2, codex=["C"]))[0].run
    escape(stored)
    lines = api("read").get(f"/api/v1/runs/{stored.pk}/summary/").text.replace("\\", "").splitlines()
    assert lines[2] == "Review cost: $1.40. Findings: 2. Cost of a finding: $0.70. Escapes: 1."
    assert lines[6:8] == [
        "| Post-PR review, Codex | 1 | $0.40 | $0.40 |",
        "| Post-PR review, Claude | 0 | $1.00 | no finding |",
    ]


def test_a_runs_summary_never_folds_its_breach_away(api):
    stored = post(block(surfaces=["auth"])).run
    summary = api("read").get(f"/api/v1/runs/{stored.pk}/summary/").text
    assert summary.index("Floor breach: this run touched auth") < summary.index("<details>")


def test_escapes_follow_the_filters(viewer, two_weeks):
    queries = ["", "?from=2026-W29", "?zone=1", "?repo=acme/shop"]
    assert [viewer.get(f"/reports/2026-W30.json{query}").json()["escapes"] for query in queries] == [1, 2, 0, 1]


def test_the_csv_has_a_row_for_each_number_of_the_bill(viewer, two_weeks):
    lines = list(csv.DictReader(viewer.get("/reports/2026-W30.csv").content.decode("utf-8-sig").splitlines()))
    values = {(line["section"], line["review"], line["figure"]): line["value"] for line in lines}
    assert (values["bill", "", "previous.money"], values["bill.items", "plan", "money"]) == ("80.0", "60.0")
    assert values["report", "", "escapes"] == "1"
    assert not [value for value in values.values() if value.startswith(("[", "{"))]


def test_with_no_prices_it_is_in_tokens_with_one_hint(viewer):
    post(costing(1, 90_000, findings=2))
    assert key_figures(viewer)[:3] == ["Review cost: 90k tokens.", "Findings: 2.", "Cost of a finding: 45k tokens."]
    page = text_of(viewer.get("/"))
    assert (page.count("prices"), "$" in page) == (1, False)


def test_with_no_tokens_the_cost_is_unknown_and_the_findings_still_show(viewer):
    post(block(findings=found(2, 1)))
    assert key_figures(viewer) == [
        "Review cost: unknown.",
        "Findings: 3.",
        "Cost of a finding: unknown.",
        "Escapes: none recorded.",
    ]
    page = viewer.get("/")
    assert "No run says what its reviews cost." in text_of(page)
    assert page.context["chart"] is None


@pytest.mark.parametrize(
    ("runs", "sentences"),
    [
        ([costing(1, 1000, findings="failed")], ["Findings: unknown.", "Cost of a finding: unknown."]),
        ([costing(1, 1000)], ["Findings: 0.", "Cost of a finding: no finding."]),
        (
            [costing(1, 1000), costing(2, 1000, findings="failed")],
            ["Findings: none known.", "Cost of a finding: unknown."],
        ),
        (
            [costing(1, 8000, findings=2), costing(2, None, findings=30)],
            ["Findings: 32.", "Cost of a finding: about 4k tokens."],
        ),
        ([reviewed_by(1, codex=5, claude=3)], ["Findings: 5 to 8.", "Cost of a finding: 25k to 40k tokens."]),
    ],
    ids=["failed", "clean", "clean and failed", "one run has no cost", "no ids"],
)
def test_unknown_is_never_zero(viewer, runs, sentences):
    post(*runs)
    assert key_figures(viewer)[1:3] == sentences


def test_a_week_with_no_cost_is_a_gap_and_an_unfinished_week_is_dashed(viewer):
    post(costing(1, 5000, "2026-06-23"), costing(2, None, "2026-07-07"), costing(3, 7000, "2026-07-14"))
    post(costing(4, 2000))
    with time_machine.travel("2026-07-22 12:00Z"):
        figure = Figure(viewer.get("/").context["chart"].figure)
    finished, unfinished = figure.data
    assert (finished.x[0], finished.y, finished.line.dash) == ("2026-W26", (5000, None, None, 7000), None)
    assert (unfinished.y, unfinished.line.dash) == ((7000, 2000), "dash")
    assert figure.layout.shapes[0].x0 == 0.5
    assert listed(viewer.get(finished.customdata[0])) == ["acme/shop#1"]


def test_many_urgent_notices_are_counted_and_named_and_the_details_give_each_in_full(viewer):
    post(*(block(pr, surfaces=["auth"]) for pr in range(1, 8)))
    for number in range(7):
        add_feed("linear", f"TEAM{number}")
    sources, breaches = viewer.get("/").context["story"].urgent
    assert sources.text.startswith("Runs may be missing from 7 sources: Linear TEAM0, ")
    assert sources.text.endswith("TEAM4, and 2 more.")
    assert breaches.text.startswith("7 floor breaches: acme/shop#")
    assert breaches.text.endswith("full QA pass; and 4 more.")
    details = text_of(viewer.get("/reports/details/"))
    assert (details.count("Runs may be missing"), details.count("touched auth")) == (7, 1)


def test_a_thin_period_leads_to_all_time_if_there_are_earlier_runs(viewer):
    post(costing(1, 5000))
    assert "See all time" not in text_of(viewer.get("/"))
    post(costing(2, 5000, "2026-06-16"))
    page = viewer.get("/")
    assert "These are too few runs to judge by. See all time" in text_of(page)
    assert "Review cost 10k tokens" in text_of(viewer.get(page.context["story"].all_time_url))


def test_with_nothing_stored_the_terminal_says_how_to_begin(db, capsys):
    call_command("report")
    assert "dialboard ingest FOLDER" in capsys.readouterr().out
    post(block())
    call_command("report")
    assert "dialboard ingest" not in capsys.readouterr().out


def test_the_page_leaves_out_what_helps_no_decision(viewer):
    post(block(judgment={"verdict": "overdone"}))
    assert "verdone" not in text_of(viewer.get("/"))
    assert "Overdone 1 of 1 100% Right" in text_of(viewer.get(DETAILS))
