"""One cut, and what some cuts would have done together."""

from collections.abc import Callable
from dataclasses import dataclass

from dialboard.rules.dials import Dial, Value, dial
from dialboard.rules.table import read_profile
from dialboard.rules.yields import Span


@dataclass(frozen=True)
class Cut:
    """One dial at a lower setting. With no `profile`, it applies to every run."""

    dial: str
    to: Value
    profile: str = ""

    def __str__(self) -> str:
        """Return the cut as an address writes it: `post_pr_passes:1:zone-0`."""
        return f"{self.dial}:{self.to}:{self.profile}".removesuffix(":")

    def as_json(self) -> dict[str, Value]:
        change: dict[str, Value] = {"dial": self.dial, "to": self.to}
        if self.profile:
            return {"profile": self.profile, **change}
        return change


def read_cut(text: str, read_dial: Callable[[str], Dial] = dial) -> Cut:
    """Return the cut that an address names. Raises ValueError with what was expected."""
    name, _, rest = text.partition(":")
    target, _, profile = rest.partition(":")
    if not target:
        raise ValueError("a cut such as qa_pass:off or post_pr_passes:1:zone-2")
    named = read_dial(name)
    return Cut(named.name, named.read(target), read_profile(profile) if profile else "")


@dataclass(frozen=True)
class CutReplay:
    """What some cuts would have done together. A saving that no run tells is None.

    `runs` paid for something that a cut takes away. A run with several loops may be `judged` in one, and give
    `no_answer` or be `protected` in another.
    """

    changes: tuple[Cut, ...]
    runs: int
    judged: int
    no_answer: int
    protected: int
    missed: Span
    tokens_saved: int | None
    money_saved: float | None
    share_saved: float | None
    lower_bound: bool = False
    """Some of what would have been saved has no recorded cost, or no price."""
    rough: bool = False
    """Some of the saving is an even share of a loop's cost."""
    at_most: bool = False
    """Some of the saving is the whole cost of a check that would only have been lighter."""
