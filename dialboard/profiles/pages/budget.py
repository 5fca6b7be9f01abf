"""What the deviations page says of the budget for going above the table, and the form that changes it."""

from dataclasses import dataclass

from django import forms
from django.db.models import QuerySet
from django.urls import reverse

from dialboard.display import words
from dialboard.display.blocks import Link, Section, Text, TextCell, TextTable, absent, cell
from dialboard.profiles import changes
from dialboard.profiles.changes import Signature
from dialboard.profiles.models import Version
from dialboard.rules.scores import DECISIVE
from dialboard.rules.table_measures import PayoffMeasure
from dialboard.rules.watches import Budget
from dialboard.rules.yields import Result
from dialboard.tallies.links import Links
from dialboard.tallies.scope import Scope
from postmortems.models import StoredRun

from .forms import ChangeForm


class BudgetForm(ChangeForm):
    key = "budget"
    notches = forms.IntegerField(label="Notches", min_value=1, help_text="It moves one notch at a time.")

    def change(self, signature: Signature) -> Version:
        return changes.set_budget(signature, self.cleaned_data["notches"])


@dataclass(frozen=True)
class BudgetFigure:
    """One of the budget's numbers, whose runs the deviations page can list."""

    description: str
    measures: tuple[PayoffMeasure, ...]

    def runs(self, scope: Scope, budget: Budget) -> QuerySet[StoredRun]:
        return scope.runs(*self.measures).filter(day__range=(budget.first, budget.last))


_PAID_OFF = PayoffMeasure("deviations", Result.HIT)
BUDGET_FIGURES = {
    "paid_off": BudgetFigure("that paid off", (_PAID_OFF,)),
    "answered": BudgetFigure("that answered", (_PAID_OFF, PayoffMeasure("deviations", Result.CLEAN))),
    "no_answer": BudgetFigure("that gave no answer", (PayoffMeasure("deviations", Result.NO_ANSWER),)),
    "costed": BudgetFigure(
        "whose cost is known", (PayoffMeasure("deviations", "tokens"), PayoffMeasure("deviations", "findings"))
    ),
}


def budget_section(budget: Budget) -> Section:
    """Returns how upward deviations have paid off, and whether the budget can be widened."""
    by_the_table_url = Links(Scope()).url(PayoffMeasure("table", "tokens"))
    rows = [
        [cell("Paid off"), _paid_off_cell(budget)],
        [cell("Pay-off score"), cell(f"{budget.score:.3g}", note=[f"{DECISIVE} is needed to widen the budget"])],
        [cell("Tokens a finding, in deviations"), _tokens_cell(budget.tokens_a_finding, _runs_url("costed"))],
        [cell("Tokens a finding, by the table"), _tokens_cell(budget.table_tokens_a_finding, by_the_table_url)],
    ]
    verdict = "It can be widened by a notch."
    if budget.why_not_wider:
        verdict = f"It can't be widened: {budget.why_not_wider}."
    return Section(
        "budget",
        f"The budget is {words.count(budget.notches, 'notch', 'notches')}",
        ["Going further up is granted but flagged. These are the agents' upward deviations since it last moved."],
        [TextTable(["", ""], rows)],
        notes=[[verdict]],
    )


def _paid_off_cell(budget: Budget) -> TextCell:
    counts = budget.counts
    paid_off = Link(f"{counts.hits:,}", _runs_url("paid_off"))
    answered = Link(words.count(counts.trials, "run"), _runs_url("answered"))
    note: Text = []
    if counts.no_answer:
        note = [Link(f"{counts.no_answer:,}", _runs_url("no_answer")), " more gave no answer"]
    return cell(paid_off, " of ", answered, note=note)


def _tokens_cell(tokens: float | None, url: str) -> TextCell:
    if tokens is None:
        return absent("unknown")
    return cell(Link(words.tokens(tokens), url))


def _runs_url(figure: str) -> str:
    """Returns the address of a figure's runs. The run list won't do: it filters by week, and the budget by day."""
    return f"{reverse('deviations')}?budget={figure}#deviations"
