import re

from dialboard.reports.trends import trend_charts
from tests.reports.weeks import DETAILS, EVERY_KIND, THREE_RUNS, links, listed
from tests.support import block, post


def test_every_link_lists_as_many_runs_as_it_counts(viewer, api):
    post(*EVERY_KIND, block(5, finished_at="2026-07-13"), repo="acme/shop")
    reader, found = api("read"), links(viewer.get(DETAILS), "/runs/?")
    counts = {}
    for url in {url for _, url in found}:
        answer = reader.get(f"/api/v1{url}").json()
        counts[url] = answer["count"]
        assert len(answer["results"]) == answer["count"], url
    assert len(counts) > 100
    for text, url in found:
        in_runs = re.search(r"behind=(?:gap|key|judgment|later)/|without=|/(?:failed|not_recorded)$", url)
        if number := re.fullmatch(r"(\d+)(?: runs?)?" if in_runs else r"(\d+) runs?", text):
            assert counts[url] == int(number[1]), (text, url)
        elif not re.match(r"0(?: |$)", text):
            assert counts[url], (text, url)


def test_a_number_leads_to_its_own_runs(viewer):
    post(*THREE_RUNS, block(4, finished_at="2026-07-27"))
    found = dict(reversed(links(viewer.get(DETAILS), "/runs/?")))
    assert {text: listed(viewer.get(found[text])) for text in ("3 runs", "2 Must Fixes", "43k tokens", "1 run")} == {
        "3 runs": ["acme/shop#1", "acme/shop#3", "acme/web#2"],
        "2 Must Fixes": ["acme/shop#1"],
        "43k tokens": ["acme/shop#1", "acme/web#2"],
        "1 run": ["acme/shop#3"],
    }


def test_a_shares_denominator_leads_to_the_runs_that_state_an_outcome(viewer):
    post(block(1, acceptance="rejected"), block(2))
    [url] = {url for _, url in links(viewer.get(DETAILS), "/runs/?") if "without=acceptance" in url}
    assert listed(viewer.get(url)) == ["acme/shop#1"]


def test_links_keep_the_filters(viewer):
    post(*THREE_RUNS)
    found = links(viewer.get("/reports/details/?from=2026-W29&repo=acme/shop&zone=2&change_type=docs"), "/runs/?")
    assert {url.rpartition("&")[0] for _, url in found} == {
        "/runs/?from=2026-W29&to=2026-W30&repo=acme%2Fshop&zone=2&change_type=docs"
    }


def test_a_week_with_no_runs_is_a_gap_and_a_point_leads_to_its_week(viewer):
    post(THREE_RUNS[0], block(9, finished_at="2026-07-07"))
    [line] = trend_charts(viewer.get(DETAILS).context["report"])[0].figure["data"]
    assert list(zip(line["x"], line["y"], strict=True))[-3:] == [("2026-W28", 0), ("2026-W29", None), ("2026-W30", 2)]
    assert listed(viewer.get(line["customdata"][-3])) == ["acme/shop#9"]
