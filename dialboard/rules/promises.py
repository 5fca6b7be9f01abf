"""What replay promised for some cuts on the day that they were made. It is stored, and never worked out again."""

from postmortems.parsing.record import Frozen


class RowPromise(Frozen):
    """The saving over one row's runs. An empty `profile` stands for the runs that have no zone."""

    profile: str
    other_than: tuple[str, ...] = ()
    """The change types that had rows of their own."""
    runs: int = 0
    """All of the row's runs in the replay, whether or not a cut touched them."""
    tokens: int | None = None
    money: float | None = None


class Promise(Frozen):
    """`rows` are those whose runs the cuts touch. `flat_money` is the part of `money` that is flat prices."""

    rows: list[RowPromise]
    tokens: int | None = None
    money: float | None = None
    flat_money: float = 0
    currency: str = ""
    missed_low: int = 0
    missed_high: int = 0
    lower_bound: bool = False
    at_most: bool = False

    @property
    def runs(self) -> int:
        return sum(row.runs for row in self.rows)
