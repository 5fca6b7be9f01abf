"""`study run` from its spec to its stored study. Only the command line imports this, since it runs programs."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from dialboard.rules.table import RefusedError

from . import judging, queries, storing
from .models import Judging, Registration
from .runner.assembling import cases_file, comparable_reviews, draft_of
from .runner.blind_judging import ask_the_judge
from .runner.budget import Budget, Limits
from .runner.cases import prepare_cases
from .runner.journal import Journal
from .runner.plan import Spec
from .runner.reviewing import make_reviews
from .runner.state import RunState, changed_spec
from .runner.workers import Watcher, scratch_folder
from .scoring.qualification import Rule, frozen_hash
from .scoring.reading import read_study
from .scoring.study import Severity

BY = "the command line"


@dataclass(frozen=True)
class RunOptions:
    """`rule` is the qualification to register before the first review."""

    jobs: int = 1
    limits: Limits = field(default_factory=Limits)
    retry_failed: bool = False
    rule: Rule | None = None
    min_severity: Severity | None = None


@dataclass(frozen=True)
class RunOutcome:
    """`judging` holds the stored study, which an unfinished run doesn't have. `stopped` is why a limit ended it."""

    run: RunState
    budget: Budget
    stopped: str | None
    reviews_in_file: int
    judge_failures: dict[str, str]
    judging: Judging | None


def preview(spec: Spec, out: Path | None, options: RunOptions) -> RunState:
    """Return the run as it stands, after every check that `run_study` makes. It runs no lane, and keeps nothing."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        run = RunState(spec, prepare_cases(spec, Path(folder)), out or Path(folder, "unused"))
    run.load()
    _refuse_other_judging(run)
    _is_to_register(run, options.rule)
    return run


def run_study(spec: Spec, out: Path, options: RunOptions, watcher: Watcher) -> RunOutcome:
    """Make the reviews that are left, judge them, write the file, and store the study if it is finished."""
    with _opened(spec, out, watcher) as run:
        _refuse_other_judging(run)
        is_to_register = _is_to_register(run, options.rule)
        run.begin()
        if options.rule and is_to_register:
            registration, _ = storing.register(cases_file(run), options.rule, BY)
            run.record_registration(options.rule, registration.frozen_hash)
        budget = Budget(options.limits, run)
        stopped = make_reviews(run, run.to_make(options.retry_failed), budget, options.jobs, watcher)
        return _conclude(run, budget, stopped, options, watcher)


def judge_again(spec: Spec, out: Path, options: RunOptions, watcher: Watcher) -> RunOutcome:
    """Judge a run's answers by the spec's present judge and defects, and make no review."""
    if not Journal(out).path.exists():
        raise RefusedError(f"There is no {Journal(out).path}, which is where `study run` keeps the answers.")
    with _opened(spec, out, watcher) as run:
        if not run.attempts:
            raise RefusedError(f"The run into {out} has made no review yet.")
        registration = registration_of(run)
        if run.changes_to_judging and registration and registration.is_open:
            advice = (
                f"Registration {registration.pk} froze the judge and the defects. "
                f"Settle it first, or withdraw it: dialboard study withdraw {registration.pk}"
            )
            raise RefusedError(changed_spec(out, run.changes_to_judging, advice))
        run.begin()
        return _conclude(run, Budget(Limits(), run), None, options, watcher)


def registration_of(run: RunState) -> Registration | None:
    """Return what the run registered, unless that was withdrawn or is in another database."""
    if not run.registered:
        return None
    return _standing_registration(run.registered.frozen_hash)


def _standing_registration(frozen: str) -> Registration | None:
    return queries.registrations().filter(frozen_hash=frozen, withdrawn_at=None).first()


@contextmanager
def _opened(spec: Spec, out: Path, watcher: Watcher) -> Iterator[RunState]:
    with Journal(out).locked(), scratch_folder(out) as folder:
        watcher.start("Preparing the cases", 1)
        run = RunState(spec, prepare_cases(spec, folder), out)
        run.load()
        yield run


def _refuse_other_judging(run: RunState) -> None:
    if run.changes_to_judging:
        advice = "The reviews still hold. To judge them by the new spec, use `study judge` in place of `study run`."
        raise RefusedError(changed_spec(run.out, run.changes_to_judging, advice))


def _is_to_register(run: RunState, rule: Rule | None) -> bool:
    """Say whether a rule has yet to be registered. Raise RefusedError if it is too late for that."""
    if rule is None:
        return False
    if run.attempts:
        if not run.registered:
            raise RefusedError(
                "A rule is registered before the first review, and this run has made some. "
                "Go on without --register, or start a new run with another --out."
            )
        if run.registered.rule != rule:
            raise RefusedError("This run registered another rule, which can't change. It needs no --register to go on.")
        return False
    study = read_study(cases_file(run))
    storing.refuse_unfit_for_registration(study)
    same = _standing_registration(frozen_hash(study, rule))
    if same and not same.is_open:
        raise RefusedError(f"Registration {same.pk} has these cases and this rule, and its verdict is for good.")
    return True


def _conclude(run: RunState, budget: Budget, stopped: str | None, options: RunOptions, watcher: Watcher) -> RunOutcome:
    reviews = comparable_reviews(run)
    judged_by_lead = judging.judgements_in_run(run.id, run.spec.judge.name)
    judge_failures = ask_the_judge(run, reviews, judged_by_lead, options.jobs, watcher)
    draft = draft_of(run)
    if reviews:
        run.write_file(judging.judged_file(draft))
    kept = None
    if run.is_finished:
        min_severity = options.min_severity
        if run.registered:
            min_severity = run.registered.rule.min_severity
        kept = judging.keep_run(run.id, draft, min_severity, BY)
        judging.settle_where_all_is_judged(kept.pk)
    return RunOutcome(run, budget, stopped, len(reviews), judge_failures, kept)
