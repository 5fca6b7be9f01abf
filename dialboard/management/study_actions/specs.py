"""The actions that write a spec: `cases` and `example`."""

import shlex
import sys
from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path

from dialboard.studies.runner.drafts import GUESSES, KNOWN_LANES, DraftLane, asked_lanes, draft, free_lanes
from dialboard.studies.runner.example import LINTERS, build_example
from dialboard.studies.runner.git import GitError
from dialboard.studies.runner.history import Guesses, guess_cases
from dialboard.studies.runner.repository import Repository
from dialboard.studies.runner.spec_commands import find_program
from dialboard.studies.scoring.keys import quote
from postmortems.parsing import UnreadableError

from .action import Action, Options


def add_cases_arguments(parser: ArgumentParser) -> None:
    names = ", ".join(lane.name for lane in KNOWN_LANES)
    parser.add_argument("repo", metavar="REPO", help="a git repository, which is only read")
    parser.add_argument("--out", metavar="SPEC", help="a new file; default: standard output")
    parser.add_argument(
        "--lane",
        action="append",
        default=[],
        help=f"{names}, or a program that prints findings as JSON; repeat it for more; default: the linters found",
    )
    parser.add_argument("--fixes", type=_count, default=10, metavar="N", help="at most so many; default: 10")
    parser.add_argument("--controls", type=_count, default=5, metavar="N", help="at most so many; default: 5")


def add_example_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="FOLDER", help="a new or empty folder")


def draft_cases(options: Options) -> list[str]:
    """Return the lines for standard output. When those are the draft itself, its summary goes to standard error."""
    out = Path(options["out"]) if options["out"] not in (None, "-") else None
    spec_folder = out.parent.resolve() if out else None
    repository = _repository(options["repo"])
    lanes = asked_lanes(options["lane"], spec_folder) or free_lanes(repository)
    guesses = guess_cases(repository, options["fixes"], options["controls"])
    if not guesses.fixes and not guesses.controls:
        raise UnreadableError("Its history has no small change to code, so there is nothing to draft. Write patches.")
    text = draft(repository, guesses, lanes, spec_folder)
    summary = _summary(guesses, lanes)
    if out is None:
        print(*summary, sep="\n", file=sys.stderr)
        return [text]
    _write_new(out, text)
    return [*summary, f"Wrote {out}. Next: {_run_command(out)}"]


def write_example(options: Options) -> list[str]:
    missing = [name for name in LINTERS if not find_program(name)]
    if missing:
        raise UnreadableError(f"The example needs {' and '.join(missing)}. Run: pip install ruff 'bandit[sarif]'")
    folder = Path(options["folder"])
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise UnreadableError(f"{folder} is in use. Name a new folder.")
    spec = build_example(folder)
    return [f"Built a synthetic repository and its study in {folder}. Next: {_run_command(spec)}"]


def _count(text: str) -> int:
    if not text.isdecimal() or len(text) > 4:
        raise ArgumentTypeError("expected a whole number from 0 to 9999")
    return int(text)


def _repository(folder: str) -> Repository:
    try:
        repository = Repository.at(Path(folder))
    except GitError as error:
        raise UnreadableError(f"{quote(folder)} can't be read: {error.cause}") from None
    if repository.hash_of("HEAD") is None:
        raise UnreadableError(f"{quote(folder)} has no commits.")
    return repository


def _summary(guesses: Guesses, lanes: list[DraftLane]) -> list[str]:
    lines = [f"Likely fixes: {len(guesses.fixes)}. Likely controls: {len(guesses.controls)}.", GUESSES]
    if not guesses.fixes:
        lines.append("With no fix there is no catch rate. Add a case with revert or patch.")
    if lanes:
        reviews = len(lanes) * (len(guesses.fixes) + len(guesses.controls))
        lines.append(f"Lanes: {', '.join(lane.name for lane in lanes)}. Reviews to make: {reviews}.")
    else:
        lines.append("It has no lane yet. Add one to it, or draft again with --lane codex, claude or your own program.")
    return lines


def _write_new(out: Path, text: str) -> None:
    try:
        with out.open("x", encoding="utf-8") as opened:
            opened.write(f"{text}\n")
    except FileExistsError:
        raise UnreadableError(f"{out} exists already, and is never replaced. Name another file.") from None
    except OSError as error:
        raise UnreadableError(f"{out}: {error.strerror}") from None


def _run_command(spec: Path) -> str:
    return shlex.join(["dialboard", "study", "run", str(spec), "--out", str(spec.with_suffix(".jsonl"))])


ACTIONS = (
    Action("cases", "draft a spec from a repository's history", add_cases_arguments, draft_cases),
    Action("example", "build a small repository and a spec that runs offline", add_example_arguments, write_example),
)
