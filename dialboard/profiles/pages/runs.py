"""What a run's page says of its plan and its escapes."""

from dialboard.display import compliance
from dialboard.display.blocks import Link, Section, Text, TextTable, cell
from dialboard.profiles.escapes import EscapeForm, escapes
from dialboard.profiles.judging import PlansAndTables
from dialboard.rules.compliance import judge
from postmortems.models import StoredRun

from .escapes import listed


def _compliance(stored: StoredRun) -> Section:
    plans_and_tables = PlansAndTables([stored])
    case, plan = plans_and_tables.case(stored), plans_and_tables.plan_of(stored)
    found = judge(case)
    against: Text = ["nothing: no table was in force on its date" if case.table is None else "nothing: it has no zone"]
    if plan:
        against = [Link(f"its plan, {plan.public_id}", plan.get_absolute_url())]
    elif found.profile:
        against = [f"{found.profile}, as the table stood on its date"]
    floors = ", ".join(found.floors) or "none"
    if not found.floors_checked:
        floors = f"{floors}; not fully checked" if found.floors else "floors not checked: no surfaces are known"
    facts = [
        [cell("Verdict"), cell(compliance.STATUSES[found.status])],
        [cell("Compared with"), cell(*against)],
        [cell("Floors"), cell(floors)],
        *([[cell("Outage"), cell(found.outage)]] if found.outage else []),
    ]
    tables = [TextTable(["", ""], facts), TextTable(compliance.COLUMNS, list(compliance.rows(found)))]
    return Section("conduct", "Against its plan", tables=tables)


def run_standing(stored: StoredRun) -> dict[str, object]:
    return {
        "conduct": _compliance(stored),
        "escapes": Section(
            "escapes", "Escapes", tables=listed(escapes().filter(document__run_id=stored.pk), name_runs=False)
        ),
        "escape_form": EscapeForm(),
    }
