"""The studies that `study run` made: keep one, add the lead's judgements to it, and settle what it qualifies."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from django.utils import timezone

from dialboard.display import words
from dialboard.rules.table import RefusedError
from postmortems.transactions import write_transaction

from . import queries, storing
from .models import DRAFT, Judgement, Judging, Registration, StoredStudy
from .scoring.draft import Draft, Judgements
from .scoring.fields import MAX_NAME
from .scoring.fingerprints import cases_hash
from .scoring.scores import incomplete_reviews
from .scoring.study import Severity, Study
from .uploads import StudyUpload

_KEYS_A_QUERY = 500
_AND_THE_LEAD = " + lead"


@dataclass(frozen=True)
class JudgingProgress:
    """How many of the distinct findings that are left to the lead have been judged."""

    url: str
    judged: int
    left: int

    @property
    def sentence(self) -> str:
        return f"The lead has judged {self.judged:,} of {words.count(self.judged + self.left, 'distinct finding')}."


@dataclass(frozen=True)
class AwaitedVerdict:
    """An open registration that a study fits, with its two lanes' failed reviews and unjudged findings."""

    registration: Registration
    failed: int
    not_judged: int


def judgements_of(draft: Draft) -> Judgements:
    """Return what the lead has said of the findings that a draft leaves open."""
    keys = draft.open_keys
    judgements = {}
    for start in range(0, len(keys), _KEYS_A_QUERY):
        for judgement in Judgement.objects.filter(finding__in=keys[start : start + _KEYS_A_QUERY]):
            judgements[judgement.finding] = tuple(judgement.matches)
    return judgements


def judgements_in_run(run_id: str, judge: str) -> Judgements:
    """Return what the lead has said of the findings that a judge left open in a run."""
    judging = Judging.objects.filter(run=run_id, judge=judge).first()
    return judgements_of(judging.draft) if judging else {}


def progress_of(judging: Judging) -> JudgingProgress:
    judged = len(judgements_of(judging.draft))
    return JudgingProgress(judging.get_absolute_url(), judged, len(judging.draft.open_keys) - judged)


def progress_of_study(stored: StoredStudy) -> JudgingProgress | None:
    """Return how far the lead is with a study, or None if none of it was ever left to the lead."""
    judging = stored.judgings.first()
    if judging and judging.draft.left_to_the_lead:
        return progress_of(judging)
    return None


def judged_file(draft: Draft) -> bytes:
    """Return a draft's file with the lead's judgements, under a scorer that says who judged."""
    judgements = judgements_of(draft)
    if judgements and not draft.lead_is_the_judge and not _is_registered(draft):
        scorer = draft.heading.scorer[: MAX_NAME - len(_AND_THE_LEAD)] + _AND_THE_LEAD
        draft = replace(draft, heading=replace(draft.heading, scorer=scorer))
    return draft.as_file(judgements)


def _is_registered(draft: Draft) -> bool:
    """Say whether a registration has frozen the scorer's name."""
    frozen = cases_hash(Study(draft.heading, draft.cases, []))
    return queries.registrations().filter(cases_hash=frozen, withdrawn_at=None).exists()


@write_transaction()
def keep_run(run_id: str, draft: Draft, min_severity: Severity | None, by: str) -> Judging:
    """Store a finished run's study, in the place of what the same judge made of it before, and return its judging."""
    names = {"run": run_id, "judge": draft.heading.scorer}
    judging = Judging.objects.filter(**names).first() or Judging(**names)
    judging.data = DRAFT.dump_json(draft).decode()
    _rescore(judging, min_severity, by)
    return judging


@write_transaction()
def save_judgements(judging_id: int, changes: Mapping[str, tuple[str, ...] | None], by: str) -> None:
    """Keep what the lead says that findings match, and score the study again. None takes a judgement back."""
    judging = _judging(judging_id)
    _refuse_strangers(judging.draft, changes)
    for key, matches in changes.items():
        if matches is None:
            Judgement.objects.filter(finding=key).delete()
        else:
            details = {"matches": sorted(matches), "by": by, "at": timezone.now()}
            Judgement.objects.update_or_create(finding=key, defaults=details)
    _rescore(judging, None, by)
    _rescore_others_with(changes.keys(), judging, by)


