"""The form with which the lead rates a shadow's findings."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from django.http import HttpRequest

from dialboard.display import words
from dialboard.rules.table import RefusedError
from dialboard.studies import ratings
from dialboard.studies.ratings import FindingAddress, FindingToRate
from dialboard.studies.scoring.shadow_standing import Mark
from dialboard.web.action_forms import LeadForm

_FIELD_PREFIX = "mark "


class RatingRow(NamedTuple):
    to_rate: FindingToRate
    loop: str
    field: str
    mark: str
    replaces: str
    """The stored mark, if saving would change it."""


def _field_name(address: FindingAddress) -> str:
    return f"{_FIELD_PREFIX}{address.run_id} {address.key}"


def _address(field_name: str) -> FindingAddress:
    run_id, _, key = field_name.removeprefix(_FIELD_PREFIX).replace("\0", "").partition(" ")
    return FindingAddress(run_id, key)


class RatingsForm(LeadForm):
    """Each field is named for a run and a finding, so a run that arrives meanwhile shifts nothing."""

    key = "rate"

    def __init__(self, request: HttpRequest, lane: str, on_page: Sequence[FindingToRate]) -> None:
        super().__init__(request)
        self.lane = lane
        self.then = request.get_full_path() if request.GET.get("show") else request.path
        # A refused form keeps a finding that it was sent with, even if that has moved to another page since.
        self.findings = {finding.address: finding for finding in on_page}
        self.findings |= ratings.findings_at(lane, self._sent_marks())

    def current_values(self) -> dict[str, Any]:
        marks = ratings.lane_ratings(self.lane).marks
        return {_field_name(address): marks.get(address, "") for address in self.findings}

    def act(self) -> str:
        changed = {}
        for address, mark in self._sent_marks().items():
            if mark not in tuple(Mark):
                raise RefusedError("A finding is useful, not useful or wrong.")
            if mark != self.stored_values.get(_field_name(address)):
                changed[address] = Mark(mark)
        ratings.rate(self.lane, changed, self.by)
        return f"Saved {words.count(len(changed), 'rating')}."

    def rows(self) -> list[RatingRow]:
        """Return each finding with the mark that was sent for it, or else its stored one."""
        rows = []
        for address, to_rate in self.findings.items():
            field = _field_name(address)
            stored_mark = self.stored_values[field]
            mark = self.data.get(field) or stored_mark
            replaces = "" if mark == stored_mark else words.setting(stored_mark)
            rows.append(RatingRow(to_rate, words.loop(to_rate.finding.loop), field, mark, replaces))
        return rows

    def _sent_marks(self) -> dict[FindingAddress, str]:
        return {_address(name): mark for name, mark in self.data.items() if name.startswith(_FIELD_PREFIX)}
