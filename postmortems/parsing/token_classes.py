"""The classes of tokens, and the names that people and tools give them."""

import re
from enum import Enum, auto

from . import values

TOTAL = "total"


class TokenClass(Enum):
    TOTAL = auto()
    INPUT = auto()
    FRESH_INPUT = auto()
    """Input that is said to leave out the cache."""
    OUTPUT = auto()
    CACHE_READ = auto()
    """Cache reads that are counted apart from the input, as Anthropic counts them."""
    CACHED_INPUT = auto()
    """Cache reads that are a part of the input, as OpenAI and Google count them."""
    CACHED = auto()
    """Cache reads under a name that doesn't say which of the two they are."""
    CACHE_WRITE = auto()
    CACHE_WRITE_PART = auto()
    """The cache writes of one lifetime."""
    REASONING = auto()
    """A part of the output, unless the total shows otherwise."""
    THOUGHTS = auto()
    """Google's reasoning, which it counts apart from the output and charges as output."""


_NAMES = {
    TokenClass.INPUT: r"in|input|prompt",
    TokenClass.FRESH_INPUT: r"(?:input_)?(?:fresh|uncached|non?_?cached?)(?:_in(?:put)?)?|(?:prompt_)?cache_miss",
    TokenClass.OUTPUT: r"out|output|completion|candidates|response",
    TokenClass.CACHE_READ: r"(?:input_)?(?:cached?_(?:read|hit)s?|read_cache)(?:_input)?",
    TokenClass.CACHED_INPUT: r"cached_(?:in|input|prompt|content)|(?:input|prompt)_cached|prompt_cache_hit",
    TokenClass.CACHED: r"cached?",
    TokenClass.CACHE_WRITE: r"(?:input_|prompt_)?(?:cached?_(?:writes?|written|creat\w{1,4})|write_cache)(?:_input)?",
    TokenClass.CACHE_WRITE_PART: r"cache_(?:write|creation)_(?:ephemeral_)?\d+[mh](?:_input)?",
    TokenClass.REASONING: r"(?:output_|completion_)?(?:reasoning|thinking)(?:_output)?",
    TokenClass.THOUGHTS: r"thoughts",
}
_PATTERNS = {token_class: re.compile(names) for token_class, names in _NAMES.items()}
_TOTALS = re.compile(r"(?:in_|grand_)?(?:totals?|all|overall|sum|combined|altogether)")
_FILLERS = {"token", "tokens", "tok", "used", "spent", "spend", "count", "num", "details", "usage"}


@values.remembered
def label_of(text: str) -> str:
    """The source or class that words such as `Codex tokens` name. With no name, it is the total."""
    words = values.key(values.snake(text)).split("_")
    label = "_".join(word for word in words if word not in _FILLERS)
    if not label or _TOTALS.fullmatch(label):
        return TOTAL
    return label[:60]


@values.remembered
def class_of(text: str) -> TokenClass | None:
    """The class that a key or a label names, if it names one."""
    label = label_of(text)
    if label == TOTAL:
        return TokenClass.TOTAL
    label = label.removeprefix("total_").removesuffix("_total")
    for token_class, pattern in _PATTERNS.items():
        if pattern.fullmatch(label):
            return token_class
    return None


def is_class(text: str) -> bool:
    """Whether a key or a label names a class of tokens, such as `input`, and neither a source nor the total."""
    return class_of(text) not in (None, TokenClass.TOTAL)
