"""What a query asks of the planner: a period, a goal, and the ticked cuts."""

import re
import unicodedata
from typing import Any

from django import forms

from dialboard.rules.cuts import Cut, read_cut
from dialboard.tallies.forms import ScopeForm
from dialboard.web.fields import ReadField
from postmortems.parsing.tree import printable

from .open_dials import dial_to_cut

MAX_CUTS = 200

_GOAL = re.compile(
    r"(?:(?:save|cut)(?: by)? ?)?(?P<number>\d{1,3}(?:[.,]\d{1,20})?|\.\d{1,20}) ?(?:%|per ?cent)?", re.ASCII
)


def read_goal(text: str) -> float:
    """Return the percentage in "30", "30%" or "save 30%". Raises ValueError with what was expected."""
    written = _GOAL.fullmatch(" ".join(unicodedata.normalize("NFKC", text).lower().split()))
    percent = float(written["number"].replace(",", ".")) if written else 0
    if not 0 < percent <= 100:
        raise ValueError("a percentage above 0 and up to 100, such as 30%")
    return percent


class CutsField(forms.Field):
    """Cuts as an address writes them, each under the same name."""

    widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> list[Cut]:
        written = [text for text in value or () if text]
        if len(written) > MAX_CUTS:
            raise forms.ValidationError(f"Expected at most {MAX_CUTS} cuts.")
        cuts = []
        for text in written:
            shown = printable(text[:500])
            try:
                cuts.append(read_cut(shown, dial_to_cut))
            except ValueError as error:
                raise forms.ValidationError(f"Expected {error}, not “{shown[:80]}”.") from None
        return list(dict.fromkeys(cuts))


class PeriodQuestion(ScopeForm):
    def clean(self) -> None:
        super().clean()
        first = self.cleaned_data.get("from")
        last = self.cleaned_data.get("to")
        if first and last and first > last:
            self.add_error("from", f"{first} is after {last}, where the period ends.")


class GoalQuestion(PeriodQuestion):
    goal = ReadField(read_goal, required=False)

    @property
    def share(self) -> float | None:
        """The goal as a fraction of the bill, if a good one was given."""
        percent = self.cleaned_data.get("goal")
        return percent / 100 if percent else None


class PlannerQuestion(GoalQuestion):
    cut = CutsField(required=False)
