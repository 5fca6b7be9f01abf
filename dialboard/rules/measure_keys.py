"""What a measure is, how it is written as text, and how measures are summed."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields
from functools import lru_cache
from typing import Any, ClassVar, TypeAlias, TypeVar

from pydantic import TypeAdapter, ValidationError

_KINDS: dict[str, type["Measure"]] = {}


@dataclass(frozen=True)
class Measure:
    """The key of one thing that is counted for each run. Each kind is a frozen dataclass that extends this one."""

    topic: ClassVar[str]
    """The first word of its text, which no other kind has."""

    title: ClassVar[str]
    """What the run list calls the runs behind it."""

    by_day: ClassVar[bool] = False
    """Whether its sums are also kept for each day, as a score that depends on the order of runs needs."""

    def __init_subclass__(cls) -> None:
        if cls.topic in _KINDS:
            raise TypeError(f"{cls.__name__} and {_KINDS[cls.topic].__name__} have the same topic, {cls.topic}.")
        _KINDS[cls.topic] = cls

    @property
    def parts(self) -> list[str]:
        """Its fields as text, in order."""
        return ["" if value is None else str(value) for value in vars(self).values()]

    def __str__(self) -> str:
        return measure_text(self)


M = TypeVar("M", bound=Measure)

Counted: TypeAlias = Iterator[tuple[Measure, int]]
"""What a run adds to each measure."""


@lru_cache(maxsize=8192)
def measure_text(measure: Measure) -> str:
    """Return the text that stands for a measure in the database and in links: `lane/plan/pass1/codex/findings`."""
    return "/".join([measure.topic, *measure.parts]).rstrip("/")


@lru_cache(maxsize=8192)
def read_measure(text: str) -> Measure | None:
    """Return the measure that this text stands for, or None if there is no such measure."""
    topic, *parts = text.split("/")
    kind = _KINDS.get(topic)
    if kind is None or len(parts) > len(fields(kind)):
        return None
    values = dict.fromkeys((its_field.name for its_field in fields(kind)), "")
    values.update(zip(values, parts, strict=False))
    try:
        measure: Measure = _validator(topic).validate_python(values)
    except ValidationError:
        return None
    return measure


@lru_cache
def _validator(topic: str) -> TypeAdapter[Any]:
    return TypeAdapter(_KINDS[topic])


@dataclass(frozen=True)
class Sum:
    """A measure's total, and how many runs added anything to it."""

    total: int = 0
    runs: int = 0


_NOTHING = Sum()


@dataclass(frozen=True)
class Totals:
    """The sums of some runs' measures."""

    sums: Mapping[Measure, Sum]
    _by_kind: dict[type[Measure], list[Any]] = field(default_factory=dict, init=False, compare=False, repr=False)

    def __getitem__(self, measure: Measure) -> Sum:
        return self.sums.get(measure, _NOTHING)

    def of(self, kind: type[M]) -> list[M]:
        """Return the measures of one kind that any of the runs has."""
        if kind not in self._by_kind:
            self._by_kind[kind] = [measure for measure in self.sums if isinstance(measure, kind)]
        return list(self._by_kind[kind])
