"""Tokens by class, however a tool counts them, to one number and four classes that don't overlap."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from . import amounts, values
from .amounts import TokenAmount
from .record import Usage
from .token_classes import TOTAL, TokenClass, class_of

ROUNDING = 0.05
"""Totals are often rounded, as in 3.9 M, so their parts may add up to this much more or less."""

_READS = (TokenClass.CACHED_INPUT, TokenClass.CACHE_READ, TokenClass.CACHED)


@dataclass
class TokenCount:
    """`tokens` leaves out cache reads. `unreadable` has the numbers that could not be read, by their labels."""

    tokens: int | None = None
    lower_bound: bool = False
    usage: Usage | None = None
    unreadable: dict[str, str] = field(default_factory=dict)
    doubts: list[str] = field(default_factory=list)

    def as_fact(self) -> list[Any] | None:
        """Tokens, whether they are a lower bound, and any classes. They travel as one value through a merge."""
        if self.usage:
            return [self.tokens, self.lower_bound, self.usage.model_dump()]
        return None if self.tokens is None else [self.tokens, self.lower_bound]

    @classmethod
    def from_fact(cls, fact: list[Any] | None) -> "TokenCount":
        tokens, lower_bound, *classes = fact or (None, False)
        return cls(tokens, lower_bound, Usage(**classes[0]) if classes else None)


def amount(text: str) -> list[Any]:
    """The tokens in a text as a fact, without their classes."""
    return amount_with_classes(text)[:2]


def amount_with_classes(text: str) -> list[Any]:
    """The tokens in a text as a fact. Raises ValueError unless all of it can be read."""
    count = count_tokens(numbers_in(text))
    if count.unreadable or count.tokens is None:
        raise ValueError("a whole number, or classes such as 60k input, 5k output")
    return count.as_fact() or []


def numbers_in(text: str) -> dict[str, str]:
    """The numbers in a text by their labels. A text that names no class and no total is all one number."""
    if text.isdecimal():
        return {TOTAL: text}
    numbers = {label: number for label, number in amounts.labelled(text).items() if class_of(label)}
    if not numbers:
        return {TOTAL: text}
    if values.says_lower_bound(text):
        return {label: f"{number} (lower bound)" for label, number in numbers.items()}
    return numbers


def count_tokens(numbers: Mapping[str, str]) -> TokenCount:
    """The count that these numbers give. Each is under a label that names a class or the total."""
    count = TokenCount()
    stated = _by_class(numbers, count)
    total = stated.pop(TokenClass.TOTAL, None)
    if any(stated.values()):
        known = {token_class: part.tokens for token_class, part in stated.items() if part}
        count.usage = _usage(known, total, count.doubts)
        _count_classes(count, stated, count.usage)
    if total:
        _take_total(count, total)
    return count


def _by_class(numbers: Mapping[str, str], count: TokenCount) -> dict[TokenClass, TokenAmount | None]:
    """Each class that is named, with None if its number is unknown. Of two names for one class, the first is taken."""
    stated: dict[TokenClass, TokenAmount | None] = {}
    write_parts = []
    for label, text in numbers.items():
        token_class = class_of(label)
        number = amounts.amount_or_none(text)
        if number is None and not values.is_unknown(text):
            count.unreadable[label] = text
        if token_class is TokenClass.CACHE_WRITE_PART:
            write_parts.append(number)
        elif token_class and stated.get(token_class) is None:
            stated[token_class] = number
    if write_parts:
        stated.setdefault(TokenClass.CACHE_WRITE, amounts.add(write_parts))
    return stated


def _usage(known: dict[TokenClass, int], total: TokenAmount | None, doubts: list[str]) -> Usage:
    reads = next((known[token_class] for token_class in _READS if token_class in known), None)
    writes = known.get(TokenClass.CACHE_WRITE)
    fresh = known.get(TokenClass.FRESH_INPUT, known.get(TokenClass.INPUT))
    if reads and _input_holds_cache(known, reads, total, doubts):
        fresh = known[TokenClass.INPUT] - reads
        # Where the writes don't fit in what is left, they were counted apart.
        if writes and writes <= fresh:
            fresh -= writes
    before_output = (fresh or 0) + (reads or 0) + (writes or 0)
    return Usage(input=fresh, output=_output(known, before_output, total), cache_read=reads, cache_write=writes)


def _input_holds_cache(known: dict[TokenClass, int], reads: int, total: TokenAmount | None, doubts: list[str]) -> bool:
    """Whether the cache reads are a part of the stated input. The numbers decide if they can, and else the names."""
    whole_input = known.get(TokenClass.INPUT, 0)
    if TokenClass.FRESH_INPUT in known or reads > whole_input:
        return False
    if TokenClass.CACHE_READ in known:
        return TokenClass.CACHED_INPUT in known
    if total and TokenClass.OUTPUT in known:
        together = whole_input + known[TokenClass.OUTPUT] + known.get(TokenClass.THOUGHTS, 0)
        return abs(total.tokens - together) <= abs(total.tokens - together - reads)
    if TokenClass.CACHED_INPUT not in known:
        doubts.append(
            "the cached tokens were taken for a part of the input; write cache_read if they are not, "
            "and cached_input if they are"
        )
    return True


def _output(known: dict[TokenClass, int], before_output: int, total: TokenAmount | None) -> int | None:
    """The output with its reasoning, which some tools count apart."""
    if TokenClass.OUTPUT not in known:
        return None
    output = known[TokenClass.OUTPUT]
    reasoning = known.get(TokenClass.REASONING, 0)
    total_adds_it = total is not None and total.tokens == before_output + output + reasoning
    if total_adds_it or reasoning > output:
        output += reasoning
    return output + known.get(TokenClass.THOUGHTS, 0)


def _count_classes(count: TokenCount, stated: dict[TokenClass, TokenAmount | None], usage: Usage) -> None:
    """Add up the classes. With one of them unknown, the sum is a lower bound."""
    counted = [number for number in (usage.input, usage.output, usage.cache_write) if number is not None]
    if not counted:
        return
    count.tokens = sum(counted)
    count.lower_bound = not usage.complete or any(part is None or part.lower_bound for part in stated.values())


def _take_total(count: TokenCount, total: TokenAmount) -> None:
    """Let a stated total stand for the sum of the classes, and note it if the two are far apart."""
    added = count.tokens or 0
    usage = count.usage or Usage()
    is_whole = usage.complete and not count.lower_bound
    count.tokens = _without_reads(total.tokens, added, usage.cache_read or 0, is_whole)
    count.lower_bound = total.lower_bound
    margin = total.tokens * ROUNDING
    if added - count.tokens > margin or (is_whole and count.tokens - added > margin):
        count.doubts.append(f"its classes add up to {added:,}, but its total comes to {count.tokens:,}")


def _without_reads(total: int, added: int, reads: int, is_whole: bool) -> int:
    """The total less the cache reads, if it holds them. `added` is the other classes, all of them if `is_whole`."""
    gap_with_reads = abs(total - reads - added)
    if gap_with_reads >= abs(total - added):
        return total
    if is_whole and gap_with_reads <= total * ROUNDING:
        # A rounded total is too coarse to take the cache reads from.
        return added
    return total - reads if total >= reads else total


def show(fact: list[Any]) -> str:
    """A count as text that reads back as the same."""
    count = TokenCount.from_fact(fact)
    parts = []
    if count.tokens is not None:
        parts.append(f"at least {count.tokens:,}" if count.lower_bound else f"{count.tokens:,}")
    if count.usage:
        classes = count.usage.model_dump(exclude_none=True)
        listed = ", ".join(f"{number:,} {name.replace('_', ' ')}" for name, number in classes.items())
        parts.append(f"({listed})")
    return " ".join(parts)
