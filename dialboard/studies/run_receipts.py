"""What `study run` and `study judge` print."""

from collections import Counter, defaultdict

from django.conf import settings

from dialboard.display import words
from postmortems.parsing.tree import printable

from . import judging, printing
from .models import Judging
from .runner.budget import Budget
from .runner.lanes import reports_cost, reports_tokens
from .runner.state import ReviewId, RunState
from .running import RunOptions, RunOutcome, registration_of

_USUAL_ADDRESS = "http://127.0.0.1:8000"


def preview_receipt(run: RunState, options: RunOptions) -> list[str]:
    """Return the lines that say what a run would do."""
    to_make = run.to_make(options.retry_failed)
    factors = [
        words.count(len(run.cases), "case"),
        words.count(len(run.lanes), "lane"),
        words.count(run.spec.repeats, "repeat"),
    ]
    lines = [f"It would make {words.count(len(to_make), 'review')}.", f"The study has {' × '.join(factors)}."]
    if run.attempts:
        lines.append(_made_so_far(run, Budget(options.limits, run)))
        lines += _failure_lines(run, suggest_retry=not options.retry_failed)
    of_lane = Counter(review.lane for review in to_make)
    for name, lane in run.lanes.items():
        line = f"- {name}: {words.count(of_lane[name], 'review')}"
        if options.limits.usd is not None and not reports_cost(lane):
            line += ", whose cost --max-usd can't count"
        if options.limits.tokens is not None and not reports_tokens(lane):
            line += ", whose tokens --max-tokens can't count"
        lines.append(line)
    if options.rule and not run.attempts:
        lines.append(f"It would first register {options.rule.candidate} against {options.rule.baseline}.")
        lines.append(
            f"The verdict after the last review is for good. If {options.rule.candidate} fails a review, it can't "
            "qualify, and --retry-failed won't change that. Try the lanes on other cases first."
        )
    return [*lines, "Nothing was run."]


def run_receipt(outcome: RunOutcome, width: int) -> list[str]:
    """Return a finished study's scores, then what the run did, what is left to do, and where to look."""
    run = outcome.run
    lines = []
    if outcome.judging:
        lines += [printing.scores_as_text(outcome.judging.study.scores, width).rstrip(), ""]
    lines.append(_made_so_far(run, outcome.budget))
    lines += outcome.budget.warnings
    lines += _failure_lines(run, suggest_retry=True)
    lines += _judge_failure_lines(outcome.judge_failures)
    if outcome.stopped:
        lines.append(f"Stopped. {outcome.stopped}")
    if outcome.judging:
        return [*lines, *_verdict_lines(run, outcome.judging), *_where_to_look(run, outcome.judging)]
    return [*lines, _unfinished(outcome)]


def _made_so_far(run: RunState, budget: Budget) -> str:
    made = f"Reviews made: {len(run.attempts):,} of {len(run.owed):,}"
    if not budget.spent:
        return f"{made}."
    if budget.has_list_prices:
        return f"{made}, for {budget.spent}. That includes list prices."
    return f"{made}, for {budget.spent}."


def _failure_lines(run: RunState, suggest_retry: bool) -> list[str]:
    failures = run.failures()
    by_lane: defaultdict[str, list[ReviewId]] = defaultdict(list)
    for review in failures:
        by_lane[review.lane].append(review)
    lines = []
    for lane, reviews in by_lane.items():
        first = reviews[0]
        lines.append(
            f"{lane} failed {words.count(len(reviews), 'review')}. On {first.case}: {printable(failures[first])}"
        )
    if lines and suggest_retry:
        lines.append("`study run` with --retry-failed tries those again.")
    return lines


def _judge_failure_lines(failures: dict[str, str]) -> list[str]:
    if not failures:
        return []
    case_id = min(failures)
    return [
        f"The judge failed {words.count(len(failures), 'case')}. On {case_id}: {printable(failures[case_id])}",
        "Their findings are not judged. The same command asks again.",
    ]


def _unfinished(outcome: RunOutcome) -> str:
    if not outcome.reviews_in_file:
        return f"No case has been reviewed by every lane, so {outcome.run.out} is not written yet."
    return (
        f"The study is unfinished, so it is not stored. {outcome.run.out} has the "
        f"{words.count(outcome.reviews_in_file, 'review')} on which every lane can be compared."
    )


def _verdict_lines(run: RunState, kept: Judging) -> list[str]:
    lines = printing.verdict_lines(kept.study)
    awaited = judging.awaited_verdicts(kept.study)
    for waiting in awaited:
        findings = words.count(waiting.not_judged, "finding is", "findings are")
        lines.append(f"Registration {waiting.registration.pk} stays open while {findings} not judged.")
    if not run.registered:
        return lines
    registration = registration_of(run)
    if registration is None:
        lines.append("This run's registration was withdrawn, or is in another data folder, so it gets no verdict.")
    elif registration.is_open and registration not in [waiting.registration for waiting in awaited]:
        candidate = registration.rule.candidate
        lines.append(f"Registration {registration.pk} gets no verdict: {candidate}'s results were stored before it.")
    elif registration.study_id and registration.study_id != kept.study_id:
        lines.append(f"Registration {registration.pk} keeps the verdict that study {registration.study_id} gave it.")
    return lines


def _where_to_look(run: RunState, kept: Judging) -> list[str]:
    address = settings.PUBLIC_URL.geturl().rstrip("/") or _USUAL_ADDRESS
    lines = [
        f"Wrote {run.out}, and stored the study.",
        f"With `dialboard serve` running, it is at {address}{kept.study.get_absolute_url()}",
    ]
    progress = judging.progress_of(kept)
    if progress.left:
        lines.append(f"Judge {words.count(progress.left, 'finding')} at {address}{progress.url}")
    return lines
