"""Puts a run's findings to its judge. A command is asked about each finding only once."""

import json
from collections.abc import Collection, Sequence
from hashlib import sha256
from threading import Event

from .answers import Finding
from .judges import JudgeError, Matches, judge_by_command, judge_by_location
from .plan import JudgeKind, PreparedCase
from .state import ReviewId, RunState
from .workers import Watcher, next_done, workers


def finding_keys(case: PreparedCase, findings: Sequence[Finding]) -> list[str]:
    """Return for each finding a hash of all that its judge sees. A judgement holds for as long as that does.

    The lead's judgements are stored under these, so what goes into one never changes.
    """
    defects = []
    for defect in sorted(case.defects, key=lambda defect: defect.id):
        places = [(place.path, place.spans) for place in defect.places]
        defects.append((defect.id, defect.title, places))
    of_case = _hash([case.id, case.base_tree, case.changed_tree, defects])
    return [_hash([of_case, finding.path, finding.line, finding.title, finding.text]) for finding in findings]


def _hash(parts: list[object]) -> str:
    return sha256(json.dumps(parts).encode()).hexdigest()


def matches_of(run: RunState, case: PreparedCase, findings: Sequence[Finding]) -> list[Matches]:
    """Return what the run's judge has made of each finding so far. None is left to the lead."""
    match run.spec.judge.kind:
        case JudgeKind.LOCATION:
            return judge_by_location(case.defects, findings)
        case JudgeKind.COMMAND:
            return [run.judges_answers.get(key) for key in finding_keys(case, findings)]
        case JudgeKind.LEAD:
            return [None] * len(findings)


def ask_the_judge(
    run: RunState, reviews: Sequence[ReviewId], judged_by_lead: Collection[str], jobs: int, watcher: Watcher
) -> dict[str, str]:
    """Put the new findings of these reviews to the judge's command. Return the cause for each case that it failed."""
    if run.spec.judge.kind is not JudgeKind.COMMAND:
        return {}
    questions = _new_findings(run, reviews, judged_by_lead)
    failures = {}
    watcher.start("Judging", len(questions))
    with workers(jobs) as (pool, stop):
        running = {}
        for case_id, findings in questions.items():
            running[pool.submit(_ask, run, run.cases[case_id], findings, stop)] = case_id
        while running:
            future = next_done(running)
            case_id = running.pop(future)
            try:
                future.result()
            except JudgeError as error:
                failures[case_id] = str(error)
            watcher.advance()
    return failures


def _new_findings(
    run: RunState, reviews: Sequence[ReviewId], judged_by_lead: Collection[str]
) -> dict[str, dict[str, Finding]]:
    by_case: dict[str, dict[str, Finding]] = {}
    for review in reviews:
        findings = run.attempts[review][-1].findings
        for key, finding in zip(finding_keys(run.cases[review.case], findings), findings, strict=True):
            if key not in run.judges_answers and key not in judged_by_lead:
                by_case.setdefault(review.case, {})[key] = finding
    return by_case


def _ask(run: RunState, case: PreparedCase, findings: dict[str, Finding], stop: Event) -> None:
    matches = judge_by_command(run.spec.judge, case.defects, list(findings.values()), stop)
    run.record_judgements(dict(zip(findings, matches, strict=True)))
