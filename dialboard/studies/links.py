"""Links from a study's figures to the cases behind them."""

from dataclasses import dataclass
from urllib.parse import urlencode

from dialboard.display.blocks import Link

from .scoring.study import Split


@dataclass(frozen=True)
class CaseLinks:
    """The addresses of a stored study's cases. A study that isn't stored has no `page`, and so no links."""

    page: str = ""

    def of_case(self, case_id: str) -> str:
        return self._url(case=case_id)

    def of_lane(self, lane: str, split: Split = Split.HELD_OUT) -> str:
        return self._url(lane=lane, split=split)

    def of_group(self, lane: str, group: str) -> str:
        """Return the address of a group's held-out cases. The group "" is the cases that have none."""
        if not group:
            return self._url(lane=lane, ungrouped="1", split=Split.HELD_OUT)
        return self._url(lane=lane, group=group, split=Split.HELD_OUT)

    def missed_by_all(self) -> str:
        return self._url(missed="1", split=Split.HELD_OUT)

    def _url(self, **query: str) -> str:
        return f"{self.page}?{urlencode(query)}" if self.page else ""


def linked(text: str, url: str) -> str | Link:
    """Return the text as a link, or as it is if there is no address."""
    return Link(text, url) if url else text
