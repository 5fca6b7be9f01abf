"""What a run's page says of its plan and its escapes."""

from dialboard.display import compliance
from dialboard.display.blocks import Link, Section, Text, TextTable, cell
from dialboard.profiles.escapes import EscapeForm, escapes
from dialboard.profiles.judging import PlansAndTables
from dialboard.profiles.models import StoredPlan
from dialboard.profiles.proposed_escapes import proposed_escapes
from dialboard.rules.compliance import Compliance, judge
from postmortems.models import StoredRun

from .escapes import escape_table


def run_standing(stored: StoredRun, editable: bool) -> dict[str, object]:
    """Returns the template's context for those two parts of the run's page. A lead's escapes are `editable`."""
    its_escapes = escapes().filter(document__run_id=stored.pk)
    return {
        "conduct": _compliance_section(stored),
        "escapes": Section("escapes", "Escapes", tables=[escape_table(its_escapes, editable, name_runs=False)]),
        "escape_form": EscapeForm(),
        "has_proposed_escape": stored.run.reverted and any(each.stored == stored for each in proposed_escapes()),
    }


def _compliance_section(stored: StoredRun) -> Section:
    plans_and_tables = PlansAndTables([stored])
    run_with_plan = plans_and_tables.with_plan(stored)
    judgment = judge(run_with_plan)
    compared_with = _compared_with(judgment, plans_and_tables.plan_of(stored), run_with_plan.table is not None)
    facts = [
        [cell("Verdict"), cell(compliance.STATUSES[judgment.status])],
        [cell("Compared with"), cell(*compared_with)],
        [cell("Floors"), cell(_floors(judgment))],
    ]
    if judgment.outage:
        facts.append([cell("Outage"), cell(judgment.outage)])
    differences = list(compliance.rows(judgment))
    tables = [TextTable(["", ""], facts), TextTable(compliance.COLUMNS, differences)]
    return Section("conduct", "Against its plan", tables=tables)


def _compared_with(judgment: Compliance, plan: StoredPlan | None, had_table: bool) -> Text:
    if plan:
        return [Link(f"its plan, {plan.public_id}", plan.get_absolute_url())]
    if judgment.profile:
        return [f"{judgment.profile}, as the table stood on its date"]
    if had_table:
        return ["nothing: it has no zone"]
    return ["nothing: no table was in force on its date"]


def _floors(judgment: Compliance) -> str:
    names = ", ".join(judgment.floors)
    if judgment.floors_checked:
        return names or "none"
    if names:
        return f"{names}; not fully checked"
    return "floors not checked: no surfaces are known"
