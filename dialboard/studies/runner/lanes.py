"""Runs one lane on one copy of a case, and reads its answer."""

from dataclasses import replace
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

from dialboard.rules.list_prices import list_price
from dialboard.studies.scoring.study import MAX_A_LINE

from .answers import Answer, RawAnswer
from .outputs import UnreadableOutputError
from .plain_format import read_plain, read_plain_cost
from .plan import Change, Lane, OutputFormat, Preset
from .presets import ANSWER_SCHEMA, PROMPT, preset_command, read_preset
from .processes import run_program
from .sarif import read_sarif


def run_lane(lane: Lane, copy: Path, stop: Event) -> RawAnswer:
    """Return what the lane printed in this copy. Raise StoppedError if `stop` is set before it ends."""
    if lane.preset is None:
        return run_program(lane.command, copy, lane.timeout, stop)
    with TemporaryDirectory() as folder:
        schema_file = Path(folder) / "answer.schema.json"
        schema_file.write_text(ANSWER_SCHEMA, encoding="utf-8")
        return run_program(preset_command(lane, schema_file), copy, lane.timeout, stop, given=PROMPT)


def read_answer(lane: Lane, raw: RawAnswer, change: Change) -> Answer:
    """Return the review that a lane printed. A crash, a time-out or unreadable output is a failed one."""
    answer = replace(_read_output(lane, raw, change), seconds=raw.seconds)
    if fault := raw.fault(lane.ok_exit_codes):
        # An agent says what went wrong on its standard output.
        if lane.preset and answer.failure and raw.stdout:
            fault = f"{fault}; {answer.failure}"
        return replace(answer, failure=fault, findings=(), verdict=None)
    if len(answer.findings) > MAX_A_LINE:
        return replace(answer, findings=answer.findings[:MAX_A_LINE], partial=True)
    return answer


def reports_tokens(lane: Lane) -> bool:
    """Say whether the lane's answers can give their tokens."""
    return lane.format is not OutputFormat.SARIF


def reports_cost(lane: Lane) -> bool:
    """Say whether the lane's answers can give their cost. Codex states none, so its model needs a list price."""
    if lane.preset is Preset.CODEX:
        return list_price(lane.model or "", date.today()) is not None
    return reports_tokens(lane)


def _read_output(lane: Lane, raw: RawAnswer, change: Change) -> Answer:
    if lane.preset:
        return read_preset(lane, raw.stdout, raw.folders, raw.ended_at.date())
    try:
        if lane.format is OutputFormat.SARIF:
            return read_sarif(raw.stdout, raw.folders, change)
        return read_plain(raw.stdout, raw.folders)
    except UnreadableOutputError as error:
        return replace(read_plain_cost(raw.stdout), failure=str(error))
