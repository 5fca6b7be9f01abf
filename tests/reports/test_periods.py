"""The last four weeks, the quarter and all time."""

import json

import pytest
import time_machine
from django.core.management import CommandError, call_command

from tests.reports.weeks import links, listed
from tests.support import block, post, text_of

# The Sunday before each period starts, and its first Monday.
DAYS = ["2025-01-07", "2026-04-26", "2026-04-27", "2026-06-28", "2026-06-29", "2026-07-21"]


@pytest.fixture(autouse=True)
def runs(db):
    post(*(block(pr, finished_at=day, zone=pr % 2) for pr, day in enumerate(DAYS, start=1)))


@pytest.mark.parametrize(
    ("period", "runs_in_it", "first_week"),
    [("4w", 2, "2026-W27"), ("quarter", 4, "2026-W18"), ("all", 6, "2025-W02"), (" Quarter", 4, "2026-W18")],
)
def test_the_page_the_routes_and_the_command_agree(viewer, api, capsys, period, runs_in_it, first_week):
    reader = api("read")
    query = {"period": period}
    call_command("report", "--period", period, "--format", "json")
    reports = [
        json.loads(capsys.readouterr().out),
        viewer.get("/", query).context["report"].as_json(),
        viewer.get("/reports/details/", query).context["report"].as_json(),
        viewer.get("/reports/2026-W30.json", query).json(),
        reader.get("/api/v1/reports/2026-W30/", query).json(),
    ]
    for report in reports:
        assert (report["runs"], report["first_week"], report["week"]) == (runs_in_it, first_week, "2026-W30")
    assert reader.get("/api/v1/runs/", query).json()["count"] == runs_in_it


@pytest.mark.parametrize(
    ("url", "first_week", "week"),
    [
        ("/", "2026-W27", "2026-W30"),
        ("/?zone=1", "2026-W27", "2026-W30"),
        ("/?week=2026-W27", "2026-W27", "2026-W27"),
        ("/?to=2026-W27", "2026-W27", "2026-W27"),
        ("/?from=2026-W20", "2026-W20", "2026-W30"),
        ("/?period=4w&to=2026-W27", "2026-W24", "2026-W27"),
        ("/?period=4w&from=2026-W20&to=", "2026-W20", "2026-W30"),
        ("/reports/2026-W27/", "2026-W27", "2026-W27"),
        ("/reports/2026-W27/?period=all", "2025-W02", "2026-W27"),
        ("/reports/2020-W01/?period=all", "2020-W01", "2020-W01"),
    ],
)
def test_the_home_page_opens_on_four_weeks_unless_a_week_is_named(viewer, url, first_week, week):
    report = viewer.get(url).context["report"]
    assert (report.first_week, report.week) == (first_week, week)


def test_with_no_period_the_command_gives_the_latest_week(capsys):
    call_command("report", "--format", "json")
    report = json.loads(capsys.readouterr().out)
    assert (report["first_week"], report["runs"]) == ("2026-W30", 1)


def test_each_period_is_one_click_away_and_keeps_the_filters(viewer):
    page = viewer.get("/?zone=0")
    assert [(link.url, link.is_current) for link in page.context["periods"]] == [
        ("/?period=4w&zone=0", True),
        ("/?period=quarter&zone=0", False),
        ("/?period=all&zone=0", False),
    ]
    assert page.context["earlier"] == "/reports/2026-W26/?period=4w&zone=0"
    assert page.context["details_url"] == "/reports/details/?period=4w&zone=0"
    old = viewer.get("/reports/2026-W27/details/")
    assert old.context["periods"][1].url == "/reports/2026-W27/details/?period=quarter"


def test_all_time_has_no_period_before_and_its_numbers_lead_to_all_its_runs(viewer):
    page = viewer.get("/?period=all")
    assert (page.context["earlier"], page.context["later"]) == (None, None)
    assert "weeks before" not in text_of(page)
    assert len(listed(viewer.get(dict(links(page, "/runs/?"))["6 runs"]))) == 6


@pytest.mark.parametrize(
    ("today", "title"),
    [("2026-07-22", "The last four weeks"), ("2026-08-02", "The last four weeks"), ("2026-08-03", "Four weeks to 26")],
)
def test_old_runs_are_not_called_the_last_four_weeks(viewer, today, title):
    with time_machine.travel(f"{today} 12:00Z"):
        assert viewer.get("/").context["title"].startswith(title)


def test_a_bad_period_is_refused_with_its_cause(viewer, api):
    cause = "A period is 4w, quarter or all."
    page = viewer.get("/?period=month")
    answer = api("read").get("/api/v1/reports/2026-W30/?period=month")
    assert (page.status_code, answer.status_code) == (400, 400)
    assert cause in text_of(page)
    assert answer.json()["detail"] == f"period: {cause}"
    with pytest.raises(CommandError, match=cause):
        call_command("report", "--period", "month")
