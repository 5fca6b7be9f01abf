"""What the page concludes about one loop's lanes."""

from dataclasses import dataclass, field

from dialboard.display.blocks import Link, Text


@dataclass(frozen=True)
class Verdict:
    """`actions` are what to do next, the best first. `cautions` make the answer less sure than it looks."""

    headline: Text
    reasons: list[Text] = field(default_factory=list)
    actions: list[Link] = field(default_factory=list)
    cautions: list[Text] = field(default_factory=list)