def _rescore_others_with(keys: Collection[str], judging: Judging, by: str) -> None:
    """Score again the other runs that left these findings to the lead, unless a verdict rests on them."""
    for other in Judging.objects.exclude(pk=judging.pk).filter(study__registrations=None):
        # Looking in the text spares reading the drafts of unrelated runs.
        might_have_one = any(key in other.data for key in keys)
        if might_have_one and not set(keys).isdisjoint(other.draft.open_keys):
            other.refresh_from_db(fields=["study"])
            _rescore(other, None, by)


def _judging(judging_id: int) -> Judging:
    judging = Judging.objects.filter(pk=judging_id).first()
    if not judging:
        raise RefusedError("This study was removed.")
    return judging


def _refuse_strangers(draft: Draft, changes: Mapping[str, tuple[str, ...] | None]) -> None:
    """Refuse a finding or a defect that the draft doesn't have, as on a page from before its defects were corrected."""
    defect_ids = {}
    for case in draft.left_to_the_lead:
        of_case = {defect.id for defect in case.defects}
        for finding in case.findings:
            defect_ids[finding.key] = of_case
    for key, matches in changes.items():
        if key not in defect_ids or not defect_ids[key].issuperset(matches or ()):
            raise RefusedError("The study changed after you opened the page, so nothing was saved. Reload it.")


def _rescore(judging: Judging, min_severity: Severity | None, by: str) -> None:
    earlier = None
    if judging.pk:
        min_severity = min_severity or Severity(judging.study.min_severity)
        if _belongs_only_to(judging.study, judging):
            earlier = judging.study
    judging.study = storing.revise_study(earlier, judged_file(judging.draft), min_severity or Severity.LOW, by)
    judging.save()
    if earlier and earlier != judging.study:
        earlier.delete()


def _belongs_only_to(stored: StoredStudy, judging: Judging) -> bool:
    """Say whether a study may be revised: no verdict rests on it, and no other run came out the same."""
    return not stored.registrations.exists() and not stored.judgings.exclude(pk=judging.pk).exists()


def awaited_verdicts(stored: StoredStudy) -> list[AwaitedVerdict]:
    """Return the open registrations that a study could settle."""
    if not queries.open_registrations().filter(scorer=stored.scorer).exists():
        return []
    awaited = []
    for registration in storing.registrations_that_fit(StudyUpload(bytes(stored.body), stored.study)):
        failed = 0
        not_judged = 0
        for lane in (registration.rule.baseline, registration.rule.candidate):
            owed = stored.study.held_out_by(stored.study.lane_named(lane) or lane)
            failed += len(incomplete_reviews(owed))
            for on_case in owed:
                not_judged += sum(not finding.judged for finding in on_case.findings)
        awaited.append(AwaitedVerdict(registration, failed, not_judged))
    return awaited


@write_transaction()
def settle_where_all_is_judged(judging_id: int) -> None:
    """Give their verdicts to the registrations that the study fits, unless a finding still awaits a judge."""
    stored = _judging(judging_id).study
    for awaited in awaited_verdicts(stored):
        if not awaited.not_judged:
            storing.settle(awaited.registration, stored, stored.study)


@write_transaction()
def settle_as_it_stands(judging_id: int, registration_id: int) -> Registration:
    """Give a registration its verdict, whatever is still not judged, and return it."""
    stored = _judging(judging_id).study
    for awaited in awaited_verdicts(stored):
        if awaited.registration.pk == registration_id:
            storing.settle(awaited.registration, stored, stored.study)
            return awaited.registration
    raise RefusedError("That registration no longer waits for this study.")
