"""A registration's verdict with all that must be said beside it, wherever it is shown."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from . import queries
from .lane_names import name_in_runs
from .models import Registration
from .rescoring import differing_rescoring
from .scoring.qualification import QualificationResult, QualificationVerdict, defects_counted

NAMED_ATTEMPTS = 5


@dataclass(frozen=True)
class RegistrationOutcome:
    """`earlier_attempts` are the older registrations of the same candidate, whatever their cases, rule or end.

    `rescored` is the verdict by today's rules where it differs, and `refusal` is why they would not read the results.
    """

    registration: Registration
    earlier_attempts: list[Registration]
    rescored: QualificationVerdict | None
    refusal: str

    @property
    def defects_counted(self) -> str:
        return defects_counted(self.registration.rule.min_severity)

    @property
    def is_qualified_today(self) -> bool:
        verdict = self.rescored or self.registration.verdict
        if self.refusal or not verdict:
            return False
        return verdict.result is QualificationResult.QUALIFIED

    @property
    def attempt_warning(self) -> str:
        """Return the sentence that flags a repeated attempt, or "" for a first one."""
        if not self.earlier_attempts:
            return ""
        ends = [f"number {earlier.pk}, {how_it_ended(earlier)}" for earlier in self.earlier_attempts[-NAMED_ATTEMPTS:]]
        attempt = len(self.earlier_attempts) + 1
        return f"Attempt {attempt}: this candidate was registered before ({'; '.join(ends)})."

    @property
    def rescored_warning(self) -> str:
        """Return the sentence that says where today's rules disagree, or "" if they don't."""
        if self.refusal:
            return "Today's rules would refuse the file of these results."
        if not self.rescored:
            return ""
        if self.rescored.result == how_it_ended(self.registration):
            return f"Today's rules also give {self.rescored.result}, from other counts."
        return f"Today's rules would give {self.rescored.result}."

    @property
    def warnings(self) -> list[str]:
        return [warning for warning in (self.attempt_warning, self.rescored_warning) if warning]


def how_it_ended(registration: Registration) -> str:
    verdict = registration.verdict
    if verdict:
        return str(verdict.result)
    return "withdrawn" if registration.withdrawn_at else "waiting for results"


def outcomes(registrations: Iterable[Registration]) -> list[RegistrationOutcome]:
    attempts = defaultdict(list)
    for registration in queries.registrations().order_by("pk"):
        attempts[_candidate_key(registration)].append(registration)
    return [_outcome(registration, attempts[_candidate_key(registration)]) for registration in registrations]


def outcome(registration: Registration) -> RegistrationOutcome:
    return outcomes([registration])[0]


def outcomes_in_study(study_id: int) -> list[RegistrationOutcome]:
    return outcomes(queries.registrations().filter(study_id=study_id))


def _candidate_key(registration: Registration) -> str:
    """Return one name for all spellings of a candidate, such as “Scout Pro”, scout_pro and “scout-pro (v2)”."""
    candidate = registration.rule.candidate
    name = name_in_runs(candidate) or candidate.casefold()
    return name.replace("_", "-")


def _outcome(registration: Registration, attempts: list[Registration]) -> RegistrationOutcome:
    earlier = [attempt for attempt in attempts if attempt.pk < registration.pk]
    rescoring = None
    if registration.study_id:
        rescoring = differing_rescoring(queries.studies().get(pk=registration.study_id))
    if not rescoring:
        return RegistrationOutcome(registration, earlier, rescored=None, refusal="")
    return RegistrationOutcome(registration, earlier, rescoring.verdict_of(registration.pk), rescoring.refusal)
