import re
from html import unescape

from dialboard.studies import storing
from dialboard.studies.charts import charts
from dialboard.studies.links import CaseLinks
from dialboard.studies.scoring.study import Severity
from tests.studies.acts import add
from tests.studies.files import case, file, finding, review


def listed_cases(client, url):
    return re.findall(r'\?case=(\w+)"', client.get(url).text)


def links(client, page, holding):
    addresses = re.findall(r'href="([^"]+)"', client.get(page).text)
    return [unescape(address) for address in addresses if holding in address]


def test_the_conclusion_leads_to_the_cases_that_every_lane_missed(viewer):
    cases = [case(name, "g") for name in ("caught", "quiet", "unseen")]
    cases += [case("half", "g", "h"), case("control"), case("tuning", "g", split="calibration")]
    cases += [case("minor", {"id": "g", "severity": "low"}), case("lint", {"id": "g", "neutral": True})]
    reviews = [review("caught", "a", "g"), review("half", "b", "g"), review("quiet", "a", finding("g", gating=False))]
    stored, _ = storing.add_study(file(*cases, *reviews), Severity.HIGH, "lead")
    (url,) = links(viewer, stored.get_absolute_url(), "missed=")
    assert listed_cases(viewer, url) == ["quiet", "unseen", "half"]
    assert stored.scores.missed_by_all == 3


def test_the_links_under_no_group_list_only_the_cases_that_have_none(viewer):
    cases = case("grouped", "g", group="logic"), case("loose", "g"), case("tuning", "g", split="calibration")
    stored = add(file(*cases, review("loose", "a", "g")))
    (url,) = links(viewer, stored.get_absolute_url(), "ungrouped=")
    assert listed_cases(viewer, url) == ["loose"]
    drawn = charts(stored.scores, CaseLinks(f"/studies/{stored.pk}/cases/"))["groups"].figure
    assert [listed_cases(viewer, url) for url in drawn["data"][0]["customdata"]] == [["loose"], ["grouped"]]
