"""The lead's rules for transcripts: their page, and the route from which `dialboard collect` fetches them."""

import re
from typing import Any

from django.http import HttpRequest, HttpResponse
from drf_spectacular.utils import extend_schema
from msgspec import to_builtins
from pydantic import BaseModel
from rest_framework.request import Request
from rest_framework.response import Response

from dialboard.accounts.api import ScopedView
from dialboard.accounts.models import TokenScope
from dialboard.client.collect_setup import CollectSetup
from dialboard.profiles.models import Version
from dialboard.web.access import for_readers
from dialboard.web.action_forms import LeadForm, page_with_forms
from dialboard.web.addresses import origin
from dialboard.web.api import REFUSALS
from dialboard.web.fields import PairsField
from postmortems.parsing import names
from postmortems.transcripts.recognition import NO_REVIEW
from postmortems.transcripts.verdicts import PROMPT_LINE

from .models import CollectSettings


def review_rules() -> list[tuple[str, str]]:
    stored = CollectSettings.objects.first()
    return [(pattern, loop) for pattern, loop in stored.review_rules] if stored else []


def current_setup() -> CollectSetup:
    setup = CollectSetup(review_rules())
    if version := Version.objects.last():
        setup.surface_patterns = {name: surface.patterns for name, surface in version.table.surfaces.items()}
    return setup


def _read_pattern(text: str) -> str:
    if not re.fullmatch(r"/?[\w.:*?-]{1,100}", text):
        raise ValueError("an agent's name, or a command with its slash. * stands for anything")
    return text.lower()


def _read_loop(text: str) -> str:
    return NO_REVIEW if text.lower() in (NO_REVIEW, "no", "off") else names.loop(text)


class ReviewRulesForm(LeadForm):
    key = "rules"
    rules = PairsField(
        _read_pattern,
        _read_loop,
        label="Your own rules",
        help_text="One a line: an agent or a /command = its loop, or none if it is no review. "
        "For example, plan-critic = plan. * stands for anything, and the first rule that fits counts.",
    )

    def current_values(self) -> dict[str, Any]:
        return {"rules": dict(review_rules())}

    def act(self) -> str:
        rules = list(self.cleaned_data["rules"].items())
        CollectSettings.objects.update_or_create(pk=1, defaults={"review_rules": rules})
        return "Saved. The next collection follows these rules. Reviews that are already stored stay."


@for_readers
def transcripts_page(request: HttpRequest) -> HttpResponse:
    context = {"address": origin(request), "prompt_line": PROMPT_LINE, "rules": review_rules()}
    return page_with_forms(request, "intake/transcripts.html", context, ReviewRulesForm(request))


class CollectSetupAnswer(BaseModel):
    """Each rule is a pattern and a loop. `surface_patterns` are the lead's own, and null until a table is adopted."""

    review_rules: list[list[str]]
    surface_patterns: dict[str, list[str]] | None


class CollectSetupRoute(ScopedView):
    scopes = (TokenScope.INGEST,)

    @extend_schema(summary="The lead's rules for transcripts", responses={200: CollectSetupAnswer, **REFUSALS})
    def get(self, request: Request) -> Response:
        return Response(to_builtins(current_setup()))
