"""What a cell's page says of its audits, and of the deviations that propose raising it."""

from django.core.exceptions import BadRequest
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse

from dialboard.display import dial_words, words
from dialboard.display.blocks import Link, Section, Text, TextTable, cell, listed
from dialboard.profiles.sentences import cell_url
from dialboard.rules.plans import AUDIT_ONE_IN
from dialboard.rules.watches import AuditWatch, Proposal
from dialboard.rules.yields import Result
from dialboard.tallies.links import Links
from dialboard.tallies.scope import Scope
from dialboard.web.paging import page_of
from postmortems.models import StoredRun

_RESULT_WORDS: dict[str, str] = {
    Result.HIT: "caught something",
    Result.CLEAN: "found nothing",
    Result.NO_ANSWER: "gave no answer",
}


def audits(request: HttpRequest, watch: AuditWatch) -> dict[str, object]:
    """Returns the template's context for a cell's audits. It lists those with the result that `?audits=` names."""
    result = request.GET.get("audits") or Result.HIT
    if result not in _RESULT_WORDS:
        raise BadRequest(f"audits: expected one of {', '.join(_RESULT_WORDS)}.")
    page = page_of(request, _audited_runs(watch, result))
    rows = []
    for stored in page:
        rows.append([cell(Link(stored.key, stored.get_absolute_url())), cell(words.day(stored.day))])
    title = f"{words.count(page.paginator.count, 'audit')} that {_RESULT_WORDS[result]}"
    return {
        "watch": watch,
        "audits": _audit_summary(watch),
        "audited": Section("audited", title, tables=[TextTable(["Run", "Date"], rows)]),
        "page": page,
    }


def _audited_runs(watch: AuditWatch, result: str) -> QuerySet[StoredRun]:
    """Returns the watch's runs with that result. The run list won't do: it filters by week, and a watch by day."""
    runs = StoredRun.objects.none()
    for measure, days in watch.counted.items():
        if measure.result == result:
            runs |= Scope().runs(measure).filter(day__range=days)
    return runs


def _audit_summary(watch: AuditWatch) -> Text:
    counts = watch.counts
    old_setting = "the old setting"
    if watch.old:
        old_setting += f" ({dial_words.setting(watch.dial, watch.old)})"
    if not counts.paid:
        return [f"One plan in {AUDIT_ONE_IN} keeps {old_setting}. No audit has reported since the watch began."]
    results = [
        _result_count(watch, Result.HIT, counts.hits),
        _result_count(watch, Result.CLEAN, counts.clean),
        _result_count(watch, Result.NO_ANSWER, counts.no_answer - watch.overdue),
    ]
    if watch.overdue:
        results.append([Link(f"{watch.overdue:,}", reverse("plans") + "#awaited"), " never reported"])
    return [f"Of {words.count(counts.paid, 'audit')} at {old_setting}, ", *listed(results), "."]


def _result_count(watch: AuditWatch, result: Result, total: int) -> Text:
    """Returns words such as “3 caught something”. A number above zero links to its runs."""
    if not total:
        return [f"0 {_RESULT_WORDS[result]}"]
    url = f"{cell_url(watch.profile, watch.dial)}?audits={result}#audited"
    return [Link(f"{total:,}", url), f" {_RESULT_WORDS[result]}"]


def proposed(proposal: Proposal) -> Text:
    """Returns the proposal as a sentence whose numbers link to their runs."""
    link = Links(Scope())
    paid_off = link.any_of(proposal.counts.hits, proposal.paid_off)
    answered = link.any_of(words.count(proposal.counts.trials, "run"), [*proposal.paid_off, *proposal.in_vain])
    return [
        f"Proposal: raise it to {dial_words.setting(proposal.dial, proposal.to)}. ",
        paid_off,
        " of ",
        answered,
        f" that deviated above {dial_words.setting(proposal.dial, proposal.old)} paid off.",
    ]
