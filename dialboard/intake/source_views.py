"""The sources page, and one source's settings."""

import os
from typing import Any

from django import forms
from django.conf import settings
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse

from dialboard.display import words
from dialboard.rules.table import RefusedError
from dialboard.web.access import for_leads, for_readers
from dialboard.web.action_forms import LeadForm, page_with_forms
from dialboard.web.fields import PairsField, RepositoryField
from postmortems.models import Document, Posting
from postmortems.parsing import values
from postmortems.parsing.tree import printable

from . import feeds
from .kinds import GITHUB, KINDS
from .models import Feed
from .sweeping import EVERY, has_work
from .tasks import refresh_pull_facts, sweep_step


def _start() -> None:
    for task in (sweep_step, refresh_pull_facts):
        transaction.on_commit(task.delay, robust=True)


class AddSourceForm(LeadForm):
    key = "add"
    kind = forms.ChoiceField(choices=[(name, kind.label) for name, kind in KINDS.items()])
    name = forms.CharField(
        max_length=500,
        help_text="For GitHub, owner/name. For Linear, a team's key, or all. For a folder, its path on the server.",
    )
    repo = RepositoryField(
        label="Repository", required=False, help_text="For Linear and folders: owner/name, if documents name none."
    )

    def clean_name(self) -> str:
        try:
            return KINDS[self.cleaned_data.get("kind", GITHUB)].read_name(self.cleaned_data["name"])
        except ValueError as error:
            raise forms.ValidationError(f"Expected {error}.") from None

    def act(self) -> str:
        if settings.DEMO:
            raise RefusedError("The demo holds only synthetic runs. Add sources to your own dashboard.")
        feed, is_new = feeds.add_feed(**self.cleaned_data)
        if not is_new:
            raise RefusedError(f"{feeds.title(feed)} is already a source.")
        _start()
        return "Added. The first sweep reads its whole history."


class _FeedForm(LeadForm):
    def __init__(self, request: HttpRequest, feed: Feed, **initial: Any) -> None:
        super().__init__(request, **initial)
        self.feed, self.then = feed, reverse("sources")


class SourceSettingsForm(_FeedForm):
    key = "settings"
    repo = RepositoryField(label="Repository", required=False, help_text="owner/name, for documents that name none.")
    logins = forms.CharField(
        label="Also count these authors",
        max_length=5000,
        required=False,
        widget=forms.Textarea({"rows": 3, "spellcheck": "false", "class": "code"}),
        help_text="One a line, such as github-actions[bot]. Their held documents are accepted at once.",
    )
    change_types = PairsField(
        lambda label: printable(label).casefold(),
        values.label,
        label="Labels as change types",
        help_text="One a line: label = change type. The first that a pull request has counts.",
    )
    rework_label = forms.CharField(max_length=100, help_text="Commits written after it was first put on are rework.")

    def __init__(self, request: HttpRequest, feed: Feed) -> None:
        initial = {"repo": feed.repo, "logins": "\n".join(feed.logins), "change_types": dict(feed.change_types)}
        super().__init__(request, feed, rework_label=feed.rework_label, **initial)
        unused = ["repo"] if feed.kind == GITHUB else ["change_types", "rework_label"]
        for name in unused + ["logins"] * (not KINDS[feed.kind].variable):
            del self.fields[name]

    def clean_logins(self) -> list[str]:
        return feeds.read_logins(self.cleaned_data["logins"])

    def clean_change_types(self) -> list[tuple[str, str]]:
        return list(self.cleaned_data["change_types"].items())

    def act(self) -> str:
        accepted = feeds.change_feed(self.feed, **self.cleaned_data)
        _start()
        return f"Saved, and accepted {words.count(accepted, 'held document')}." if accepted else "Saved."


class SweepForm(_FeedForm):
    key = "sweep"
    from_the_start = forms.BooleanField(required=False)

    def act(self) -> str:
        feeds.sweep_soon(self.feed, self.cleaned_data["from_the_start"])
        _start()
        return "It will be swept when its rate limit ends." if self.feed.is_limited else "The sweep is starting."


class RemoveSourceForm(_FeedForm):
    key = "remove"

    def act(self) -> str:
        feeds.remove_feed(self.feed)
        return "The source is removed. Its documents stay."


def _standing(feed: Feed) -> dict[str, Any]:
    variable, postings = KINDS[feed.kind].variable, Posting.objects.filter(feed=str(feed))
    return {
        "feed": feed,
        "title": feeds.title(feed),
        "progress": feeds.progress(feed),
        "working": has_work(feed) and not feed.problem,
        "counted": feeds.counted(feed),
        "remarks": list(feeds.remarks(feed)),
        "documents": postings.filter(counted__state=Document.State.READ).count(),
        "held": postings.filter(document__state=Document.State.HELD).count(),
        "unset": variable if variable and not os.environ.get(variable) else "",
    }


@for_readers
def sources_page(request: HttpRequest) -> HttpResponse:
    sources = list(map(_standing, Feed.objects.all()))
    working = any(source["working"] for source in sources)
    context = {"sources": sources, "working": working, "every": words.duration(EVERY.total_seconds())}
    return page_with_forms(request, "intake/sources.html", context, AddSourceForm(request))


@for_leads
def source_page(request: HttpRequest, pk: int) -> HttpResponse:
    feed = get_object_or_404(Feed, pk=pk)
    offered = [form(request, feed) for form in (SourceSettingsForm, SweepForm, RemoveSourceForm)]
    return page_with_forms(request, "intake/source.html", {"title": feeds.title(feed)}, *offered)
