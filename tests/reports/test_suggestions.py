"""The three things to do."""

import time_machine

from dialboard.preferences.stored import change_settings
from dialboard.profiles.changes import grant_exception
from dialboard.rules.dials import dial
from tests.profiles.acts import ENOUGH, adopt, signed
from tests.reports.weeks import reviewed_by
from tests.support import block, post, text_of


def suggested(client, url="/"):
    return client.get(url).context["story"].of_runs.suggestions.entries


def with_qa(pr, **keys):
    return block(pr, agents=[{"role": "qa", "tokens": 50_000}], **keys)


def twelve_runs():
    """Gemini only ever repeats Codex, and Claude has a finding to itself in each run."""
    post(*(reviewed_by(pr, codex=["A"], claude=["B"], gemini=["A"]) for pr in range(1, 13)))


def test_twelve_runs_with_no_table_get_a_cut_with_its_saving_its_risk_and_how_thin_it_is(viewer):
    twelve_runs()
    change_settings(prices={"codex": 5, "claude": 5, "gemini": 10})
    [entry] = suggested(viewer)
    assert "Gemini" in entry.title
    assert (entry.saving, entry.risk) == ("$12.00, 50% of the bill", "no finding missed in 12 runs")
    assert not entry.is_supported
    page = viewer.get("/")
    assert "too few runs" in text_of(page)
    of_runs = page.context["story"].of_runs
    for url in (entry.url, of_runs.suggestions.goal_url, of_runs.without_weakest_url):
        assert "$12.00" in text_of(viewer.get(url)), url


def test_of_two_lanes_that_cover_for_each_other_only_one_is_suggested(viewer):
    post(*(reviewed_by(pr, codex=["A"], claude=["B"], gemini=["B"]) for pr in range(1, 13)))
    assert len(suggested(viewer)) == 1


def test_a_cut_that_misses_more_than_it_saves_is_not_suggested(viewer):
    post(*(reviewed_by(pr, {"claude": 1000, "codex": 9000}, codex=["A"], claude=["B"]) for pr in range(1, 13)))
    assert not [entry for entry in suggested(viewer) if "Claude" in entry.title or "primary" in entry.title]


def test_there_are_at_most_three(viewer):
    verifiers = ["a11y", "load", "links", "spelling", "licences"]
    agents = [{"role": f"{name}_verifier", "tokens": 1000 * place} for place, name in enumerate(verifiers, start=1)]
    counts = {f"{name}_findings": 0 for name in verifiers}
    post(block(verifiers=dict.fromkeys(verifiers, "ran"), agents=agents, **counts))
    assert [entry.title.split()[3] for entry in suggested(viewer)] == ["licences", "spelling", "links"]


def test_the_supported_dial_down_comes_first_and_leads_to_its_preview(viewer):
    post(*(with_qa(pr) for pr in range(100, 100 + ENOUGH)))
    twelve_runs()
    first, second = suggested(viewer)
    assert (first.is_supported, first.url) == (True, "/profiles/zone-2/qa_pass/?to=off#preview")
    assert first.saving.startswith("2.1M tokens")
    assert "Gemini" in second.title


def test_a_filter_that_leaves_out_the_recommended_row_leaves_out_the_recommendation(viewer):
    post(block(1, zone=1), *(with_qa(pr) for pr in range(100, 100 + ENOUGH)))
    assert suggested(viewer, "/?zone=1") == []


def test_one_weeks_risk_is_judged_on_four(viewer):
    post(with_qa(1), with_qa(2, finished_at="2026-07-01"), with_qa(3, finished_at="2026-06-01"))
    page = viewer.get("/reports/2026-W30/")
    assert "in the four weeks to 2026-W30" in text_of(page)
    assert "no finding missed in 2 runs" in text_of(page)


def test_an_old_week_knows_nothing_of_later_runs(viewer):
    post(with_qa(1, finished_at="2026-07-14"), *(with_qa(pr) for pr in range(100, 100 + ENOUGH)))
    [then] = suggested(viewer, "/reports/2026-W29/")
    assert (then.is_supported, then.risk) == (False, "no finding missed in 1 run")
    assert suggested(viewer)[0].is_supported


def test_a_cut_that_is_being_tried_is_not_suggested(viewer):
    post(with_qa(1))
    with time_machine.travel("2026-07-22 12:00Z"):
        adopt()
        assert len(suggested(viewer)) == 1
        grant_exception(signed(), dial("qa_pass"), "off", 7, "zone-2")
        assert suggested(viewer) == []
