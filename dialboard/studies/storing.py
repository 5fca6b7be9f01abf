"""Store a study, register a rule, and judge results by it."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from django.db.models import QuerySet

from dialboard.display.blocks import plain
from dialboard.rules.table import RefusedError
from postmortems.parsing import UnreadableError, values
from postmortems.transactions import write_transaction

from .models import CASE, RULE, SCORES, VERDICT, LaneResult, Registration, SeenResults, StoredCase, StoredStudy
from .scoring.fingerprints import cases_hash, content_hash, results_hashes
from .scoring.qualification import Rule, frozen_hash, lane_named, qualify
from .scoring.reading import MAX_BYTES, StudyTooLargeError, read_study
from .scoring.scores import Scores, score
from .scoring.study import CaseReview, Severity, Split, Study
from .scoring.writing import as_lines
from .sections import conclusion


def studies() -> QuerySet[StoredStudy]:
    return StoredStudy.objects.defer("body", "data")


def registrations() -> QuerySet[Registration]:
    return Registration.objects.defer("body")


def with_results(body: bytes, registered: Study | None = None) -> Study:
    study = read_study(body, registered)
    if not study.reviews:
        raise UnreadableError("it has no reviews")
    return study


def add_study(body: bytes, least: Severity, by: str) -> tuple[StoredStudy, bool]:
    """The study, and whether it is new. It settles every open registration of its cases and lanes."""
    return _store(with_results(body), body, least, by)


def load_results(registration: Registration, body: bytes, by: str) -> tuple[StoredStudy, bool]:
    """The file may be a whole study, or only reviews."""
    rule, study = registration.rule, with_results(body, read_study(bytes(registration.body)))
    if cases_hash(study) != registration.cases_hash:
        raise RefusedError("The cases, scorer or repeats differ from those registered. That would be a new study.")
    for lane in (rule.baseline, rule.candidate):
        if not lane_named(study, lane):
            raise RefusedError(f"There are no reviews by {lane}. The file's lanes are {', '.join(study.lanes[:20])}.")
    if len(whole := b"".join(as_lines(study))) > MAX_BYTES:
        raise StudyTooLargeError
    return _store(study, whole, rule.min_severity, by, registration)


def _came_first(registration: Registration, results: dict[str, str]) -> bool:
    """Whether it is older than its candidate's results. A baseline's may be known, and serve many candidates."""
    seen = SeenResults.objects.filter(results_hash=results[registration.rule.candidate.casefold()])
    return not seen.filter(at__lt=registration.registered_at).exists()


def _store(
    study: Study, body: bytes, least: Severity, by: str, registration: Registration | None = None
) -> tuple[StoredStudy, bool]:
    content, frozen, scores = content_hash(study), cases_hash(study), score(study, least)
    results = {lane.casefold(): found for lane, found in results_hashes(study).items()}
    with write_transaction():
        earlier = studies().filter(content_hash=content)
        if registration:
            registration.refresh_from_db(fields=["study", "verdict_data"])
            if registration.study_id:
                if same := earlier.filter(pk=registration.study_id).first():
                    return same, False
                raise RefusedError("This registration already has its results, and they never change.")
            if not _came_first(registration, results):
                raise RefusedError(
                    f"{registration.rule.candidate}'s results were stored before the rule was registered, "
                    "so it can't judge them."
                )
        if same := earlier.filter(min_severity=least).first():
            return same, False
        stored = StoredStudy.objects.create(
            name=scores.name,
            scorer=scores.scorer,
            min_severity=least,
            content_hash=content,
            lanes=study.lanes,
            headline=plain(conclusion(scores, None)[0]),
            by=by,
            data=SCORES.dump_json(scores).decode(),
            body=body,
        )
        cases = _cases(stored, study)
        while batch := list(islice(cases, 500)):
            StoredCase.objects.bulk_create(batch)
        LaneResult.objects.bulk_create(_lane_results(stored, scores))
        for each in registrations().filter(cases_hash=frozen, study=None):
            rule = each.rule
            if lane_named(study, rule.baseline) and lane_named(study, rule.candidate) and _came_first(each, results):
                each.study, each.verdict_data = stored, VERDICT.dump_python(qualify(study, rule))
                each.save(update_fields=["study", "verdict_data"])
        SeenResults.objects.bulk_create((SeenResults(results_hash=h) for h in results.values()), ignore_conflicts=True)
    return stored, True


def _cases(stored: StoredStudy, study: Study) -> Iterator[StoredCase]:
    reviews: defaultdict[str, list[CaseReview]] = defaultdict(list)
    for review in study.reviews:
        reviews[review.case].append(review)
    for case in study.cases:
        owed = {lane: repeats for lane in study.lanes if (repeats := study.repeats(lane, case.id)) > 1}
        data = CASE.dump_json((case, reviews[case.id], owed), exclude_defaults=True).decode()
        yield StoredCase(study=stored, name=case.id, group=case.group, split=case.split, data=data)


def _lane_results(stored: StoredStudy, scores: Scores) -> Iterator[LaneResult]:
    named = defaultdict(list)
    for name in scores.lanes:
        # A name that no run could give a lane has no yield to stand beside.
        with suppress(ValueError):
            named[values.label(name)].append(name)
    for label, names in named.items():
        # Neither "claude (low)" nor "claude (high)" can speak for claude.
        if scores.cases and (sure := [name for name in names if len(names) == 1 or name.casefold() == label]):
            lane = scores.lanes[sure[0]]
            counts = {key: getattr(lane, key) for key in ("defects", "distinct_defects", "caught", "precision")}
            yield LaneResult(study=stored, lane=label, **counts)


def register(body: bytes, rule: Rule, by: str) -> tuple[Registration, bool]:
    """The registration, and whether it is new."""
    study = read_study(body)
    if study.reviews:
        raise RefusedError("The file already has reviews. Register the study line and the cases alone, before any.")
    if all(case.split is Split.CALIBRATION for case in study.cases):
        raise RefusedError("A lane qualifies on held-out cases, and the file has none.")
    details = {
        "name": study.heading.name,
        "scorer": study.heading.scorer,
        "cases_hash": cases_hash(study),
        "cases": len(study.cases),
        "rule_data": RULE.dump_python(rule, mode="json"),
        "by": by,
        "body": body,
    }
    with write_transaction():
        return Registration.objects.get_or_create(frozen_hash=frozen_hash(study, rule), defaults=details)


@write_transaction()
def remove_study(stored: StoredStudy) -> None:
    if stored.registrations.exists():
        raise RefusedError("A qualification rests on this study, so it stays.")
    stored.delete()
