"""The lanes and the judge of a spec."""

from dataclasses import replace
from pathlib import Path, PurePath

from dialboard.studies.scoring.fields import MAX_NAME
from dialboard.studies.scoring.keys import quote
from dialboard.studies.scoring.reading import MAX_LANES
from postmortems.parsing.tree import printable

from .plan import Judge, JudgeKind, Lane, OutputFormat, Preset
from .repository import Repository
from .spec_commands import find_program, read_command
from .spec_values import Fields, Value

_LANE_KEYS = ("command", "format", "preset", "model", "effort", "timeout", "ok_exit_codes")
_JUDGE_KEYS = ("command", "name", "timeout")
_SHORTEST_TIMEOUT = 0.01
_LONGEST_TIMEOUT = 7 * 24 * 60 * 60
_EXIT_CODES = 256


def read_lanes(value: Value, folder: Path, repository: Repository) -> tuple[Lane, ...]:
    lanes: list[Lane] = []
    lines: dict[str, int] = {}
    pairs = [] if value.is_null else list(value.pairs())
    for key, node in pairs:
        name = replace(key, label="a lane's name").name()
        # A study's file takes two spellings of a lane's name for one lane.
        if name.casefold() in lines:
            raise key.mistake(f"the lane {quote(name)} is given twice. The first is on line {lines[name.casefold()]}")
        if len(lanes) == MAX_LANES:
            raise key.mistake(f"a study may have {MAX_LANES} lanes")
        lines[name.casefold()] = key.line
        lanes.append(_lane(name, Fields(Value(f"the lane {quote(name)}", node), _LANE_KEYS), folder, repository))
    if not lanes:
        raise value.mistake("there are no lanes. Add a reviewer, such as codex: {preset: codex}")
    return tuple(lanes)


def read_judge(value: Value | None, folder: Path) -> Judge:
    if value is None:
        return Judge()
    if value.is_text:
        word = value.text().lower()
        if word not in (JudgeKind.LOCATION, JudgeKind.LEAD):
            raise value.mistake(f"judge is {quote(word)}. It must be location, lead or {{command: [...], name: ...}}")
        return Judge(JudgeKind(word), word)
    fields = Fields(value, _JUDGE_KEYS)
    command = read_command(fields.required("command"), folder, None)
    if stated_name := fields.optional("name"):
        name = stated_name.name()
    else:
        name = printable(" ".join(PurePath(part).name for part in command.written))[:MAX_NAME].rstrip()
    return Judge(JudgeKind.COMMAND, name, command.resolved, _timeout(fields, Judge.timeout), command.written)


def _lane(name: str, fields: Fields, folder: Path, repository: Repository) -> Lane:
    lane = Lane(name, (), timeout=_timeout(fields, Lane.timeout), ok_exit_codes=_ok_exit_codes(fields))
    if stated_command := fields.optional("command"):
        command = read_command(stated_command, folder, repository)
        lane = replace(lane, command=command.resolved, written_command=command.written)
    if preset := fields.optional("preset"):
        return _with_preset(lane, preset, fields)
    if not lane.command:
        raise fields.owner.mistake(f"{fields.owner.label} needs a command or a preset")
    for key in ("model", "effort"):
        if misplaced := fields.optional(key):
            raise misplaced.mistake(f"{key} is for a preset. Give it to a command among its arguments")
    output_format = fields.optional("format")
    if output_format is None:
        raise fields.owner.mistake(f"{fields.owner.label} needs a format: sarif or json")
    return replace(lane, format=output_format.choice(OutputFormat))


def _with_preset(lane: Lane, value: Value, fields: Fields) -> Lane:
    preset = value.choice(Preset)
    if output_format := fields.optional("format"):
        raise output_format.mistake("a preset has its own format, so leave this one out")
    lane = replace(lane, preset=preset, model=_setting(fields, "model"), effort=_setting(fields, "effort"))
    if lane.command:
        return lane
    program = find_program(preset)
    if program is None:
        raise value.mistake(f"there is no program {quote(preset)} on PATH. Install it, or add command: [its path]")
    return replace(lane, command=(program,), written_command=(preset.value,))


def _setting(fields: Fields, key: str) -> str | None:
    value = fields.optional(key)
    if value is None:
        return None
    if value.name().startswith("-"):
        raise value.mistake(f"{key} is {quote(value.name())}, which the program would take for an option")
    return value.name()


def _timeout(fields: Fields, default: float) -> float:
    if value := fields.optional("timeout"):
        return replace(value, label="timeout, in seconds,").number(_SHORTEST_TIMEOUT, _LONGEST_TIMEOUT)
    return float(default)


def _ok_exit_codes(fields: Fields) -> tuple[int, ...]:
    value = fields.optional("ok_exit_codes")
    if value is None:
        return Lane.ok_exit_codes
    codes = {item.whole_number(0, _EXIT_CODES - 1) for item in value.one_or_more(_EXIT_CODES)}
    return tuple(sorted(codes))
