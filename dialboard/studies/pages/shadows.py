"""A lane in shadow: where it stands, and its findings for the lead to rate."""

from collections.abc import Collection
from itertools import islice

from django.http import Http404, HttpRequest, HttpResponse

from dialboard.display import words
from dialboard.display.blocks import Text
from dialboard.rules.measure_keys import Totals
from dialboard.rules.measures import ShadowMeasure
from dialboard.studies import queries, ratings
from dialboard.studies.lane_names import name_in_runs
from dialboard.studies.ratings import FindingAddress, FindingToRate
from dialboard.studies.scoring.shadow_standing import (
    RATED_NEEDED,
    USEFUL_PERCENT,
    WRONG_A_WEEK,
    Mark,
    ShadowStage,
    ShadowStanding,
)
from dialboard.studies.verdicts import RegistrationOutcome, outcomes
from dialboard.tallies.links import Links
from dialboard.tallies.scope import Scope
from dialboard.web.access import for_readers
from dialboard.web.action_forms import page_with_forms
from dialboard.web.paging import page_of

from .ratings_form import RatingsForm

FINDINGS_A_PAGE = 25
_RULE = (
    f"It stays in shadow until {RATED_NEEDED} findings are rated, {USEFUL_PERCENT}% of them useful. "
    f"{WRONG_A_WEEK} wrong ones in a week's runs send it back."
)


def shadow_lanes() -> list[tuple[str, str]]:
    """Return each lane that has run as a shadow, with the words for where it stands."""
    return [(lane, _standing_text(ratings.lane_ratings(lane).standing)) for lane in _lanes(Scope().totals())]


def _lanes(totals: Totals) -> list[str]:
    return sorted({measure.lane for measure in totals.of(ShadowMeasure)})


def _standing_text(standing: ShadowStanding) -> str:
    verb = "is" if standing.useful == 1 else "are"
    useful = f"{standing.useful:,} of {words.count(standing.rated, 'rated finding')} {verb} useful."
    sent_back = f"{WRONG_A_WEEK} or more findings in {standing.sent_back_in} were wrong, so only later runs count."
    if standing.stage is ShadowStage.READY:
        return f"Ready to leave shadow: {useful}"
    if standing.stage is ShadowStage.SENT_BACK:
        return f"Sent back: {sent_back}"
    sentences = [f"In shadow: {useful}"]
    if standing.rated < RATED_NEEDED:
        sentences.append(f"{RATED_NEEDED - standing.rated} more must be rated.")
    else:
        sentences.append(f"That is under {USEFUL_PERCENT}%.")
    if standing.sent_back_in:
        sentences.append(sent_back)
    return " ".join(sentences)


def _counts_text(lane: str, totals: Totals) -> Text:
    link = Links(Scope())
    answered = ShadowMeasure(lane, "reviews")
    findings = ShadowMeasure(lane, "findings")
    unanswered = ShadowMeasure(lane, "no_answer")
    return [
        link(words.count(totals[answered].total, "shadow review"), answered),
        " gave ",
        link(words.count(totals[findings].total, "finding"), findings),
        ". Another ",
        link(totals[unanswered].total, unanswered),
        " gave no answer, which is counted and not rated.",
    ]


def _qualifications(lane: str) -> list[RegistrationOutcome]:
    registrations = []
    for registration in queries.registrations():
        if name_in_runs(registration.rule.candidate) == lane:
            registrations.append(registration)
    return outcomes(registrations)


def _findings_in_places(
    lane: str, places: range, rated: Collection[FindingAddress], show_rated: bool
) -> list[FindingToRate]:
    """Return a stretch of the findings that are rated, or of those that are not. It reads no more runs than it must."""
    in_tab = (finding for finding in ratings.all_findings(lane) if (finding.address in rated) == show_rated)
    return list(islice(in_tab, places.start, places.stop))


@for_readers
def shadow_page(request: HttpRequest, lane: str) -> HttpResponse:
    totals = Scope().totals()
    if lane not in _lanes(totals):
        raise Http404("No run has had that lane as a shadow.")
    lane_ratings = ratings.lane_ratings(lane)
    show_rated = request.GET.get("show") == "rated"
    rated = len(lane_ratings.marks)
    not_rated = totals[ShadowMeasure(lane, "findings")].total - rated
    page = page_of(request, range(rated if show_rated else not_rated), FINDINGS_A_PAGE)
    places = range(max(page.start_index() - 1, 0), page.end_index())
    findings = _findings_in_places(lane, places, lane_ratings.marks, show_rated)
    context = {
        "lane": lane,
        "standing": _standing_text(lane_ratings.standing),
        "counted": _counts_text(lane, totals),
        "rule": _RULE,
        "outcomes": _qualifications(lane),
        "show_rated": show_rated,
        "page": page,
        "marks": [(mark.value, words.sentence(words.setting(mark))) for mark in Mark],
    }
    return page_with_forms(request, "studies/shadow.html", context, RatingsForm(request, lane, findings))
