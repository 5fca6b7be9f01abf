"""What a YAML comment says of this run. A template's comments list choices or state rules, and say nothing of it."""

import re

from . import values

_LEAD_IN = re.compile(r"^(?:one of|options?|choices?|values?|allowed|either|e\.g\.|or)\b:? ?")
_BETWEEN_CHOICES = re.compile(r" ?(?:,? or |[,;/|]) ?")
_NOT_RUN = r"not[ _-]run"
_CHOICES = [
    re.compile(r"(?:\w+ (?:also|only) )?(?:ran|trimmed|skipped|disabled(?:[ _]by[ _]item)?|unknown)"),
    re.compile(rf"(?:an? )?(?:whole )?(?:n|number|int|integer|count)|\[?ids\]?|failed|{_NOT_RUN}|unknown"),
    re.compile(r"ok|failed|skipped|unknown"),
    re.compile(r"single(?:-\w+)?|dual|\w+-only|unknown"),
]
"""The values of a verifier, a count, a status and the lanes. Two or more of one kind are a list of choices."""

# In "not sure if it ran", the word states no rule.
_CONDITION = re.compile(
    r"(?<!sure )(?<!know )(?<!tell )(?<!clear )(?<!check )(?<!see )(?<!even )(?<!as )(?<!wonder )(?<!idea )\bif\b"
)


def about_this_run(comment: str) -> str:
    """The comment, less any list of choices and any rule such as `write failed if it timed out`."""
    if _lists_choices(values.plain(comment)):
        return ""
    sentences = [_without_rule(sentence) for sentence in comment.split(";")]
    return ";".join(filter(str.strip, sentences))


@values.remembered
def _lists_choices(comment: str) -> bool:
    without_asides = re.sub(r"\([^()]*\)|\.{3}|…", "", comment).strip(" .")
    parts = _BETWEEN_CHOICES.split(_LEAD_IN.sub("", without_asides))
    if parts == ["unknown"]:
        return without_asides.startswith("or ")
    # Bars are seldom anything but a list, so other choices may stand among the known ones.
    needed = 2 if "|" in comment else max(2, len(parts))
    return any(len(list(filter(choice.fullmatch, parts))) >= needed for choice in _CHOICES)


def _without_rule(sentence: str) -> str:
    """The clauses before the one that states a rule. A clause that opens with "if" is about the one before it."""
    clauses = sentence.split(",")
    for position, clause in enumerate(clauses):
        said = values.plain(clause)
        if said.startswith("if "):
            return ",".join(clauses[: max(0, position - 1)])
        if _CONDITION.search(said):
            return ",".join(clauses[:position])
    return sentence
