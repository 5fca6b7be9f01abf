"""Store and remove studies, register and withdraw rules, and judge results by them."""

from django.utils import timezone

from dialboard.rules.table import RefusedError
from postmortems.transactions import write_transaction

from . import queries
from .conclusion import headline
from .models import RULE, SCORES, VERDICT, Registration, SeenResults, StoredStudy
from .rows import store_rows
from .scoring.fingerprints import cases_hash
from .scoring.qualification import Rule, frozen_hash, qualify
from .scoring.reading import MAX_BYTES, StudyTooLargeError, read_results, read_study
from .scoring.scores import RULES, Scores, score
from .scoring.study import Severity, Split, Study
from .scoring.writing import as_whole_file
from .uploads import StudyUpload

_NAMED_LANES = 20


class WouldSettleError(RefusedError):
    """Storing the study would settle registrations, and the caller has not agreed to that."""

    def __init__(self, registrations: list[Registration]) -> None:
        names = ", ".join(f"“{registration}” (number {registration.pk})" for registration in registrations)
        super().__init__(f"Storing this study would settle {names} for good.")


def add_study(body: bytes, min_severity: Severity, by: str, may_settle: bool = True) -> tuple[StoredStudy, bool]:
    """Store a study, and return it with whether it is new.

    It settles every open registration of its cases and lanes. Without `may_settle`, it is refused if there is one.
    """
    upload = StudyUpload(body, read_results(body))
    stored = upload.stored_by_earlier_rules(min_severity)
    if stored:
        return stored, False
    scores = score(upload.study, min_severity)
    with write_transaction():
        return _store(upload, scores, by, may_settle)


def load_results(registration: Registration, body: bytes, by: str, may_settle: bool = True) -> tuple[StoredStudy, bool]:
    """Store a registration's results, and return their study with whether it is new.

    The file may be a whole study, or only reviews. `may_settle` is about other registrations that the results fit.
    """
    upload = _results_upload(registration, body)
    scores = score(upload.study, registration.rule.min_severity)
    with write_transaction():
        registration.refresh_from_db(fields=["study", "verdict_data", "withdrawn_at"])
        if registration.withdrawn_at:
            raise RefusedError("This registration was withdrawn, so it takes no results.")
        if registration.study_id:
            stored = queries.studies().get(pk=registration.study_id)
            if not upload.is_the_file_of(stored):
                raise RefusedError("This registration already has its results, and they never change.")
            return stored, False
        if upload.was_known_before(registration):
            candidate = registration.rule.candidate
            raise RefusedError(
                f"{candidate}'s results were stored before the rule was registered, so it can't judge them."
            )
        return _store(upload, scores, by, may_settle, loaded_into=registration)


def _results_upload(registration: Registration, body: bytes) -> StudyUpload:
    """Return the results as a whole study. Raises RefusedError if they are not of what was registered."""
    registered = read_study(bytes(registration.body))
    study = read_results(body, registered)
    if cases_hash(study) != registration.cases_hash:
        raise RefusedError("The cases, scorer or repeats differ from those registered. That would be a new study.")
    for lane in (registration.rule.baseline, registration.rule.candidate):
        if not study.lane_named(lane):
            lanes = ", ".join(study.lanes[:_NAMED_LANES])
            raise RefusedError(f"There are no reviews by {lane}. The file's lanes are {lanes}.")
    whole_file = as_whole_file(body, study, registered)
    if len(whole_file) > MAX_BYTES:
        raise StudyTooLargeError
    return StudyUpload(whole_file, study)


def _store(
    upload: StudyUpload, scores: Scores, by: str, may_settle: bool, loaded_into: Registration | None = None
) -> tuple[StoredStudy, bool]:
    to_settle = registrations_that_fit(upload)
    unasked = [registration for registration in to_settle if registration != loaded_into]
    if unasked and not may_settle:
        raise WouldSettleError(unasked)
    same = _same_study(upload, scores)
    stored = same or _save(StoredStudy(by=by), upload, scores)
    for registration in to_settle:
        settle(registration, stored, upload.study)
    return stored, same is None


