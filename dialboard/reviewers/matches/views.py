"""The page of matches, and the address that its forms post to."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from dialboard.web.access import for_readers, posted_from
from dialboard.web.action_forms import act_on
from dialboard.web.paging import page_of

from .cards import Card, candidates
from .forms import DecideForm, UndoForm, steps_to_undo
from .listing import (
    CARDS_ON_A_PAGE,
    Listing,
    alone_entries,
    cards_of,
    decided_entries,
    proposed_entries,
    runs_with_bots,
)
from .pull_requests import load_pull_requests
from .stakes import read_standing, what_is_decided


@for_readers
def matches(request: HttpRequest) -> HttpResponse:
    if request.GET.get("finding"):
        return _candidates_page(request)
    show = request.GET.get("show", "")
    listing = Listing(show) if show in list(Listing) else Listing.PROPOSED
    lane = request.GET.get("lane", "")
    standing = read_standing()
    runs = runs_with_bots()
    context: dict[str, object] = {"listing": listing, "listings": list(Listing), "lane": lane, "lanes": standing.known}
    if run_id := request.GET.get("run"):
        context["only_run"] = get_object_or_404(runs, id=run_id)
        runs = runs.filter(id=run_id)

    if listing is Listing.ALONE:
        entries = alone_entries(runs, lane)
    elif listing is Listing.DECIDED:
        entries = decided_entries(runs, lane)
    else:
        entries = proposed_entries(runs, lane, standing)
    page = page_of(request, entries, CARDS_ON_A_PAGE)
    verdict = what_is_decided([entry.stake for entry in entries])
    about_cards = _about_cards(request, cards_of(list(page)))
    return render(request, "reviewers/matches.html", {"page": page, "verdict": verdict, **context, **about_cards})


def _candidates_page(request: HttpRequest) -> HttpResponse:
    """Draw one finding beside each of the others in its pull request."""
    stored = get_object_or_404(runs_with_bots(), id=request.GET.get("run", ""))
    pull_request = load_pull_requests([stored])[stored.id]
    finding_id = request.GET["finding"]
    if finding_id not in pull_request.findings:
        raise Http404
    page = page_of(request, candidates(pull_request, finding_id), CARDS_ON_A_PAGE)
    context = {"page": page, "stored": stored, "chosen": pull_request.findings[finding_id]}
    return render(request, "reviewers/candidates.html", {**context, **_about_cards(request, list(page))})


def _about_cards(request: HttpRequest, cards: list[Card]) -> dict[str, object]:
    """Return the cards, with the focus and the ticks that the last action left."""
    steps = steps_to_undo(request.session)
    focus = request.session.pop("match_focus", None)
    if focus is not None:
        focus = min(focus, len(cards) - 1)
    ticks = request.session.pop("match_ticks", [])
    return {"cards": cards, "focus": focus, "ticks": ticks, "last_step": steps[-1] if steps else None}


@posted_from("matches")
def decide_on_matches(request: HttpRequest) -> HttpResponse:
    form: DecideForm | UndoForm = UndoForm(request)
    if not form.is_bound:
        form = DecideForm(request)
    act_on(request, form)
    request.session["match_focus"] = form.place
    request.session["match_ticks"] = request.POST.getlist("ticked")
    return redirect(reverse("matches", query=request.GET))
