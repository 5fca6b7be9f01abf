"""The actions that make a study: `run` and `judge`."""

import math
import shutil
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from django.core.management import CommandError

from dialboard.client.options import option
from dialboard.management.base import progress_bar
from dialboard.studies import running
from dialboard.studies.run_receipts import preview_receipt, run_receipt
from dialboard.studies.runner.budget import Limits
from dialboard.studies.runner.plan import Spec
from dialboard.studies.runner.spec import read_spec
from dialboard.studies.runner.workers import Watcher
from dialboard.studies.running import RunOptions, RunOutcome
from dialboard.studies.scoring.keys import quote
from dialboard.studies.scoring.qualification import Rule
from dialboard.studies.scoring.study import Severity
from postmortems.parsing import UnreadableError

from .action import Action, Options, add_min_severity, add_rule_numbers, rule_in
from .progress import ProgressWatcher, stopping_cleanly

MAX_JOBS = 64
_RULE_OPTIONS = ("baseline", "candidate", "new_defects", "extra_false")


def _jobs(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= MAX_JOBS:
        raise ValueError(f"expected a number from 1 to {MAX_JOBS}")
    return int(text)


def _dollars(text: str) -> float:
    try:
        amount = float(text.removeprefix("$"))
    except ValueError:
        amount = math.nan
    if not 0 <= amount < math.inf:
        raise ValueError("expected an amount such as 5 or 0.50")
    return amount


def _tokens(text: str) -> int:
    digits = text.replace(",", "").replace("_", "")
    if not digits.isdecimal():
        raise ValueError("expected a whole number such as 2000000")
    return int(digits)


def _out(text: str) -> Path:
    path = Path(text).expanduser()
    if text == "-" or path.is_dir() or (path.exists() and not path.is_file()):
        raise ValueError("expected the name of a file, such as study.jsonl")
    return path.resolve() if path.is_symlink() else path


def _add_shared_arguments(parser: ArgumentParser, out_is_required: bool) -> None:
    parser.add_argument("spec", type=Path, metavar="SPEC", help="the YAML file of cases and lanes")
    help_text = "the study's file; the raw answers are kept beside it, in FILE.journal"
    parser.add_argument("--out", type=option(_out), required=out_is_required, metavar="FILE", help=help_text)
    parser.add_argument("--jobs", type=option(_jobs), default=1, metavar="N", help="so many at once; default: 1")
    add_min_severity(parser)


def _add_run_arguments(parser: ArgumentParser) -> None:
    _add_shared_arguments(parser, out_is_required=False)
    parser.add_argument("--dry-run", action="store_true", help="check the spec and count the reviews; run nothing")
    parser.add_argument("--max-usd", type=option(_dollars), metavar="USD", help="for the whole run, resumes included")
    parser.add_argument("--max-tokens", type=option(_tokens), metavar="N", help="for the whole run, resumes included")
    parser.add_argument("--retry-failed", action="store_true", help="make another attempt at each failed review")
    parser.add_argument("--register", action="store_true", help="freeze a qualification before the first review")
    parser.add_argument("--baseline", metavar="LANE", help="of two lanes, the first by default")
    parser.add_argument("--candidate", metavar="LANE", help="of two lanes, the second by default")
    add_rule_numbers(parser)


def _add_judge_arguments(parser: ArgumentParser) -> None:
    _add_shared_arguments(parser, out_is_required=True)


@contextmanager
def _spec_in(options: Options) -> Iterator[Spec]:
    """Give the spec, and put its file's name before a mistake in it or in one of its cases."""
    try:
        with stopping_cleanly():
            yield read_spec(options["spec"])
    except UnreadableError as error:
        raise CommandError(f"{options['spec']}: {error}") from None


def _run(options: Options) -> list[str]:
    if not options["out"] and not options["dry_run"]:
        raise CommandError("Name the study's file, as in: --out study.jsonl")
    with _spec_in(options) as spec:
        run_options = RunOptions(
            jobs=options["jobs"],
            limits=Limits(options["max_usd"], options["max_tokens"]),
            retry_failed=options["retry_failed"],
            rule=_rule(spec, options),
            min_severity=_min_severity(options),
        )
        if options["dry_run"]:
            return preview_receipt(running.preview(spec, options["out"], run_options), run_options)
        return _watched(running.run_study, spec, options["out"], run_options)


def _judge(options: Options) -> list[str]:
    with _spec_in(options) as spec:
        run_options = RunOptions(jobs=options["jobs"], min_severity=_min_severity(options))
        return _watched(running.judge_again, spec, options["out"], run_options)


def _watched(
    work: Callable[[Spec, Path, RunOptions, Watcher], RunOutcome], spec: Spec, out: Path, options: RunOptions
) -> list[str]:
    with progress_bar() as progress:
        outcome = work(spec, out, options, ProgressWatcher(progress))
    return run_receipt(outcome, shutil.get_terminal_size((120, 24)).columns)


def _min_severity(options: Options) -> Severity | None:
    return Severity(options["min_severity"]) if options["min_severity"] else None


def _rule(spec: Spec, options: Options) -> Rule | None:
    """Return the rule to register. Of two lanes, one that isn't named takes the part that is left."""
    if not options["register"]:
        for name in _RULE_OPTIONS:
            if options[name] is not None:
                raise CommandError(f"--{name.replace('_', '-')} goes with --register.")
        return None
    baseline = _lane_named(spec, options["baseline"])
    candidate = _lane_named(spec, options["candidate"])
    if len(spec.lanes) == 2:
        unnamed = [lane.name for lane in spec.lanes if lane.name not in (baseline, candidate)]
        baseline = baseline or unnamed[0]
        candidate = candidate or unnamed[-1]
    if not baseline or not candidate:
        raise CommandError("--register compares two lanes of the spec. Name them with --baseline and --candidate.")
    return rule_in(options | {"baseline": baseline, "candidate": candidate})


def _lane_named(spec: Spec, name: str | None) -> str | None:
    """Return the spec's own spelling of a lane, or None if none was named."""
    if name is None:
        return None
    for lane in spec.lanes:
        if lane.name.casefold() == name.casefold():
            return lane.name
    lanes = ", ".join(lane.name for lane in spec.lanes)
    raise CommandError(f"The spec has no lane {quote(name)}. Its lanes are {lanes}.")


ACTIONS = (
    Action("run", "have each lane review each case, or resume doing so", _add_run_arguments, _run),
    Action("judge", "judge a run's answers again, with no new review", _add_judge_arguments, _judge),
)
