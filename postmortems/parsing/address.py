"""Repositories, pull requests and items as documents name them."""

import re

from . import values

_REPO = r"[a-z0-9_][\w.-]{0,99}/[\w.-]{1,100}"
_HOST = r"(?:https?://[^/\s]+/(?:repos/)?|git@[^:\s]+:|(?:www\.)?github\.com/)"
_DATE = r"\d{4}[-/.]w?\d\d?\b|\d\d?[-/.]\d\d?[-/.]\d\d"
_TITLE_ITEM = re.compile(rf"\[?(?:(?:epic|issue|item) ?#?|{_REPO}#|#)\d+\b.*|\d{{1,7}}|[^\W\d][\w./:-]*")


def repository(text: str) -> str:
    match = re.fullmatch(rf"{_HOST}?({_REPO}?)(?:\.git)?/?", text.strip(" `*<>").lower(), re.ASCII)
    if not match:
        raise ValueError("a repository such as owner/name")
    return match[1]


def pull_request(text: str) -> tuple[str | None, int]:
    """The repository, where the text names one, and the number."""
    text = values.plain(text[:500])
    number = r"([1-9]\d{0,8})(?:\.0)?(?!\w|[.,]\d)"
    full = re.search(rf"({_REPO})/pulls?/{number}", text, re.ASCII) or re.match(
        rf"\[?({_REPO}) ?#{number}", text, re.ASCII
    )
    if full:
        return full[1], int(full[2])
    if bare := re.match(rf"\[?(?:pr ?)?#?{number}", text):
        return None, int(bare[1])
    raise ValueError("a pull request's number or URL")


def item(text: str) -> str:
    """The form that items are matched by: `358` for `#358`, `Epic 358` and `358 (slash-commands)`."""
    text = values.plain(text[:500]).lstrip("[")
    if number := re.match(rf"(?!{_DATE})(?:(?:epic|issue|item) ?|\S+/issues/|{_REPO}(?=#))?#?0*(\d{{1,18}})\b", text):
        return number[1]
    words = re.split(r" \(|\]\(", text)[0].strip(" `").rstrip(".")
    if not 0 < len(words) <= 200:
        raise ValueError("an item's name of up to 200 characters")
    return words


def item_in_title(subject: str) -> str | None:
    """`40`, `#40 Saved carts` and `faq-copy` name an item. `500 errors on login` and a date only describe the run."""
    subject = re.sub(r" ?\([^()]*\)$", "", subject) if "](" not in subject else subject
    subject = subject.replace("`", "").strip()
    return subject if _TITLE_ITEM.fullmatch(values.plain(subject)) else None
