"""What a run's page says of its plan and its escapes."""

from dialboard.display import conduct
from dialboard.display.blocks import Link, Section, Table, Text, cell
from dialboard.profiles.escapes import EscapeForm, escapes
from dialboard.profiles.judging import Court
from dialboard.rules.conduct import judge
from postmortems.models import StoredRun

from .escapes import listed


def _conduct(stored: StoredRun) -> Section:
    court = Court([stored])
    case, plan = court.case(stored), court.plan_of(stored)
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
        [cell("Verdict"), cell(conduct.STATUSES[found.status])],
        [cell("Compared with"), cell(*against)],
        [cell("Floors"), cell(floors)],
        *([[cell("Outage"), cell(found.outage)]] if found.outage else []),
    ]
    tables = [Table(["", ""], facts), Table(conduct.COLUMNS, list(conduct.rows(found)))]
    return Section("conduct", "Against its plan", tables=tables)


def run_standing(stored: StoredRun) -> dict[str, object]:
    return {
        "conduct": _conduct(stored),
        "escapes": Section(
            "escapes", "Escapes", tables=listed(escapes().filter(document__run_id=stored.pk), name_runs=False)
        ),
        "escape_form": EscapeForm(),
    }
