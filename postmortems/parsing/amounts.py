"""Amounts of tokens as people write them: one number, a split into input and output, or a list by source."""

import re
from typing import NamedTuple

from . import values

TOTAL = "total"
_TOTALS = re.compile(r"(?:in_|grand_)?(?:totals?|all|overall|sum|combined|altogether)")
_INPUT = re.compile(r"in|input|prompt|↑")
_OUTPUT = re.compile(r"out|output|completion|↓")
_CACHE_WRITE = re.compile(r"cache_(?:write|creation)s?(?:_input)?")
_OTHER_CLASSES = re.compile(r"cached?(?:_\w+)?|reasoning(?:_output)?|thinking")

_SEPARATOR = re.compile(r"[;/·•|()]|,(?!\d)|(?<=[a-z]),|\+(?= ?[~≈]?\w)(?<![\dkmb]\+)|<br ?/?>| and ")
_NUMBER = r"(?:[~≈≥>]|at least |about )? ?\d[\d,._]*(?: \d{3})*(?: ?(?:k|m|b|thousand|million|billion)\b)?\+?"
_NUMBER_FIRST = re.compile(rf"(?P<number>{_NUMBER}) ?(?:(?:for|by|from|on) )?(?P<label>[^\W\d][\w .-]{{0,40}})?")
_LABEL_FIRST = re.compile(
    rf"(?P<label>[^\W\d][\w .-]{{0,40}}?)(?: ?[:=] ?| )(?P<number>{_NUMBER}|unknown|n.a)(?: tokens)?"
)


class TokenAmount(NamedTuple):
    tokens: int
    lower_bound: bool


def amount(text: str) -> list[int | bool]:
    """Tokens, and whether they are a lower bound. The two travel as one fact through a merge.

    Where the text splits them and gives a total, it is the total.
    """
    if text.isdecimal():
        return [values.whole(text), False]
    parts = _labelled(text)
    found = parts.get(TOTAL) or _sum_of_classes(parts)
    if found is None:
        return [values.whole(text), values.says_lower_bound(text)]
    return [found.tokens, found.lower_bound or values.says_lower_bound(text)]


def by_source(text: str) -> dict[str, TokenAmount | None]:
    """The sources and the total in `820k Codex, 310k Claude, 1.13M total`. Other texts give none."""
    parts = _labelled(text)
    total = parts.pop(TOTAL, None)
    if len(parts) < 2 or any(map(is_class, parts)):
        return {}
    added = add(list(parts.values()))
    # Numbers of something else, as in "900k (3 sessions, 2 retries)", come nowhere near the total.
    if added is None or (total and added.tokens * 100 < total.tokens):
        return {}
    return parts | {TOTAL: total or added}


def add(parts: list[TokenAmount | None]) -> TokenAmount | None:
    """The sum of the known parts. It is a lower bound if one is unknown."""
    known = [part for part in parts if part]
    if not known:
        return None
    lower_bound = len(known) < len(parts) or any(part.lower_bound for part in known)
    return TokenAmount(sum(part.tokens for part in known), lower_bound)


def label_of(text: str) -> str:
    """The source or class that words such as `Codex tokens` name. With no name, it is the total."""
    label = values.key(re.sub(r"(?:\b|_)(?:tokens?|tok|used|spent)(?:\b|_)", " ", values.snake(text).lower()))
    return TOTAL if not label or _TOTALS.fullmatch(label) else label[:60]


def is_class(label: str) -> bool:
    """Whether a label is a class of tokens, such as `input`, and no source."""
    return any(pattern.fullmatch(label) for pattern in (_INPUT, _OUTPUT, _CACHE_WRITE, _OTHER_CLASSES))


def _labelled(text: str) -> dict[str, TokenAmount | None]:
    """Each amount in a list, by its label. A bare number is the total only if it comes first, or after `=`."""
    text = values.plain(text[:500])
    if re.fullmatch(_NUMBER, text):
        return {}
    text = re.sub(r" = ?(?=[~≈]?\d[\d,.]* ?[kmb]?(?: tokens| total)?$)", "; total ", text)
    found: dict[str, TokenAmount | None] = {}
    for position, part in enumerate(_SEPARATOR.split(text)):
        match = _NUMBER_FIRST.fullmatch(part.strip()) or _LABEL_FIRST.fullmatch(part.strip().removesuffix(" total"))
        if match is None:
            continue
        label = label_of(match["label"] or "")
        if match["label"] or (position == 0 and _is_one_number(text)):
            found[label] = amount_or_none(match["number"])
    return found


def _is_one_number(text: str) -> bool:
    """Whether the text opens with a number that is no part of a sum or a range."""
    return amount_or_none(text) is not None


def amount_or_none(text: str) -> TokenAmount | None:
    try:
        return TokenAmount(values.whole(text), values.says_lower_bound(text))
    except ValueError:
        return None


def _sum_of_classes(parts: dict[str, TokenAmount | None]) -> TokenAmount | None:
    """Input, output and cache writes. Cache reads are left out, as the agents' own counts leave them out."""
    inputs = [part for label, part in parts.items() if _INPUT.fullmatch(label)]
    outputs = [part for label, part in parts.items() if _OUTPUT.fullmatch(label)]
    writes = [part for label, part in parts.items() if _CACHE_WRITE.fullmatch(label)]
    return add([*(inputs or [None]), *(outputs or [None]), *writes])
