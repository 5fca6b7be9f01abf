"""Amounts of tokens in a line of text: one number, or a list of them by class or by source."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from . import values
from .token_classes import TOTAL, is_class, label_of

_SEPARATOR = re.compile(r"[;/·•|()]|,(?!\d)|(?<=[a-z]),|\+(?= ?[~≈]?\w)(?<![\dkmb]\+)|<br ?/?>| and ")
_NUMBER = r"(?:[~≈≥>]|at least |about )? ?\d[\d,._]*(?: \d{3})*(?: ?(?:k|m|b|thousand|million|billion)\b)?\+?"
_NUMBER_FIRST = re.compile(rf"(?P<number>{_NUMBER}) ?(?:(?:for|by|from|on) )?(?P<label>[^\W\d][\w .-]{{0,40}})?")
_LABEL_FIRST = re.compile(
    rf"(?P<label>[^\W\d][\w .-]{{0,40}}?)(?: ?[:=] ?| )(?P<number>{_NUMBER}|unknown|n.a)(?: tokens)?"
)
_CLASS = r"(?:in|input|out|output|total|reasoning|cached?(?:[ _](?:read|write)s?)?)(?:[ _]tokens)?"
_SOURCE = r"(?:codex|claude|gemini|copilot|cursor)"
_PLAINER = [
    (re.compile(r"^token usage: ?"), ""),
    (re.compile(rf"^({_NUMBER}) ?/ ?({_NUMBER}) \(?in(?:put)? ?/ ?out(?:put)?\)?"), r"\1 in; \2 out"),
    (re.compile(rf"(?<=[\dkmb]) \(({_SOURCE})\)"), r" \1"),
    (re.compile(rf"\b({_SOURCE}) (?:\(({_NUMBER})\)|[—–-] )"), r"\1 \2"),
    (re.compile(r"(?:(?<=\d)|(?<=\d[kmb])): "), "; "),
    (re.compile(rf"↑ ?({_NUMBER})|({_NUMBER}) ?↑"), r"\1\2 in;"),
    (re.compile(rf"↓ ?({_NUMBER})|({_NUMBER}) ?↓"), r"\1\2 out;"),
    (re.compile(r" = ?(?=[~≈]?\d[\d,.]* ?[kmb]?(?: tokens| total)?$)"), "; total "),
    (re.compile(rf"(?:\+|\bplus|\bexcl\w*\.?) ?({_NUMBER}) cached?\b(?![ _]\w)"), r"; \1 cache read"),
    (re.compile(rf"(?:\(|(?:of which|incl\w*\.?) )({_NUMBER}) (?:w\w+ )?cached?\b(?![ _]\w)"), r"; \1 cached input"),
]
"""Other ways to write a list, each with the plain way. The last two say whether the input holds the cache."""

_GAP_AFTER_LABEL = re.compile(rf"(?<=[\dkmb])( (?:{_CLASS}|{_SOURCE})) (?=[~≈]?(?:[\d,]{{3}}|[\d.]+[km]\b))")
_GAP_BEFORE_LABEL = re.compile(rf"(?:(?<=\d)|(?<=\d[kmb])) (?=(?:{_CLASS}|{_SOURCE}) ?[:= ] ?[~≈]?\d)")


class TokenAmount(NamedTuple):
    tokens: int
    lower_bound: bool


def labelled(text: str) -> dict[str, str]:
    """Each number in a list as written, by its label. A bare one is the total only if it comes first, or after `=`."""
    text = values.plain(text[:500])
    if re.fullmatch(_NUMBER, text):
        return {}
    text = _with_separators(text)
    found: dict[str, str] = {}
    for position, written in enumerate(_SEPARATOR.split(text)):
        part = written.strip()
        match = _NUMBER_FIRST.fullmatch(part) or _LABEL_FIRST.fullmatch(part.removesuffix(" total"))
        if match is None:
            found |= _unreadable_class(part)
        elif match["label"]:
            found[label_of(match["label"])] = match["number"]
        elif position == 0 and amount_or_none(text):
            found[TOTAL] = match["number"]
    return found


def _with_separators(text: str) -> str:
    for pattern, plainer in _PLAINER:
        text = pattern.sub(plainer, text)
    if re.match(_NUMBER, text):
        return _GAP_AFTER_LABEL.sub(r"\1;", text)
    return _GAP_BEFORE_LABEL.sub(";", text)


def _unreadable_class(part: str) -> dict[str, str]:
    """`3-4k out` or `input: lots` by its class, so that a warning can quote it."""
    if match := re.fullmatch(rf"(?P<number>\S+) (?P<label>{_CLASS})", part):
        return {label_of(match["label"]): match["number"]}
    if match := re.fullmatch(rf"(?P<label>{_CLASS}) ?[:=] ?(?P<number>.+)", part):
        return {label_of(match["label"]): match["number"]}
    return {}


def by_source(text: str) -> dict[str, TokenAmount | None]:
    """The sources and the total in `820k Codex, 310k Claude, 1.13M total`. Other texts give none."""
    parts = {label: amount_or_none(number) for label, number in labelled(text).items()}
    total = parts.pop(TOTAL, None)
    if len(parts) < 2 or any(map(is_class, parts)):
        return {}
    added = add(parts.values())
    # Numbers of something else, as in "900k (3 sessions, 2 retries)", come nowhere near the total.
    if added is None or (total and added.tokens * 100 < total.tokens):
        return {}
    return parts | {TOTAL: total or added}


def add(amounts: Iterable[TokenAmount | None]) -> TokenAmount | None:
    """The sum of the known amounts. It is a lower bound if one is unknown."""
    parts = list(amounts)
    known = [part for part in parts if part]
    if not known:
        return None
    lower_bound = len(known) < len(parts) or any(part.lower_bound for part in known)
    return TokenAmount(sum(part.tokens for part in known), lower_bound)


def amount_or_none(text: str) -> TokenAmount | None:
    try:
        return TokenAmount(values.whole(text), values.says_lower_bound(text))
    except ValueError:
        return None
