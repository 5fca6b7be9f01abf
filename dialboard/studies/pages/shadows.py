"""A lane in shadow, and the page on which the lead rates its findings."""

from itertools import islice

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse

from dialboard.display import words
from dialboard.display.blocks import Text
from dialboard.rules import shadows
from dialboard.rules.measure_keys import Totals
from dialboard.rules.measures import ShadowMeasure
from dialboard.rules.shadows import RATED_NEEDED, USEFUL_PERCENT, WRONG_A_WEEK, Mark, ShadowStage, ShadowStanding
from dialboard.rules.table import RefusedError
from dialboard.studies import ratings, storing
from dialboard.studies.models import Registration
from dialboard.tallies.links import Links
from dialboard.tallies.scope import Scope
from dialboard.web.access import for_readers
from dialboard.web.action_forms import LeadForm, page_with_forms
from postmortems.parsing import values

FINDINGS_A_PAGE = 25
_FIELD = "mark "


def _verdict(found: ShadowStanding) -> str:
    useful = (
        f"{found.useful:,} of {words.count(found.rated, 'rated finding')} {'is' if found.useful == 1 else 'are'} useful"
    )
    sent_back = f"{WRONG_A_WEEK} or more findings in {found.sent_back_in} were wrong, so only later runs count."
    if found.stage is ShadowStage.READY:
        return f"Ready to leave shadow: {useful}."
    if found.stage is ShadowStage.SENT_BACK:
        return f"Sent back: {sent_back}"
    left = RATED_NEEDED - found.rated
    needs = f"{left} more must be rated" if left > 0 else f"That is under {USEFUL_PERCENT}%"
    return f"In shadow: {useful}. {needs}." + (f" {sent_back}" if found.sent_back_in else "")


def _totals() -> Totals:
    return Scope().totals()


def _lanes(totals: Totals) -> list[str]:
    return sorted({measure.lane for measure in totals.of(ShadowMeasure)})


def _is_of(registration: Registration, lane: str) -> bool:
    """A run spells the study's lane “Gemini Pro” as gemini-pro."""
    try:
        return values.label(registration.rule.candidate) == lane
    except ValueError:
        return False


def shadow_lanes() -> list[tuple[str, str]]:
    return [(lane, _verdict(ratings.marks(lane)[1])) for lane in _lanes(_totals())]


class RatingsForm(LeadForm):
    """Each field is named for a run and a finding, so a run that arrives meanwhile shifts nothing."""

    key = "rate"

    def __init__(self, request: HttpRequest, lane: str) -> None:
        super().__init__(request)
        self.lane, self.then = lane, request.get_full_path() if request.GET.get("show") else request.path

    def act(self) -> str:
        given = {}
        for name, value in self.data.items():
            if name.startswith(_FIELD):
                if value not in tuple(Mark):
                    raise RefusedError("A finding is useful, not useful or wrong.")
                id_, _, key = name.removeprefix(_FIELD).replace("\0", "").partition(" ")
                given[id_, key] = Mark(value)
        known, _ = ratings.marks(self.lane)
        changed = {finding: mark for finding, mark in given.items() if known.get(finding) is not mark}
        ratings.rate(self.lane, changed, self.by)
        return f"Saved {words.count(len(changed), 'rating')}."


@for_readers
def shadow_page(request: HttpRequest, lane: str) -> HttpResponse:
    totals, link = _totals(), Links(Scope())
    if lane not in _lanes(totals):
        raise Http404("No run has had that lane as a shadow.")
    marks, standing = ratings.marks(lane)
    answered, failed, found = (totals[ShadowMeasure(lane, x)].total for x in ("reviews", "no_answer", "findings"))
    rated = request.GET.get("show") == "rated"
    page = Paginator(range(len(marks) if rated else found - len(marks)), FINDINGS_A_PAGE).get_page(
        request.GET.get("page")
    )
    rows = (
        (stored, each, words.REVIEWS[each.loop], f"{_FIELD}{stored.pk} {each.key}", marks.get((stored.pk, each.key)))
        for stored in ratings.shadowed_runs(lane).iterator(FINDINGS_A_PAGE)
        for each in shadows.findings(stored.run, lane)
        if ((stored.pk, each.key) in marks) is rated
    )
    counted: Text = [
        link(words.count(answered, "shadow review"), ShadowMeasure(lane, "reviews")),
        " gave ",
        link(words.count(found, "finding"), ShadowMeasure(lane, "findings")),
        ". Another ",
        link(failed, ShadowMeasure(lane, "no_answer")),
        " gave no answer, which is counted and not rated.",
    ]
    context = {
        "lane": lane,
        "verdict": _verdict(standing),
        "counted": counted,
        "rule": f"It stays in shadow until {RATED_NEEDED} findings are rated, {USEFUL_PERCENT}% of them useful. "
        f"{WRONG_A_WEEK} wrong ones in a week's runs send it back.",
        "registrations": [each for each in storing.registrations() if _is_of(each, lane)],
        "rated": rated,
        "page": page,
        "rows": list(islice(rows, max(page.start_index() - 1, 0), page.end_index())),
        "marks": [(mark.value, words.sentence(words.setting(mark))) for mark in Mark],
    }
    return page_with_forms(request, "studies/shadow.html", context, RatingsForm(request, lane))
