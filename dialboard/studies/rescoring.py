"""Score a stored study again where the rules have changed since. Its own scores and verdicts stay as they are."""

from postmortems.parsing import UnreadableError
from postmortems.transactions import write_transaction

from . import queries
from .conclusion import headline
from .models import SCORES, VERDICT, Rescoring, StoredStudy
from .scoring.differences import score_differences, verdicts_differ
from .scoring.fingerprints import content_hash
from .scoring.qualification import qualify
from .scoring.reading import read_study
from .scoring.scores import FIRST_RULES, RULES, score
from .scoring.study import Severity, Study


def differing_rescoring(stored: StoredStudy) -> Rescoring | None:
    """Return what today's rules make of a study, or None if they agree with what is stored."""
    if stored.rules == RULES:
        return None
    rescoring = _rescoring(stored)
    return rescoring if rescoring.differences else None


def content_hash_today(stored: StoredStudy) -> str:
    """Return the fingerprint that a study's file has by today's rules, or "" if they refuse it."""
    if stored.rules == RULES:
        return stored.content_hash
    return _rescoring(stored).content_hash


def _rescoring(stored: StoredStudy) -> Rescoring:
    """Return a study's rescoring, which is made and kept the first time that it is asked for."""
    kept = Rescoring.objects.defer("scores_data").filter(study=stored, rules=RULES).first()
    if kept:
        return kept
    rescoring = _rescore(stored)
    # The headline only words the stored scores, and the first rules named one winner of a tie.
    stored.headline = headline(stored.scores)
    with write_transaction():
        if queries.studies().filter(pk=stored.pk).update(headline=stored.headline):
            Rescoring.objects.filter(study=stored).delete()
            rescoring.save()
    return rescoring


def _rescore(stored: StoredStudy) -> Rescoring:
    rescoring = Rescoring(study=stored, rules=RULES, differences=[], verdicts_data={})
    try:
        study = read_study(bytes(stored.body))
    except UnreadableError as error:
        rescoring.refusal = str(error)
        rescoring.differences.append(f"Its file would be refused, at {str(error).rstrip('.')}.")
        return rescoring
    rescoring.content_hash = content_hash(study)
    _judge_again(rescoring, study)
    scores = score(study, Severity(stored.min_severity))
    rescoring.differences += score_differences(stored.scores, scores)
    if stored.rules == FIRST_RULES and len(stored.scores.leaders) > 1:
        rescoring.differences.append("Lanes that tie are said to tie, where one was named as catching more.")
    if rescoring.differences:
        rescoring.scores_data = SCORES.dump_json(scores).decode()
    return rescoring


def _judge_again(rescoring: Rescoring, study: Study) -> None:
    for registration in queries.registrations().filter(study_id=rescoring.study_id):
        stored_verdict = registration.verdict
        verdict = qualify(study, registration.rule)
        if stored_verdict and verdicts_differ(stored_verdict, verdict):
            rescoring.verdicts_data[str(registration.pk)] = VERDICT.dump_python(verdict, mode="json")
            rescoring.differences.append(f"The verdict on {registration} is {verdict.result}: {verdict.reason}")
