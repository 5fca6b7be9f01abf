"""The two ways in which a review gives no answer, as the figures count and head them."""

from collections.abc import Iterable
from typing import Literal, TypeAlias

from postmortems.parsing.vocabulary import NoCount

Reason: TypeAlias = Literal["failed", "not_recorded"]
NO_ANSWER_COLUMNS = ["Failed", "Not recorded"]


def reasons(missing: Iterable[NoCount]) -> set[Reason]:
    """Return why these counts are missing: a review failed, its count was not recorded, or both."""
    return {"failed" if why is NoCount.FAILED else "not_recorded" for why in missing}
