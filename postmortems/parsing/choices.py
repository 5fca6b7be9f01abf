"""A template's list of choices, of which the agent ticks one, strikes some out, or leaves them all."""

import re
from collections.abc import Iterable

_STRUCK = re.compile(r"(?i)~~[^~]{1,300}~~|<(s|del|strike)>.{1,300}?</\1>|(?<![\w~])~[a-z][a-z -]{1,40}~(?!~)")
_TICKED = r"\[ ?[xX✓✔*] ?\]|\([xX✓✔*•]\)|[☑☒✅✔✓●◉]\ufe0f?"
_UNTICKED = r"\[[ _]?\]|\( \)|[☐⬜○◯❌✗✘]\ufe0f?"
_BOX = re.compile(rf"(?P<ticked>{_TICKED})|{_UNTICKED}")
_YES_OR_NO = r"(?<=: )(?:yes|no)(?=\W*$|[,;])"
_AS_BOX = {"yes": "[x]", "no": "[ ]"}
_BOLD = re.compile(r"\*\*|__")
_POINTED_AT = re.compile(r"←|<-")
_BETWEEN = r"(?: ?[|/·] ?|,? or |, | - | )"


class Choices:
    """The choices of one question. `option` is a pattern for any one of them."""

    def __init__(self, option: str) -> None:
        one = rf"[*_`]{{0,2}}(?:{option})[*_`]{{0,2}}"
        self._one = re.compile(one, re.IGNORECASE)
        self._alone = re.compile(rf"{one}\W{{0,4}}(?:(?:←|<-).*)?", re.IGNORECASE)
        self._marked_after = re.compile(rf"({one}):? ?({_TICKED}|{_UNTICKED}|{_YES_OR_NO})", re.IGNORECASE)
        self._explained = re.compile(rf"({one})(?::| [-–—(])", re.IGNORECASE)
        with_bars = rf"{one}(?: ?[|/·] ?{one})+"
        # After "not" they are a sentence: "not overdone or underdone, but right-sized". So are two with only a comma.
        in_words = rf"(?<!not )(?<!n't ){one}(?:(?:{_BETWEEN}{one}){{2,}}| or {one})"
        self._list = re.compile(f"{with_bars}|{in_words}", re.IGNORECASE)

    def in_text(self, text: str) -> str:
        """The text without the choices that are struck out, unticked or only listed."""
        text = self._with_boxes_first(_STRUCK.sub("", text))
        text = self._list.sub(self._marked_one, _without_unticked(text))
        return text.lstrip(" /|·,-")

    def _with_boxes_first(self, text: str) -> str:
        """The text with `overdone [x]` and `overdone: yes` as `[x] overdone`, unless its first box opens a choice."""
        marked = self._marked_after.search(text)
        if marked is None or _BOX.search(text, 0, marked.start()):
            return text
        return self._marked_after.sub(lambda match: f"{_AS_BOX.get(match[2].lower(), match[2])} {match[1]}", text)

    def in_paragraphs(self, paragraphs: Iterable[str]) -> list[str]:
        """The paragraphs that say something, where each item of a list is one. Ticked ones come first."""
        paragraphs = self._without_legend(self._without_bare_list(list(paragraphs)))
        with_words = [text for text in paragraphs if re.search(r"\w", self.in_text(text))]
        return sorted(with_words, key=self._has_ticked_option, reverse=True)

    def _without_bare_list(self, paragraphs: list[str]) -> list[str]:
        """The paragraphs, less a list of the options with no boxes. One that is marked in it stays."""
        bare = [text for text in paragraphs if self._alone.fullmatch(text) and not _is_ticked(text)]
        if len(set(map(str.lower, bare))) < 2:
            return paragraphs
        unmarked = set(bare) - set(_marked(bare))
        return [text for text in paragraphs if text not in unmarked]

    def _without_legend(self, paragraphs: list[str]) -> list[str]:
        """The paragraphs, less a list that explains three options or more. One that is marked in it stays."""
        legend = [text for text in paragraphs if self._explained.match(text) and not self._has_ticked_option(text)]
        options = {self._one.findall(text)[0].lower() for text in legend}
        if len(options) < 3:
            return paragraphs
        unmarked = set(legend) - set(_marked(legend))
        return [text for text in paragraphs if text not in unmarked]

    def _has_ticked_option(self, text: str) -> bool:
        return _is_ticked(self._with_boxes_first(text)) and bool(self._one.search(text))

    def _marked_one(self, choices: re.Match[str]) -> str:
        return "".join(_marked(self._one.findall(choices[0])))


def _marked(options: list[str]) -> list[str]:
    """The one option that is in bold or pointed at, if there is just one."""
    marked = [option for option in options if _BOLD.search(option) or _POINTED_AT.search(option)]
    return marked if len(marked) == 1 else []


def _is_ticked(text: str) -> bool:
    return any(box["ticked"] for box in _BOX.finditer(text))


def _without_unticked(text: str) -> str:
    """The text less its boxes, and less what follows each empty one."""
    boxes = list(_BOX.finditer(text))
    if not boxes:
        return text
    kept = [text[: boxes[0].start()]]
    ends = [box.start() for box in boxes[1:]] + [len(text)]
    for box, end in zip(boxes, ends, strict=True):
        if box["ticked"]:
            kept.append(text[box.end() : end])
    return " ".join(" ".join(kept).split())
