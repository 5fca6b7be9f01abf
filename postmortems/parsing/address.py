"""Repositories, pull requests and items as documents name them."""

import re

from . import values

_REPO = r"[a-z0-9_][\w.-]{0,99}/[\w.-]{1,100}"
_HOST = r"(?:https?://[^/\s]+/(?:repos/)?|git@[^:\s]+:|(?:www\.)?github\.com/)"
_DATE = r"\d{4}[-/.]w?\d\d?\b|\d\d?[-/.]\d\d?[-/.]\d\d"
_PR_NUMBER = r"([1-9]\d{0,8})(?:\.0)?(?!\w|[.,]\d)"
_PR_URL = re.compile(rf"({_REPO})/pulls?/{_PR_NUMBER}", re.ASCII)
_PR_REFERENCE = re.compile(rf"\[?({_REPO}) ?#{_PR_NUMBER}", re.ASCII)
_PR_ALONE = re.compile(rf"\[?(?:pr ?)?#?{_PR_NUMBER}")

_BRANCH = re.compile(r"(?P<mark>`|\*\*|)(?P<name>[^\s:]{1,200}?)(?P=mark)(?:$| +[(→–—-])")

_ITEM_NUMBER = r"0*(\d{1,18}(?:\.\d{1,18}){0,9})\b"
_ITEM_WORD = r"(?:epic|issue|item) ?"
# After `#` or in a URL, a number is an issue's. Alone, one that runs on, as in `404-page`, is a part of a name.
_ITEM_MARKED = re.compile(rf"(?:(?:{_ITEM_WORD}|{_REPO})?#|\S+/issues/){_ITEM_NUMBER}")
_ITEM_ALONE = re.compile(rf"(?!{_DATE})(?:{_ITEM_WORD})?{_ITEM_NUMBER}(?![-./:]\w)")
_TITLE_ITEM = re.compile(
    rf"\[?(?:{_ITEM_WORD}#?|{_REPO}#|#)\d+\b.*|(?!{_DATE})\d{{1,7}}(?:(?:\.\d+)*|-[^\W\d][\w-]*)|[^\W\d][\w./:-]*"
)


def repository(text: str) -> str:
    match = re.fullmatch(rf"{_HOST}?({_REPO}?)(?:\.git)?/?", text.strip(" `*<>").lower(), re.ASCII)
    if not match:
        raise ValueError("a repository such as owner/name")
    return match[1]


def pull_request(text: str) -> tuple[str | None, int]:
    """The repository, where the text names one, and the number."""
    text = values.plain(text[:500])
    if full := _PR_URL.search(text) or _PR_REFERENCE.match(text):
        return full[1], int(full[2])
    if alone := _PR_ALONE.match(text):
        return None, int(alone[1])
    raise ValueError("a pull request's number or URL")


def item(text: str) -> str:
    """The form that items are matched by: `358` for `#358`, `Epic 358` and `358 (slash-commands)`.

    `3.1` and `404-page` are items of their own, not `3` and `404`.
    """
    text = values.plain(text[:500]).lstrip("[")
    if number := _ITEM_MARKED.match(text) or _ITEM_ALONE.match(text):
        return re.sub(r"^(\d+)\.0$", r"\1", number[1])
    words = re.split(r" \(|\]\(", text)[0].strip(" `").rstrip(".")
    if not 0 < len(words) <= 200:
        raise ValueError("an item's name of up to 200 characters")
    return words


def branch(text: str) -> str:
    """A branch's name as git has it, in which case matters. A remark may follow it, after a space."""
    match = _BRANCH.match(text.strip())
    if not match:
        raise ValueError("a branch's name of up to 200 characters")
    return match["name"].removeprefix("refs/heads/")


def item_in_title(subject: str) -> str | None:
    """The item that a title names: `40`, `#40 Saved carts` or `faq-copy`. `500 errors on login` names none."""
    if "](" not in subject:
        subject = re.sub(r" ?\([^()]*\)$", "", subject)
    subject = subject.replace("`", "").strip()
    return subject if _TITLE_ITEM.fullmatch(values.plain(subject)) else None