def revise_study(earlier: StoredStudy | None, body: bytes, min_severity: Severity, by: str) -> StoredStudy:
    """Store a study in the place of an earlier form of it, under the same address, and return it. It settles nothing.

    Call it in a write transaction. If the study is stored already, that one is returned, and `earlier` is left alone.
    """
    upload = StudyUpload(body, read_results(body))
    scores = score(upload.study, min_severity)
    same = _same_study(upload, scores)
    if same:
        return same
    if earlier is None:
        return _save(StoredStudy(by=by), upload, scores)
    earlier.cases.all().delete()
    earlier.laneresult_set.all().delete()
    return _save(StoredStudy(pk=earlier.pk, added_at=earlier.added_at, by=earlier.by), upload, scores)


def registrations_that_fit(upload: StudyUpload) -> list[Registration]:
    """Return the open registrations that these results can settle."""
    waiting = queries.open_registrations().filter(cases_hash=upload.cases_hash)
    return [registration for registration in waiting if upload.can_settle(registration)]


def _same_study(upload: StudyUpload, scores: Scores) -> StoredStudy | None:
    return queries.studies().filter(content_hash=upload.content_hash, min_severity=scores.min_severity).first()


def _save(stored: StoredStudy, upload: StudyUpload, scores: Scores) -> StoredStudy:
    stored.name = scores.name
    stored.scorer = scores.scorer
    stored.min_severity = scores.min_severity
    stored.content_hash = upload.content_hash
    stored.lanes = upload.study.lanes
    stored.headline = headline(scores)
    stored.data = SCORES.dump_json(scores).decode()
    stored.body = upload.body
    stored.rules = RULES
    stored.save()
    store_rows(stored, upload.study, scores)
    seen = [SeenResults(results_hash=results_hash) for results_hash in upload.results_hashes.values()]
    SeenResults.objects.bulk_create(seen, ignore_conflicts=True)
    return stored


def settle(registration: Registration, stored: StoredStudy, study: Study) -> None:
    """Give a registration its verdict, for good. Call it in a write transaction."""
    registration.study = stored
    registration.verdict_data = VERDICT.dump_python(qualify(study, registration.rule), mode="json")
    registration.save(update_fields=["study", "verdict_data"])


@write_transaction()
def remove_study(stored: StoredStudy) -> None:
    if stored.registrations.exists():
        raise RefusedError("A qualification rests on this study, so it stays.")
    stored.delete()


def register(body: bytes, rule: Rule, by: str) -> tuple[Registration, bool]:
    """Freeze a rule with its cases, and return the registration with whether it is new."""
    study = read_study(body)
    refuse_unfit_for_registration(study)
    details = {
        "name": study.heading.name,
        "scorer": study.heading.scorer,
        "cases_hash": cases_hash(study),
        "cases": len(study.cases),
        "rule_data": RULE.dump_python(rule, mode="json"),
        "by": by,
        "body": body,
    }
    frozen = frozen_hash(study, rule)
    with write_transaction():
        return Registration.objects.get_or_create(frozen_hash=frozen, withdrawn_at=None, defaults=details)


def refuse_unfit_for_registration(study: Study) -> None:
    if study.reviews:
        raise RefusedError("The file already has reviews. Register the study line and the cases alone, before any.")
    if all(case.split is Split.CALIBRATION for case in study.cases):
        raise RefusedError("A lane qualifies on held-out cases, and the file has none.")


@write_transaction()
def withdraw(registration: Registration, by: str) -> None:
    """Close an open registration, so that no results settle it. It stays on record as an attempt."""
    registration.refresh_from_db(fields=["study", "verdict_data", "withdrawn_at"])
    if registration.study_id:
        raise RefusedError("This registration has its verdict, so it can't be withdrawn.")
    if registration.withdrawn_at:
        raise RefusedError("This registration was already withdrawn.")
    registration.withdrawn_at = timezone.now()
    registration.withdrawn_by = by
    registration.save(update_fields=["withdrawn_at", "withdrawn_by"])
