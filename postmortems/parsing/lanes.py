"""A setting of lanes: `single`, `dual`, or the lanes by name."""

import re
from collections.abc import Collection

from . import values
from .errors import MAX_LANES
from .vocabulary import DUAL, PLAN, POST_PR, SINGLE, USUAL_LANES, Loop

_NAME = r"[^\W\d][\w.-]*"
_DUAL = re.compile(r"(?:dual|both|two|2)\b(?! ?(?:→|->|[|/]|or\b))")
_ONE_BY_NAME = re.compile(rf"single[ _:—–-]+({_NAME}?)(?:[ _-]only)?(?:$|,| [—–-] )|({_NAME}?)[ _-]only\b")
_SETTING = r"(?P<setting>dual|single(?:-\w+)?|\w+-only)"
_LOOP = r"(?P<loop>plan|post[ _-]?(?:pr|impl))"
_FOR_EACH_LOOP = [re.compile(rf"{_LOOP}[:= ]+{_SETTING}"), re.compile(rf"{_SETTING} \(?(?:for |in |on )?{_LOOP}")]


def setting(text: str, named: Collection[str] = ()) -> str | list[str]:
    """`single`, `dual` or the lanes by name. `named` are the lanes that the record counts for."""
    known = {*USUAL_LANES, *named}
    head, _, remark = values.plain(text)[:2000].replace(";", "(").partition("(")
    head = re.sub(r"[ _-]lanes?\b", "", head.strip(" )"))
    remarked = re.split(r" ?(?:[+,&/]|\band\b) ?", remark.strip(" )").partition(")")[0])
    if _DUAL.match(head):
        both = set(remarked)
        return sorted(both) if len(both) > 1 and both <= known else DUAL
    if head in (SINGLE, "one", "1"):
        only = re.sub(r"[ -]only$", "", remarked[0])
        return [only] if only in known else SINGLE
    if one := _ONE_BY_NAME.match(head[:300]):
        return [values.label(one[1] or one[2])]
    return _by_name(head, known)


def _by_name(text: str, known: set[str]) -> list[str]:
    """A list of lanes. One word alone must be a known lane, or any word would do."""
    names = set(re.split(r" ?(?:[+,&]|\band\b) ?", text))
    are_names = all(re.fullmatch(_NAME, name) for name in names) and names.isdisjoint((SINGLE, DUAL))
    if not are_names or (len(names) == 1 and not names <= known):
        raise ValueError("single, dual, single-NAME or a list of lanes")
    if len(names) > MAX_LANES:
        raise ValueError(f"at most {MAX_LANES} lanes")
    return sorted(map(values.label, names))


def for_each_loop(text: str) -> dict[Loop, str]:
    """The two settings in `dual (plan), single (post-PR)` or `plan: dual; post-PR: single`, if it is such a text."""
    for pattern in _FOR_EACH_LOOP:
        matches = list(pattern.finditer(values.plain(text[:300])))
        found = {PLAN if match["loop"] == PLAN else POST_PR: match["setting"] for match in matches}
        if len(found) == len(matches) == 2:
            return found
    return {}
