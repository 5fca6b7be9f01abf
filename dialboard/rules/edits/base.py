"""What an edit of the table returns."""

from dataclasses import dataclass
from enum import StrEnum

from dialboard.rules.table import Table


class EditKind(StrEnum):
    ADOPT = "adopt"
    UP = "up"
    DOWN = "down"
    UNDO = "undo"
    ADD_ROW = "add_row"
    REMOVE_ROW = "remove_row"
    SURFACE = "surface"
    TOLERANCE = "tolerance"
    BUDGET = "budget"
    EXCEPTION = "exception"
    TRIAL = "trial"
    ALARM = "alarm"


@dataclass(frozen=True)
class Edit:
    """`restarts` are the rows whose evidence must start again."""

    table: Table
    kind: EditKind
    profile: str = ""
    dial: str = ""
    restarts: tuple[str, ...] = ()
