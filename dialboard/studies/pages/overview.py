"""Every study, qualification and shadow lane."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from django.http import HttpRequest, HttpResponse

from dialboard.studies import queries
from dialboard.studies.models import StoredStudy
from dialboard.studies.rescoring import differing_rescoring
from dialboard.studies.scoring.qualification import defects_counted
from dialboard.studies.scoring.writing import JSON_LINES
from dialboard.studies.selectors import escapes_as_cases
from dialboard.studies.verdicts import outcomes
from dialboard.web.access import for_readers
from dialboard.web.action_forms import page_with_forms
from dialboard.web.downloads import download
from dialboard.web.paging import PAGE_SIZE, page_of

from .shadows import shadow_lanes
from .upload_forms import AddStudyForm, RegisterForm


class _ListedStudy(NamedTuple):
    stored: StoredStudy
    defects_counted: str
    is_rescored: bool


def _by_scorer(studies: Iterable[StoredStudy]) -> list[tuple[str, list[_ListedStudy]]]:
    listed = defaultdict(list)
    for stored in studies:
        is_rescored = differing_rescoring(stored) is not None
        listed[stored.scorer].append(_ListedStudy(stored, defects_counted(stored.min_severity), is_rescored))
    return [(scorer, listed[scorer]) for scorer in sorted(listed)]


@for_readers
def studies_page(request: HttpRequest) -> HttpResponse:
    page = page_of(request, queries.studies())
    context = {
        "page": page,
        "scorers": _by_scorer(page),
        "outcomes": outcomes(queries.registrations()[:PAGE_SIZE]),
        "shadows": shadow_lanes(),
    }
    return page_with_forms(request, "studies/studies.html", context, AddStudyForm(request), RegisterForm(request))


@for_readers
def escapes_file(request: HttpRequest) -> HttpResponse:
    return download(escapes_as_cases(), "escapes.jsonl", JSON_LINES)
