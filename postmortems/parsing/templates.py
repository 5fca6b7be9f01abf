"""Tell the blank template from a record."""

import re

from . import values
from .layout import Layout
from .tree import Tree, flatten

_PLACEHOLDER = re.compile(r"(?<!\w)<[^<>\d][^<>]{0,80}>|<\d ?[-–|.][^<>]{0,40}>|\b0 ?\| ?1\b|\{\{[^{}:]{1,40}\}\}")
_ONLY_A_PLACEHOLDER = re.compile(
    r"(?is)(?:[*_\w ]{1,30}:)?[\s*_`]*"
    r"(?:<(?!https?:|!--)[^<>]{1,300}>|\{\{[^{}]{1,300}\}\}|\[[^\[\]\d]{2,300}\]|\$\{\w+\}"
    r"|todo|tbd|x{3,9}|item[_ ]id|fill (?:this )?in|\.\.\.|…)[\s*_`.]*"
)
_TEMPLATE_SUBJECTS = ("template", "format", "blank", "skeleton")


def has_placeholders(block: str) -> bool:
    return len(_PLACEHOLDER.findall(block)) >= 3


def is_blank(layout: Layout, stated: dict[str, Tree], has_dials: bool) -> bool:
    """Whether its dials are placeholders, or it has no dials and names its run only by placeholders."""
    deciding = stated.keys() & {"zone", "lanes"} or stated.keys() & {"item", "pr"}
    if deciding:
        return all(_is_placeholder(flatten(stated[key])) for key in deciding)
    if has_dials or _names_a_run_by_number(layout):
        return False
    if values.key(layout.subject) in _TEMPLATE_SUBJECTS or _ONLY_A_PLACEHOLDER.fullmatch(layout.subject):
        return True
    return sum(1 for text in layout.paragraphs() if _ONLY_A_PLACEHOLDER.fullmatch(text[:400])) >= 2


def _is_placeholder(text: str) -> bool:
    return bool("|" in text or _PLACEHOLDER.match(text)) and "://" not in text


def _names_a_run_by_number(layout: Layout) -> bool:
    names = [layout.subject, next(layout.labelled("pr|pull request|(?:work )?item"), "").partition("\n")[0]]
    return any(re.search(r"\d", name) and not _PLACEHOLDER.search(name) for name in names)
