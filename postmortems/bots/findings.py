"""One finding, from the lines that a bot wrote on it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from postmortems.parsing.bot_reviews import BotFinding, FindingMark

from .definition import Bot, compiled, find
from .markup import Line, LineKind, plain

LONGEST_TITLE = 200
LONGEST_TEXT = 2000
LABEL_WITHIN_LINES = 3

_BOLD_OPENING = re.compile(r"\*\*(?P<title>.+?)\*\*(?:$|(?<=[.!?]\*\*) )")
_SENTENCE_END = re.compile(r"(?<=[.!?]) ")


@dataclass(frozen=True)
class Place:
    path: str | None = None
    first_line: int | None = None
    last_line: int | None = None
    commit: str | None = None


def read_finding(
    bot: Bot, lines: Sequence[Line], *, id: str, url: str, place: Place, severity: str | None = None
) -> BotFinding:
    """Return the finding that these lines describe. `severity` stands if they have no label that gives one."""
    paragraphs = []
    labelled = False
    description = _description(bot, lines)
    is_all_quoted = all(line.quoted for line in description)
    for position, line in enumerate(description):
        text = line.text
        label = find(bot.label, text)
        is_quotation = line.quoted and not is_all_quoted
        if label and not labelled and not is_quotation and position < LABEL_WITHIN_LINES:
            labelled = True
            severity = severity_in(bot, label.group()) or severity
            text = (text[: label.start()] + text[label.end() :]).strip()
        for pattern in (*bot.marks.values(), bot.boilerplate):
            text = compiled(pattern).sub("", text).strip()
        if plain(text):
            paragraphs.append(text)

    title, text = _title_and_text(paragraphs)
    return BotFinding(
        id=id,
        url=url,
        title=_shortened(title or "A comment with no text", LONGEST_TITLE),
        text=_shortened(text, LONGEST_TEXT),
        severity=severity,
        must_fix=severity not in bot.lesser,
        path=place.path,
        first_line=place.first_line or place.last_line,
        last_line=place.last_line or place.first_line,
        commit=place.commit,
        mark=_mark(bot, lines),
    )


def severity_in(bot: Bot, label: str) -> str | None:
    """Return the severity that a label gives, as the bot's definition spells it."""
    for symbol, word in bot.symbols.items():
        if symbol in label:
            return word
    for word in (*bot.must_fix, *bot.lesser):
        # A word in brackets, as in "suggestion (security)", says what a finding is about.
        if find(rf"(?<![a-z\d(]){re.escape(word)}(?![a-z\d])", label):
            return word
    return None


def _description(bot: Bot, lines: Sequence[Line]) -> list[Line]:
    """Return the visible lines outside the finding's folds, which hold fixes, analyses and prompts for agents."""
    depth = min((line.depth for line in lines if line.is_visible), default=0)
    described = []
    in_text_fold = False
    for line in lines:
        if line.kind is LineKind.SUMMARY and line.depth == depth + 1:
            in_text_fold = find(bot.text_fold, plain(line.text)) is not None
        elif line.is_visible and (line.depth == depth or in_text_fold):
            described.append(line)
    return described


def _title_and_text(paragraphs: Sequence[str]) -> tuple[str, str]:
    """Return the heading and the rest or, if there is no heading, the first sentence and the whole."""
    if not paragraphs:
        return "", ""
    opening = paragraphs[0]
    rest = "\n".join(plain(paragraph) for paragraph in paragraphs[1:])
    if bold := _BOLD_OPENING.match(opening):
        after = plain(opening[bold.end() :])
        return plain(bold["title"]), f"{after}\n{rest}".strip()

    words = plain(opening)
    is_heading = opening.startswith("#") or not words.endswith((".", "?", "!", ":"))
    if rest and is_heading and len(words) <= LONGEST_TITLE:
        return words, rest
    first_sentence = _SENTENCE_END.split(words, maxsplit=1)[0]
    return first_sentence, f"{words}\n{rest}".strip()


def _mark(bot: Bot, lines: Sequence[Line]) -> FindingMark | None:
    for mark, pattern in bot.marks.items():
        for line in lines:
            if find(pattern, line.own_words):
                return mark
    return None


def _shortened(text: str, longest: int) -> str:
    if len(text) <= longest:
        return text
    return text[: longest - 1].rstrip() + "…"
