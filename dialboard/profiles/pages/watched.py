"""What a cell's page says of its audits, and of the deviations that propose raising it."""

from functools import reduce
from operator import or_

from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse

from dialboard.accounts.api import PAGE_SIZE
from dialboard.display import words
from dialboard.display.blocks import Link, Section, Text, TextTable, cell, listed
from dialboard.profiles.sentences import cell_url
from dialboard.rules.plans import AUDIT_ONE_IN
from dialboard.rules.watches import AuditWatch, Proposal
from dialboard.rules.yields import Result
from dialboard.tallies.links import Links
from dialboard.tallies.scope import Scope
from postmortems.models import StoredRun

_OUTCOMES: dict[str, str] = {
    Result.HIT: "caught something",
    Result.CLEAN: "found nothing",
    Result.NO_ANSWER: "gave no answer",
}


def _said(watch: AuditWatch) -> Text:
    counts, here = watch.counts, cell_url(watch.profile, watch.dial)
    old = f" ({words.setting(watch.old)})" if watch.old else ""
    if not counts.paid:
        kept = f"One plan in {AUDIT_ONE_IN} keeps the old setting{old}."
        return [f"{kept} No audit has reported since the watch began."]
    totals = (counts.hits, counts.clean, counts.no_answer - watch.overdue)
    parts: list[Text] = [
        [Link(f"{total:,}", f"{here}?audits={result}#audited") if total else "0", f" {outcome}"]
        for total, (result, outcome) in zip(totals, _OUTCOMES.items(), strict=True)
    ]
    if watch.overdue:
        parts.append([Link(f"{watch.overdue:,}", reverse("plans") + "#awaited"), " never reported"])
    return [f"Of {words.count(counts.paid, 'audit')} at the old setting{old}, ", *listed(parts), "."]


def _runs(watch: AuditWatch, result: str) -> QuerySet[StoredRun]:
    """The run list filters by week, and a watch starts on a day."""
    each = [Scope().runs(name).filter(day__range=days) for name, days in watch.counted.items() if name.result == result]
    return reduce(or_, each, StoredRun.objects.none())


def audits(request: HttpRequest, watch: AuditWatch) -> dict[str, object]:
    if (result := request.GET.get("audits") or Result.HIT) not in _OUTCOMES:
        raise BadRequest(f"audits: expected one of {', '.join(_OUTCOMES)}.")
    page = Paginator(_runs(watch, result), PAGE_SIZE).get_page(request.GET.get("page"))
    rows = [[cell(Link(stored.key, stored.get_absolute_url())), cell(words.day(stored.day))] for stored in page]
    title = f"{words.count(page.paginator.count, 'audit')} that {_OUTCOMES[result]}"
    return {
        "watch": watch,
        "audits": _said(watch),
        "audited": Section("audited", title, tables=[TextTable(["Run", "Date"], rows)]),
        "page": page,
    }


def proposed(proposal: Proposal) -> Text:
    link, counts = Links(Scope()), proposal.counts
    return [
        f"Proposal: raise it to {words.setting(proposal.to)}. ",
        link.any_of(counts.hits, proposal.paid_off),
        " of ",
        link.any_of(words.count(counts.trials, "run"), [*proposal.paid_off, *proposal.in_vain]),
        f" that deviated above {words.setting(proposal.old)} paid off.",
    ]
