"""How the text of each single-valued fact is read, in a document or in a lead's correction."""

import re
from collections.abc import Callable, Collection
from fnmatch import fnmatchcase
from typing import Any

from . import prose, remarks, values
from .errors import MAX_LANES
from .vocabulary import DUAL, SINGLE, USUAL_LANES

_LANE_NAME = r"[^\W\d][\w.-]*"


def lanes(text: str, named: Collection[str] = ()) -> str | list[str]:
    """`single`, `dual` or the lanes by name. `named` are the lanes that the record counts for."""
    text = values.plain(text)[:300]
    known = {*USUAL_LANES, *named}
    head, _, remark = (part.strip(" )") for part in text.replace(";", "(").partition("("))
    head = re.sub(r"[ _-]lanes?\b", "", head)
    listed = re.split(r" ?(?:[+,&/]|\band\b) ?", remark.partition(")")[0])
    if re.match(r"(?:dual|both|two|2)\b(?! ?(?:→|->|[|/]|or\b))", head):
        return sorted(set(listed)) if len(set(listed)) > 1 and known.issuperset(listed) else DUAL
    if head in (SINGLE, "one", "1"):
        first = re.sub(r"[ -]only$", "", listed[0])
        return [first] if first in known else SINGLE
    if one := re.match(
        rf"single[ _:—–-]+({_LANE_NAME}?)(?:[ _-]only)?(?:$|,| [—–-] )|({_LANE_NAME}?)[ _-]only\b", head
    ):
        return [values.label(one[1] or one[2])]
    names = set(re.split(r" ?(?:[+,&]|\band\b) ?", head))
    sound = all(re.fullmatch(_LANE_NAME, name) for name in names) and not names & {SINGLE, DUAL}
    if sound and len(names) <= MAX_LANES and (len(names) > 1 or names <= known):
        return sorted(map(values.label, names))
    raise ValueError("single, dual, single-NAME or a list of lanes")


def surfaces(text: str) -> list[str]:
    if values.is_nothing(text):
        return []
    names = re.split(r"[,;+]| and ", re.sub(r"\([^()]*\)", "", text))
    return sorted({values.name(name) for name in names if name.strip()})


def amount(text: str) -> list[int | bool]:
    """Tokens, and whether they are a lower bound. The two travel as one fact through a merge."""
    return [values.whole(text), values.says_lower_bound(text)]


def ratio(text: str) -> float:
    match = re.match(r"[~≈≥>= ]*(\d[\d,]{0,15}(?:\.\d{1,20})?(?:e[+-]?\d\d?\b)?) ?(k\b)?", values.plain(text))
    if not match or re.search(r",(?!\d{3})\d", match[1]):
        raise ValueError("a number")
    return float(match[1].replace(",", "")) * (1000 if match[2] else 1)


def sentence(text: str) -> str:
    return text[:1000]


_READERS: dict[str, Callable[[str], Any]] = {
    "zone": values.zone,
    "effective_zone": values.zone,
    "change_type": values.label,
    "surfaces": surfaces,
    "finished_at": values.moment,
    "date": values.moment,
    "plan": values.label,
    "deviations": sentence,
    "runtime_fallback": sentence,
    "fallback_cause": sentence,
    "qa_findings": remarks.count,
    "frontend_findings": remarks.count,
    "wall_clock": values.hours,
    "spend_ratio": ratio,
    "acceptance": prose.acceptance,
    "rework_commits": lambda text: values.whole(text, values.MAX_COUNT),
    "judgment.verdict": prose.verdict,
    "judgment.dial.*": prose.dial,
    "judgment.text.*": sentence,
    "lanes.*": lanes,
    "passes.*": values.passes,
    "findings.*": remarks.count,
    "verifiers.*": values.setting,
    "pr_size.*": lambda text: values.whole(text.lstrip("+-−")),
    "tokens.*": amount,
    "defects.title.*": sentence,
    "defects.*": values.name,
}


@values.remembered
def reader(path: str) -> Callable[[str], Any]:
    return _READERS.get(path) or next(read for pattern, read in _READERS.items() if fnmatchcase(path, pattern))


def show(path: str, value: Any) -> str:
    """A fact as text that its reader would read back."""
    if value is None:
        return "unknown"
    if path.startswith("tokens."):
        return f"{'at least ' if value[1] else ''}{value[0]:,}"
    if path == "wall_clock":
        return f"{value // 3600}:{value // 60 % 60:02}:{value % 60:02}"
    if isinstance(value, list):
        single = len(value) == 1 and "lanes" in path
        return f"single-{value[0]}" if single else ", ".join(map(str, value)) or "none"
    return str(value)
