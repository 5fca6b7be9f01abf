"""Whether the words beside a count say that it covers only some of its passes."""

import re

from .remarks import says_count_not_kept, words

_PARTIAL = re.compile(
    r"\b(?:at least|or more|lower bound|partial(?:ly)?(?! fix)|so far|the rest|other passes|remaining passes"
    r"|the others|minimum|undercount\w*|(?:probably|maybe|possibly|likely) more|stopped counting"
    r"|(?:through|up to|until|excluding|except|without|not counting) (?:pass|round)|from (?:pass|round) \d+ on)\b"
    r"|^[≥>]|^\d+\+(?! ?\d)"
)
_PASS = r"(?:pass(?:es)?|rounds?)"
_PASS_RANGE = re.compile(rf"\b{_PASS} ?(\d{{1,3}}) ?(?:to|through|[-–]|\.\.) ?(\d{{1,3}})")
_PASS_LIST = re.compile(rf"\b{_PASS} ?(\d{{1,3}}(?:(?:, | and | & )\d{{1,3}})*)")
_SMALL = {"one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6}
_SO_MANY_PASSES = re.compile(
    rf"\b(?:(?:first|last|only|covers?|covering) )?(\d{{1,3}}|{'|'.join(_SMALL)})( of (?:the )?\d+)? (?:later )?{_PASS}"
)
_LIMITS_ITSELF = re.compile(r"\b(?:only|just|covers?|covering|first|last)\b")


def says_partial(text: str, passes: int | None) -> bool:
    """Whether a count says that it covers only a part of its `passes`."""
    said = words(text)
    if not said or said.isdecimal():
        return False
    if _PARTIAL.search(said) or says_count_not_kept(text):
        return True
    so_many = _SO_MANY_PASSES.search(said)
    if so_many and so_many[2]:
        return True
    covered = _passes_covered(said)
    return covered is not None and (passes is None or covered < passes)


def _passes_covered(said: str) -> int | None:
    """How many passes a remark confines its count to: `passes 2 to 4`, `pass 2 only` or `last 3 passes`."""
    if span := _PASS_RANGE.search(said):
        return int(span[2]) - int(span[1]) + 1
    if not _LIMITS_ITSELF.search(said):
        return None
    if listed := _PASS_LIST.search(said):
        return len(re.findall(r"\d+", listed[1]))
    if so_many := _SO_MANY_PASSES.search(said):
        return _SMALL.get(so_many[1]) or int(so_many[1])
    return 1 if re.search(r"\b(?:last|final|second|third) (?:pass|round)\b", said) else None
