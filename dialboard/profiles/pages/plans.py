"""Try a plan, list the plans that were given, and show one."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, render

from dialboard.accounts.api import PAGE_SIZE
from dialboard.display import compliance, words
from dialboard.display.blocks import Section, Text, TextCell, TextTable, cell
from dialboard.profiles import changes
from dialboard.profiles.board import Board, overdue_plans
from dialboard.profiles.changes import Signature
from dialboard.profiles.models import StoredPlan, Version
from dialboard.profiles.planning import plans_for, rezone
from dialboard.rules.dials import DIALS, Value, dial, in_order
from dialboard.rules.evidence import PLAN_DAYS
from dialboard.rules.floors import implied
from dialboard.rules.plans import AUDIT_ONE_IN, ZONE, Plan, PlanRequest, RequestedDeviation, make_plan
from dialboard.rules.table import ZONES, RefusedError
from dialboard.web.access import for_readers
from dialboard.web.action_forms import LeadForm, page_with_forms
from dialboard.web.fields import LabelField, ReasonField

from .cell import DaysField
from .forms import ChangeForm, choices_of

_ZONES = choices_of(map(str, ZONES))


def _move(text: str) -> tuple[str, Value]:
    name, _, value = text.partition("=")
    return name, int(value) if name == ZONE else dial(name).read(value)


def _moves(name: str, settings: Iterable[Value]) -> tuple[str, list[tuple[str, str]]]:
    label = words.dial(name)
    return label, [(f"{name}={value}", f"{label}: {words.setting(value)}") for value in settings]


class TryPlanForm(forms.Form):
    zone = forms.TypedChoiceField(choices=_ZONES, coerce=int, initial=2)
    change_type = LabelField(required=False)
    surfaces = forms.MultipleChoiceField(required=False, widget=forms.CheckboxSelectMultiple({"class": "chips"}))
    paths = forms.CharField(
        max_length=2000,
        required=False,
        help_text="One a line. They can imply surfaces.",
        widget=forms.Textarea({"rows": 2, "spellcheck": "false", "class": "code"}),
    )

    def __init__(self, board: Board, data: QueryDict | None) -> None:
        super().__init__(data)
        self.board = board
        self.fields["surfaces"].choices = choices_of(board.table.surfaces)  # type: ignore[attr-defined]
        moves = [_moves(ZONE, ZONES), *(_moves(name, each.ladder[:5]) for name, each in DIALS.items())]
        self.fields["deviation"] = forms.TypedChoiceField(choices=[("", "None"), *moves], coerce=_move, required=False)

    def plan(self) -> Plan:
        """It names no item, so that nobody can learn here which items are audited."""
        board, data = self.board, self.cleaned_data
        surfaces = frozenset(data["surfaces"]) | implied(data["paths"].splitlines(), board.table.surfaces)
        wishes = [RequestedDeviation(name, to, "a trial") for name, to in filter(None, [data["deviation"]])]
        ask = PlanRequest("", "trial", data["zone"], surfaces, data["change_type"], wishes)
        return make_plan(board.table, ask, board.scores, board.now, audit=False, earlier=None)


class RezoneForm(LeadForm):
    key = "rezone"
    zone = forms.TypedChoiceField(choices=_ZONES, coerce=int)
    reason = ReasonField()

    def __init__(self, request: HttpRequest, stored: StoredPlan) -> None:
        super().__init__(request, zone=stored.plan.zone)
        self.stored = stored

    def act(self) -> str:
        new = rezone(self.stored, self.cleaned_data["zone"], self.by, self.cleaned_data["reason"])
        self.then = new.get_absolute_url()
        return "The item is re-zoned. The orchestrator gets this plan if it asks with the new zone."


class ItemExceptionForm(ChangeForm):
    key = "exception"
    days = DaysField()

    def __init__(self, request: HttpRequest, board: Board, stored: StoredPlan) -> None:
        super().__init__(request, board)
        self.stored, dials = stored, stored.plan.dials
        lower = [_moves(each.name, each.below(dials[each.name])) for each in in_order(dials)]
        self.lower = [group for group in lower if group[1]]
        self.fields = {"setting": forms.TypedChoiceField(choices=self.lower, coerce=_move), **self.fields}

    def change(self, signature: Signature) -> Version:
        (name, to), days = self.cleaned_data["setting"], self.cleaned_data["days"]
        return changes.grant_exception(signature, dial(name), to, days, repo=self.stored.repo, item=self.stored.item)


def _dials(plan: Plan) -> Section:
    def row(name: str) -> list[TextCell]:
        note = [f"an audit: otherwise {words.setting(plan.audited[name])}"] if name in plan.audited else []
        return [cell(words.dial(name)), cell(words.setting(plan.dials[name]), note=note)]

    notes: list[Text] = [[f"Floors apply: {', '.join(plan.floors)}."]] if plan.floors else []
    notes += [[f"{compliance.moved(d.dial, d.old, d.new)}. Reason: {d.reason}"] for d in plan.deviations]
    notes += [["Its deviations are over the budget."]] if plan.over_budget else []
    return Section(
        "dials",
        f"Dials, from {plan.profile}",
        [f"Surfaces: {', '.join(plan.surfaces) or 'none'}."],
        [TextTable(["", ""], [row(each.name) for each in in_order(plan.dials)])],
        notes=[*notes, *([note] for note in plan.notes)],
    )


@for_readers
def plans_page(request: HttpRequest) -> HttpResponse:
    board, awaited = Board(), request.GET.get("show") != "all"
    form = TryPlanForm(board, request.GET if "zone" in request.GET else None)
    plans = StoredPlan.objects.filter(awaited=True) if awaited else StoredPlan.objects.all()
    page = Paginator(plans.reverse(), PAGE_SIZE).get_page(request.GET.get("page"))
    context: dict[str, Any] = {
        "board": board,
        "form": form,
        "page": page,
        "awaited": awaited,
        "overdue": set(overdue_plans(board.now).filter(pk__in=[p.pk for p in page]).values_list("pk", flat=True)),
        "plan_days": PLAN_DAYS,
        "one_in": AUDIT_ONE_IN,
    }
    try:
        context["answer"] = form.is_valid() and _dials(form.plan())
    except RefusedError as refusal:
        context["refusal"] = str(refusal)
    return render(request, "profiles/plans.html", context)


@for_readers
def plan_page(request: HttpRequest, pk: str) -> HttpResponse:
    stored, board = get_object_or_404(StoredPlan, public_id=pk), Board()
    repo = board.ingest_settings.current_name(stored.repo)
    plans = list(plans_for(repo, stored.item, board.ingest_settings).reverse())
    excepted = [each for each in board.table.in_force(board.now) if (each.repo, each.item) == (repo, stored.item)]
    context = {
        "stored": stored,
        "version": board.version,
        "dials": _dials(stored.plan),
        "runs": [(j.run, compliance.STATUSES[j.status]) for j in stored.runs.select_related("run")],
        "plans": plans,
        "exceptions": [words.exception(each, board.day_of(each.until)) for each in excepted],
        "is_latest": stored in plans[:1],
    }
    offered = [RezoneForm(request, stored), ItemExceptionForm(request, board, stored)]
    return page_with_forms(request, "profiles/plan.html", context, *offered)
