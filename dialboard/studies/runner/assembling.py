"""A run's answers to the draft of its study."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from dialboard.studies.scoring import study
from dialboard.studies.scoring.draft import BlindCase, BlindDefect, BlindFinding, Draft, DraftReview, judged
from dialboard.studies.scoring.fields import MAX_NAME, MAX_TITLE
from postmortems.parsing.tree import printable

from .answers import Answer, Finding
from .blind_judging import finding_keys, matches_of
from .judges import Matches
from .plan import JudgeKind, KnownDefect, Place, PreparedCase
from .state import ReviewId, RunState


def comparable_reviews(run: RunState) -> list[ReviewId]:
    """Return the reviews of each repeat of a case that every lane has answered. In a finished run that is all."""
    reviews = []
    for case in run.cases:
        for repeat in range(1, run.spec.repeats + 1):
            by_every_lane = [ReviewId(case, lane, repeat) for lane in run.lanes]
            if not all(review in run.attempts for review in by_every_lane):
                break
            reviews += by_every_lane
    return reviews


def cases_file(run: RunState) -> bytes:
    """Return the finished study's own line and its cases, which is what a registration freezes."""
    cases = tuple(_case(case) for case in run.cases.values())
    return Draft(_heading(run), cases, reviews=(), left_to_the_lead=(), lead_is_the_judge=False).as_file({})


def draft_of(run: RunState) -> Draft:
    """Return the study so far. An unfinished one owes no review that wasn't made, and its name says what it is."""
    reviews = comparable_reviews(run)
    drafted = []
    open_findings: defaultdict[str, dict[str, Finding]] = defaultdict(dict)
    for review in reviews:
        case = run.cases[review.case]
        for attempt, answer in enumerate(run.attempts[review], start=1):
            keys = finding_keys(case, answer.findings)
            matches = matches_of(run, case, answer.findings)
            drafted.append(DraftReview(_review(review, attempt, answer, matches), tuple(keys)))
            for key, finding, matched in zip(keys, answer.findings, matches, strict=True):
                if matched is None:
                    open_findings[case.id][key] = finding
    reviewed_cases = dict.fromkeys(review.case for review in reviews)
    return Draft(
        heading=_heading(run) if run.is_finished else _unfinished_heading(run, len(reviews)),
        cases=tuple(_case(run.cases[case_id]) for case_id in reviewed_cases),
        reviews=tuple(drafted),
        left_to_the_lead=tuple(_blind_case(run.cases[case_id], left) for case_id, left in open_findings.items()),
        lead_is_the_judge=run.spec.judge.kind is JudgeKind.LEAD,
    )


def _heading(run: RunState) -> study.StudyHeading:
    return study.StudyHeading(run.spec.name, run.spec.judge.name, run.spec.repeats)


def _unfinished_heading(run: RunState, reviews: int) -> study.StudyHeading:
    """Return a heading with no `repeats`, so that each case owes only the repeats that it has had."""
    remark = f" (unfinished: {reviews:,} of {len(run.owed):,} reviews)"
    return study.StudyHeading(run.spec.name[: MAX_NAME - len(remark)] + remark, run.spec.judge.name)


def _case(case: PreparedCase) -> study.Case:
    defects = []
    for defect in case.defects:
        severity = study.Severity(defect.severity) if defect.severity else None
        defects.append(study.KnownDefect(defect.id, severity, defect.neutral, _title([defect.title])))
    return study.Case(case.id, tuple(defects), case.group, case.split)


def _title(parts: Iterable[str | None]) -> str:
    return printable(" ".join(filter(None, parts)))[:MAX_TITLE].rstrip()


def _review(review: ReviewId, attempt: int, answer: Answer, matches: Sequence[Matches]) -> study.CaseReview:
    findings = []
    for finding, matched in zip(answer.findings, matches, strict=True):
        title = _title([finding.place, finding.rule, finding.title])
        in_study = study.Finding(gating=finding.gating, severity=finding.severity, title=title, judged=False)
        findings.append(in_study if matched is None else judged(in_study, matched))
    return study.CaseReview(
        case=review.case,
        lane=review.lane,
        repeat=review.repeat,
        attempt=attempt,
        status=_status(answer),
        verdict=answer.verdict,
        findings=tuple(findings),
        tokens=answer.tokens,
        seconds=answer.seconds,
        cost_usd=answer.cost_usd,
        list_price_date=answer.list_date,
        error=_title([answer.failure]) or None,
    )


def _status(answer: Answer) -> study.ReviewStatus:
    if answer.failure:
        return study.ReviewStatus.FAILED
    if answer.partial:
        return study.ReviewStatus.PARTIAL
    return study.ReviewStatus.OK


def _blind_case(case: PreparedCase, findings: dict[str, Finding]) -> BlindCase:
    blind_findings = []
    for key in sorted(findings):
        finding = findings[key]
        detail = "" if finding.text == finding.title else finding.text
        blind_findings.append(BlindFinding(key, finding.place, finding.title, detail))
    return BlindCase(case.id, tuple(_blind_defect(defect) for defect in case.defects), tuple(blind_findings))


def _blind_defect(defect: KnownDefect) -> BlindDefect:
    places = "; ".join(_place_text(place) for place in defect.places)
    return BlindDefect(defect.id, places, defect.title or "")


def _place_text(place: Place) -> str:
    """Return a place as in "shop/tax.py:12, 40-42"."""
    spans = []
    for first, last in place.spans:
        spans.append(str(first) if first == last else f"{first}-{last}")
    return f"{place.path}:{', '.join(spans)}" if spans else place.path
