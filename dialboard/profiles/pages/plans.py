"""Try a plan, list the plans that were given, and show one."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, render

from dialboard.display import compliance, dial_words
from dialboard.display.blocks import Section, Text, TextTable, cell
from dialboard.profiles import changes
from dialboard.profiles.awaited_plans import overdue_plans
from dialboard.profiles.board import Board
from dialboard.profiles.changes import Signature
from dialboard.profiles.models import StoredPlan, Version
from dialboard.profiles.open_dials import lane_dials
from dialboard.profiles.planning import plans_for, rezone
from dialboard.rules import dials
from dialboard.rules.dials import ZONE, Value, in_order
from dialboard.rules.evidence import PLAN_DAYS
from dialboard.rules.floors import implied
from dialboard.rules.names import titled
from dialboard.rules.planner import make_plan
from dialboard.rules.plans import AUDIT_ONE_IN, Plan, PlanRequest, RequestedDeviation
from dialboard.rules.table import ZONES, RefusedError
from dialboard.web.access import for_readers
from dialboard.web.action_forms import LeadForm, page_with_forms
from dialboard.web.fields import ReadField, ReasonField
from dialboard.web.paging import page_of
from postmortems.parsing import values

from .forms import ChangeForm, DaysField, choices_of, dial_setting_field, zone_field

OFFERED_SETTINGS = 5


class TryPlanForm(forms.Form):
    zone = zone_field(initial=2)
    change_type = ReadField(values.change_type, label="Change type", required=False)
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
        offered: dict[str, Iterable[Value]] = {ZONE: ZONES}
        for dial in [*in_order(*board.table.rows.values()), *lane_dials(board)]:
            offered[dial.name] = dial.ladder[:OFFERED_SETTINGS]
        self.fields["deviation"] = dial_setting_field(offered, "Deviation", required=False)

    def plan(self) -> Plan:
        """Return the plan that it would get. It names no item, so that nobody learns here which are audited."""
        board = self.board
        data = self.cleaned_data
        surfaces = frozenset(data["surfaces"]) | implied(data["paths"].splitlines(), board.table.surfaces)
        deviations = []
        if data["deviation"]:
            deviations.append(RequestedDeviation(data["deviation"].name, data["deviation"].value, "to see the plan"))
        request = PlanRequest("", "untitled", data["zone"], surfaces, data["change_type"], deviations)
        scores = board.scores_for_item
        return make_plan(
            board.table, request, scores, board.now, audit=False, earlier=None, known_lanes=board.lanes_in_use
        )


class RezoneForm(LeadForm):
    key = "rezone"
    zone = zone_field()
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
        self.stored = stored
        self.lower_settings: dict[str, Iterable[Value]] = {}
        settings = stored.plan.settings
        for dial in in_order(settings):
            lower = dial.below(settings[dial.name])
            if lower:
                self.lower_settings[dial.name] = lower
        self.put_first(setting=dial_setting_field(self.lower_settings, "Run it at"))

    def change(self, signature: Signature) -> Version:
        name, to = self.cleaned_data["setting"]
        days = self.cleaned_data["days"]
        stored = self.stored
        return changes.grant_exception(signature, dials.dial(name), to, days, repo=stored.repo, item=stored.item)


def _dials_section(plan: Plan) -> Section:
    rows = []
    for dial in in_order(plan.dials):
        note = []
        if dial.name in plan.audited:
            note.append(f"an audit: otherwise {dial.word(plan.audited[dial.name])}")
        rows.append([cell(dial.label), cell(dial.word(plan.dials[dial.name]), note=note)])
    for loop, lanes in plan.lanes.items():
        rows.append([cell(f"{titled(loop)} lanes to run"), cell(", ".join(lanes))])
    surfaces = f"Surfaces: {', '.join(plan.surfaces) or 'none'}."
    return Section("dials", f"Dials, from {plan.profile}", [surfaces], [TextTable(["", ""], rows)], notes=_notes(plan))


def _notes(plan: Plan) -> list[Text]:
    notes = []
    if plan.floors:
        notes.append(f"Floors apply: {', '.join(plan.floors)}.")
    for deviation in plan.deviations:
        notes.append(f"{dial_words.moved(deviation.dial, deviation.old, deviation.new)}. Reason: {deviation.reason}")
    if plan.over_budget:
        notes.append("Its deviations are over the budget.")
    return [[note] for note in notes + plan.notes]


def _tried(form: TryPlanForm) -> dict[str, Any]:
    """Return the page's context for the plan that was tried: its answer, or why it is refused."""
    if not form.is_valid():
        return {}
    try:
        return {"answer": _dials_section(form.plan())}
    except RefusedError as refusal:
        return {"refusal": refusal.in_words}


@for_readers
def plans_page(request: HttpRequest) -> HttpResponse:
    board = Board()
    form = TryPlanForm(board, request.GET if "zone" in request.GET else None)
    only_awaited = request.GET.get("show") != "all"
    plans = StoredPlan.objects.filter(awaited=True) if only_awaited else StoredPlan.objects.all()
    page = page_of(request, plans.reverse())
    overdue = overdue_plans(board.now).filter(pk__in=[stored.pk for stored in page])
    context = {
        "board": board,
        "form": form,
        "page": page,
        "awaited": only_awaited,
        "overdue": set(overdue.values_list("pk", flat=True)),
        "plan_days": PLAN_DAYS,
        "one_in": AUDIT_ONE_IN,
        **_tried(form),
    }
    return render(request, "profiles/plans.html", context)


@for_readers
def plan_page(request: HttpRequest, pk: str) -> HttpResponse:
    stored = get_object_or_404(StoredPlan, public_id=pk)
    board = Board()
    repo = board.ingest_settings.current_name(stored.repo)
    plans = list(plans_for(repo, stored.item, board.ingest_settings).reverse())
    exceptions = []
    for exception in board.table.in_force(board.now):
        if exception.is_for_item(repo, stored.item):
            exceptions.append(dial_words.exception(exception, board.day_of(exception.until)))
    context = {
        "stored": stored,
        "version": board.version,
        "dials": _dials_section(stored.plan),
        "runs": [(judged.run, compliance.STATUSES[judged.status]) for judged in stored.runs.select_related("run")],
        "plans": plans,
        "exceptions": exceptions,
        "is_latest": stored in plans[:1],
    }
    offered = [RezoneForm(request, stored), ItemExceptionForm(request, board, stored)]
    return page_with_forms(request, "profiles/plan.html", context, *offered)
