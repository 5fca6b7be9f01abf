"""A file of results on its way to being stored, and the fingerprints by which it is known again."""

from postmortems.parsing import UnreadableError

from . import queries
from .models import Registration, SeenResults, StoredStudy
from .rescoring import content_hash_today
from .scoring.fingerprints import cases_hash, content_hash, results_hash
from .scoring.reading import read_by_first_rules
from .scoring.scores import FIRST_RULES, RULES
from .scoring.study import Severity, Study


class StudyUpload:
    """A whole file and the study in it. What the first rules stored has their fingerprints, so it has those too."""

    def __init__(self, body: bytes, study: Study) -> None:
        self.body = body
        self.study = study
        self.content_hash = content_hash(study)
        self.cases_hash = cases_hash(study)
        self.results_hashes = {lane: results_hash(study, lane) for lane in study.lanes}
        # Only a registration needs the second reading. It is done here, where no other writer waits for it.
        self._by_first_rules = None
        if queries.registrations().filter(cases_hash=self.cases_hash).exists():
            self._by_first_rules = _read_by_first_rules(body)

    def stored_by_earlier_rules(self, min_severity: Severity) -> StoredStudy | None:
        """Return the study whose file says the same by today's rules, though other rules scored it."""
        namesakes = queries.studies().filter(name=self.study.heading.name, min_severity=min_severity, rules__lt=RULES)
        for stored in namesakes:
            if content_hash_today(stored) == self.content_hash:
                return stored
        return None

    def is_the_file_of(self, stored: StoredStudy) -> bool:
        if stored.content_hash == self.content_hash:
            return True
        if stored.rules != FIRST_RULES or not self._by_first_rules:
            return False
        return stored.content_hash == content_hash(self._by_first_rules)

    def can_settle(self, registration: Registration) -> bool:
        """Say whether it has both lanes of a registration of its cases, which came before the candidate's results."""
        rule = registration.rule
        if not self.study.lane_named(rule.baseline) or not self.study.lane_named(rule.candidate):
            return False
        return not self.was_known_before(registration)

    def was_known_before(self, registration: Registration) -> bool:
        """Say whether the candidate's results were stored before the registration. A baseline's may be known."""
        lane = self.study.lane_named(registration.rule.candidate) or ""
        hashes = [self.results_hashes[lane]]
        if self._by_first_rules:
            hashes.append(results_hash(self._by_first_rules, lane))
        return SeenResults.objects.filter(results_hash__in=hashes, at__lt=registration.registered_at).exists()


def _read_by_first_rules(body: bytes) -> Study | None:
    try:
        return read_by_first_rules(body)
    except UnreadableError:
        return None
