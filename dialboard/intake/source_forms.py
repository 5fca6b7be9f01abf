"""The forms with which a lead adds, changes, sweeps and removes a source."""

from typing import Any

from django import forms
from django.conf import settings
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.urls import reverse

from dialboard.display import words
from dialboard.rules.table import RefusedError
from dialboard.web.action_forms import LeadForm
from dialboard.web.fields import PairsField, RepositoryField
from postmortems.parsing import values
from postmortems.parsing.tree import printable

from . import feeds
from .bots import switching
from .kinds import KINDS
from .models import BotSweep, Feed
from .tasks import start_sweeping

_READING_BOTS = "Its review bots are being read, the newest pull requests first."


def _kind_choices() -> list[tuple[str, str]]:
    return [(name, kind.label) for name, kind in KINDS.items()]


def _since_field() -> forms.DateField:
    return forms.DateField(
        label="Read bots since",
        required=False,
        input_formats=["%Y-%m-%d"],
        widget=forms.DateInput({"type": "date"}, format="%Y-%m-%d"),
        help_text="Only pull requests that changed on this day or later. Leave it empty for all.",
    )


class AddSourceForm(LeadForm):
    key = "add"
    kind = forms.ChoiceField(label="Kind", choices=_kind_choices)
    name = forms.CharField(label="Name", max_length=500)
    repo = RepositoryField(
        label="Repository", required=False, help_text="owner/name, for documents that name none. GitHub needs none."
    )
    bots = forms.BooleanField(label="Read review bots", required=False, help_text="For GitHub only.")
    since = _since_field()

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request)
        self.fields["name"].help_text = " ".join(f"{kind.label}: {kind.name_help}." for kind in KINDS.values())

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if "kind" not in self.cleaned_data:
            return name
        try:
            return KINDS[self.cleaned_data["kind"]].read_name(name)
        except ValueError as error:
            raise forms.ValidationError(f"Expected {error}.") from None

    def clean(self) -> None:
        kind = self.cleaned_data.get("kind")
        if self.cleaned_data["bots"] and kind and not KINDS[kind].is_repository:
            self.add_error("bots", "Only a GitHub source has review bots.")
        elif self.cleaned_data.get("since") and not self.cleaned_data["bots"]:
            self.add_error("since", "A day is only for review bots. Tick “Read review bots”, or leave it empty.")

    def act(self) -> str:
        if settings.DEMO:
            raise RefusedError("The demo holds only synthetic runs. Add sources to your own dashboard.")
        typed = self.cleaned_data
        feed, is_new = feeds.add_feed(typed["kind"], typed["name"], typed["repo"])
        if not is_new and not typed["bots"]:
            raise RefusedError(f"{feed.title} is already a source.")
        if typed["bots"]:
            switching.turn_on(feed, typed["since"])
        start_sweeping()
        if not is_new:
            return f"{feed.title} was already a source. {_READING_BOTS}"
        return "Added. The first sweep reads its whole history."


class _FeedForm(LeadForm):
    def __init__(self, request: HttpRequest, feed: Feed) -> None:
        super().__init__(request)
        self.feed = feed
        self.then = reverse("sources")


def _read_label(text: str) -> str:
    return printable(text).casefold()


class SourceSettingsForm(_FeedForm):
    key = "settings"
    repo = RepositoryField(label="Repository", required=False, help_text="owner/name, for documents that name none.")
    logins = forms.CharField(
        label="Also count these authors",
        max_length=5000,
        required=False,
        widget=forms.Textarea({"rows": 3, "spellcheck": "false", "class": "code"}),
        help_text="One a line, as the inbox names them. Their held documents are accepted at once.",
    )
    change_types = PairsField(
        _read_label,
        values.change_type,
        label="Labels as change types",
        help_text="One a line: label = change type. The first that a pull request has counts.",
    )
    rework_label = forms.CharField(
        label="Rework label", max_length=100, help_text="Commits written after it was first put on are rework."
    )

    def __init__(self, request: HttpRequest, feed: Feed) -> None:
        super().__init__(request, feed)
        if feed.definition.is_repository:
            del self.fields["repo"]
        else:
            del self.fields["change_types"]
            del self.fields["rework_label"]
        if not feed.definition.has_authors:
            del self.fields["logins"]

    def current_values(self) -> dict[str, Any]:
        self.feed = get_object_or_404(Feed, pk=self.feed.pk)
        shown = {
            "repo": self.feed.repo,
            "logins": "\n".join(self.feed.logins),
            "change_types": dict(self.feed.change_types),
            "rework_label": self.feed.rework_label,
        }
        return {name: shown[name] for name in self.fields}

    def clean_logins(self) -> list[str]:
        return feeds.read_logins(self.cleaned_data["logins"])

    def clean_change_types(self) -> list[tuple[str, str]]:
        return list(self.cleaned_data["change_types"].items())

    def act(self) -> str:
        accepted = feeds.change_feed(self.feed, **self.cleaned_data)
        start_sweeping()
        if accepted:
            return f"Saved, and accepted {words.count(accepted, 'held document')}."
        return "Saved."


class BotsForm(_FeedForm):
    key = "bots"
    bots = forms.BooleanField(label="Read review bots", required=False)
    since = _since_field()

    def current_values(self) -> dict[str, Any]:
        sweep = BotSweep.objects.filter(feed=self.feed).first()
        if not sweep:
            return {"bots": False, "since": None}
        return {"bots": sweep.is_on, "since": sweep.since}

    def act(self) -> str:
        if not self.cleaned_data["bots"]:
            switching.turn_off(self.feed)
            return "Its review bots are not read. What was read of them stays."
        switching.turn_on(self.feed, self.cleaned_data["since"])
        start_sweeping()
        return _READING_BOTS


class SweepForm(_FeedForm):
    key = "sweep"
    from_the_start = forms.BooleanField(label="Sweep from the start", required=False)

    def act(self) -> str:
        feeds.sweep_soon(self.feed, self.cleaned_data["from_the_start"])
        start_sweeping()
        return "It will be swept when its rate limit ends." if self.feed.is_limited else "The sweep is starting."


class RemoveSourceForm(_FeedForm):
    key = "remove"

    def act(self) -> str:
        feeds.remove_feed(self.feed)
        return "The source is removed. Its documents stay."
