"""The presets: how Codex and Claude Code are asked for a review, and how their output is read."""

import json
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

from dialboard.rules.list_prices import list_price
from dialboard.studies.scoring.study import Severity
from postmortems.parsing.tree import printable
from postmortems.transcripts.saved_outputs import PrintedReview, read_printed_review
from postmortems.transcripts.sessions import Request

from .answers import Answer
from .outputs import UnreadableOutputError
from .plain_format import read_plain
from .plan import Lane, Preset

PROMPT = (
    "Review the last commit of this repository, which `git diff HEAD~1 HEAD` shows. Read any file that helps, and "
    "change nothing. Report each defect that the commit brings in, once, with its path from the repository's root and "
    "its line in the new version. Set `gating` to true if it must be fixed before the commit is merged. If you find "
    "none, give an empty list."
)

_FINDING_FIELDS = {
    "path": {"type": "string"},
    "line": {"type": "integer"},
    "title": {"type": "string"},
    "text": {"type": "string"},
    "severity": {"type": "string", "enum": [severity.value for severity in Severity]},
    "gating": {"type": "boolean"},
}
# OpenAI's structured outputs take only objects that require every field and allow no other.
_FINDING_SCHEMA = {
    "type": "object",
    "properties": _FINDING_FIELDS,
    "required": list(_FINDING_FIELDS),
    "additionalProperties": False,
}
ANSWER_SCHEMA = json.dumps(
    {
        "type": "object",
        "properties": {"findings": {"type": "array", "items": _FINDING_SCHEMA}},
        "required": ["findings"],
        "additionalProperties": False,
    }
)

_CLAUDE_TOOLS = "Read,Grep,Glob,Bash(git diff *),Bash(git show *),Bash(git log *)"


def preset_command(lane: Lane, schema_file: Path) -> list[str]:
    """Return the command that takes `PROMPT` on its standard input. `schema_file` holds `ANSWER_SCHEMA`.

    Neither agent saves a transcript, or `collect` would count a study's reviews as the team's.
    """
    if lane.preset is Preset.CODEX:
        return [*lane.command, *_codex_arguments(lane, schema_file)]
    return [*lane.command, *_claude_arguments(lane)]


def _codex_arguments(lane: Lane, schema_file: Path) -> list[str]:
    arguments = ["exec", "--json", "--ephemeral", "--sandbox", "read-only", "--output-schema", str(schema_file)]
    if lane.model:
        arguments += ["--model", lane.model]
    if lane.effort:
        arguments += ["-c", f"model_reasoning_effort={lane.effort}"]
    return [*arguments, "-"]


def _claude_arguments(lane: Lane) -> list[str]:
    arguments = ["-p", "--output-format", "json", "--no-session-persistence", "--json-schema", ANSWER_SCHEMA]
    arguments += ["--permission-mode", "dontAsk", "--allowedTools", _CLAUDE_TOOLS]
    if lane.model:
        arguments += ["--model", lane.model]
    if lane.effort:
        arguments += ["--effort", lane.effort]
    return arguments


def read_preset(lane: Lane, output: str, folders: Sequence[str], day: date) -> Answer:
    """Return the review in an agent's output on this day. A failed one still has its cost, if the agent gave it."""
    printed = read_printed_review(output)
    if printed is None:
        return Answer(failure=f"its output is not that of {lane.preset}")
    cost = _cost(lane, printed, day)
    if printed.seen.verdict.failed or not printed.answer:
        return replace(cost, failure=printable(printed.error[:200]) or "it ended with no answer")
    try:
        return replace(cost, findings=read_plain(_unfenced(printed.answer), folders).findings)
    except UnreadableOutputError as error:
        return replace(cost, failure=f"its answer is no list of findings ({error})")


def _unfenced(answer: str) -> str:
    """Return what is in an answer's last fence of JSON, or else the whole answer."""
    _, fence, rest = f"\n{answer.strip()}".rpartition("\n```json")
    if not fence:
        return answer
    return rest.rpartition("```")[0]


def _cost(lane: Lane, printed: PrintedReview, day: date) -> Answer:
    """Return the tokens, without cache reads, and the cost that the agent states or else the model's list price."""
    requests = printed.seen.requests
    if not requests:
        return Answer(cost_usd=printed.seen.cost_usd)
    tokens = sum(request.input + request.output + request.cache_write for request in requests)
    if printed.seen.cost_usd is not None:
        return Answer(tokens=tokens, cost_usd=printed.seen.cost_usd)
    listed = _at_list_prices(requests, lane.model or "", day)
    if listed is None:
        return Answer(tokens=tokens)
    return Answer(tokens=tokens, cost_usd=listed, list_date=day)


def _at_list_prices(sums: Sequence[Request], usual_model: str, day: date) -> float | None:
    """Return what some sums of tokens cost at the base rates, or None if a model has none."""
    dollars = 0.0
    for spent in sums:
        price = list_price(spent.model or usual_model, day)
        if price is None or price.output is None:
            return None
        dollars += spent.input * (price.input or 0) + spent.output * price.output
        dollars += spent.cache_read * (price.cache_read or 0) + spent.cache_write * (price.cache_write or 0)
    return round(dollars / 1_000_000, 6)
