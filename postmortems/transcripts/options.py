"""What the reader of a session needs to be told."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from typing import TypeAlias

from .recognition import ReviewRules

SurfacesOf: TypeAlias = Callable[[Collection[str]], Iterable[str]]
"""Returns the names of the surfaces that some changed paths touch. The paths are relative to the repository."""


def _no_surfaces(paths: Collection[str]) -> Iterable[str]:
    return ()


@dataclass(frozen=True)
class ReadingOptions:
    """Without `titles`, no finding's title or place is kept."""

    rules: ReviewRules = field(default_factory=ReviewRules)
    titles: bool = True
    surfaces_of: SurfacesOf = _no_surfaces
