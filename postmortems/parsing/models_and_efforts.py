"""The model and the effort that ran, from text that may also tell of those that were asked for."""

import re
from collections.abc import Callable

from . import values

_EFFORTS = r"(?:none|minimal|low|medium|med|high|x-?high|extra[ -]high|max|ultra|thinking|default)"
_FAMILIES = r"(?:claude|opus|sonnet|haiku|gpt|codex|gemini|qwen|llama|grok|deepseek|mistral|kimi|glm)"
_MODEL = rf"(?:{_FAMILIES}(?: {_FAMILIES})?(?:[\w./-]*\w)?(?: \d[\d.]*\b)?|[a-z][a-z./-]*\d(?:[\w./-]*\w)?)"

_CHANGED_TO = (
    r"(?:→|->|=>|(?<!no )(?<!not )(?<!never )\b(?:"
    r"(?:fell back|falling back|fall ?back|failed over|downgraded|upgraded|switched|dropped|lowered|raised|reduced"
    r"|bumped|capped|clamped|forced|overridden|changed|(?:re)?routed|resolved|defaulted|swapped)(?: (?:to|at|for))?"
    r"|(?:ran|run|running|served|executed|answered|replaced)(?: (?:at|on|as|with|by))?"
    r"|actual(?:ly)?|effective(?:ly)?|really|used|got|but|so)(?![a-z]))"
)
_CHANGED = re.compile(r"(?<!no )(?<!not )\b(?:fell back|failed over|downgraded|overridden|ignored|not honou?red)\b")
_CHANGED_FROM = re.compile(r"\b(?:from|instead of|in place of|requested|asked for)\b")
_ASKED_FOR = re.compile(r"(?:requested|asked)\b")
_JOINED = re.compile(r" ?[+&] ?| and | or | then ")
_NOT_THE_ONE = re.compile(r"~~[^~]{1,80}~~ ?| (?:instead|in place) of .*")
_WITH_VERSION = re.compile(rf"\b{_FAMILIES}[a-z-]{{0,20}}[ -]?\d(?:[\w.-]*\w)?")


def _what_ran_patterns(value: str) -> list[re.Pattern[str]]:
    return [
        re.compile(rf"{_CHANGED_TO}(?: (?:model|effort))?(?: was)?[:= ]*({value})(?![\w-]|\.\w)"),
        re.compile(
            rf"[(,;/] ?({value})\W+(?:actually )?(?:ran|used|effective|actual|in effect|in practice|served)\W*$"
        ),
    ]


_MODEL_THAT_RAN = _what_ran_patterns(_MODEL)
_EFFORT_THAT_RAN = _what_ran_patterns(_EFFORTS)


@values.remembered
def model(text: str) -> str:
    """The model that ran: `sonnet-5` for `opus-5 (fell back to sonnet-5)`."""
    if several_models(text):
        raise ValueError("one model")
    return _what_ran(values.plain(text), _MODEL_THAT_RAN, values.label, "the model that ran")


@values.remembered
def several_models(text: str) -> list[str]:
    """The models in a list such as `gpt-5 + opus-5`. There are none for `openai/gpt-5` or `gpt-5, high`."""
    text = values.plain(text)[:300]
    if _last_match(_MODEL_THAT_RAN, text):
        return []
    outside = re.sub(r" ?\((?!and |\+)[^()]*\)", "", _NOT_THE_ONE.sub("", text))
    parts = [part for part in _JOINED.split(outside) if re.search(r"\w", part)]
    if len(parts) < 2:
        parts = [part for part in re.split(r" ?[,;/|] ?", outside) if re.fullmatch(_MODEL, part)]
    if len(parts) < 2 and not _CHANGED_FROM.search(outside):
        parts = _WITH_VERSION.findall(outside)
    models = list(dict.fromkeys(re.sub(r"[^\w.]+", "-", part).strip("-.")[:60] for part in parts))
    return models if len(models) > 1 else []


@values.remembered
def effort(text: str) -> str:
    """The effort that ran: `medium` for `high (ran at medium)`."""
    return _what_ran(values.plain(text), _EFFORT_THAT_RAN, values.name, "the effort that ran")


def tells_of_a_change(remark: str) -> bool:
    """Whether a remark says that another model or effort ran in place of the one that was asked for."""
    text = values.plain(remark)
    return bool(_CHANGED_FROM.search(text) or _last_match([*_MODEL_THAT_RAN, *_EFFORT_THAT_RAN], text))


def lane(text: str) -> str:
    if _JOINED.search(values.plain(text).partition("(")[0]):
        raise ValueError("one lane in each row")
    return values.label(text)


def _what_ran(text: str, patterns: list[re.Pattern[str]], read: Callable[[str], str], expected: str) -> str:
    if ran := _last_match(patterns, text):
        return read(ran)
    changed_to_unnamed = _CHANGED.search(text) and not _CHANGED_FROM.search(text)
    if changed_to_unnamed or _ASKED_FOR.match(text):
        raise ValueError(expected)
    return read(_NOT_THE_ONE.sub("", text))


def _last_match(patterns: list[re.Pattern[str]], text: str) -> str | None:
    for pattern in patterns:
        if found := pattern.findall(text[:300]):
            return str(found[-1])
    return None
