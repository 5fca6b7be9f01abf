"""The JSON of studies and registrations."""

import json
from datetime import datetime
from typing import Any

from django.http import HttpRequest
from pydantic import BaseModel

from .models import Rescoring, StoredStudy
from .rescoring import differing_rescoring
from .scoring.qualification import QualificationVerdict, Rule
from .scoring.scores import Scores
from .verdicts import RegistrationOutcome, outcomes_in_study


class RescoredVerdict(BaseModel):
    """What today's rules make of a verdict that earlier ones gave: another verdict, or a refusal of the file."""

    verdict: QualificationVerdict | None
    refusal: str | None


class RescoredStudy(BaseModel):
    """What today's rules make of a study that earlier ones scored. `scores` is null if they refuse its file."""

    differences: list[str]
    refusal: str | None
    scores: Scores | None
    verdicts: dict[str, QualificationVerdict]


class RegistrationAnswer(BaseModel):
    """`hash` covers the cases and the rule. `verdict` and `study` are null until the results are loaded.

    `earlier_attempts` are the ids of older registrations of the same candidate. `rescored` is there only if today's
    rules differ from those that gave the verdict.
    """

    id: int
    name: str
    scorer: str
    hash: str
    rule: Rule
    registered_at: datetime
    verdict: QualificationVerdict | None
    study: int | None
    url: str
    withdrawn_at: datetime | None
    earlier_attempts: list[int]
    rescored: RescoredVerdict | None = None


class StudyEntry(BaseModel):
    id: int
    name: str
    scorer: str
    min_severity: str
    added_at: datetime
    url: str


class StudyAnswer(StudyEntry):
    """`scores` change only when the run that made the study is judged further or retried.

    `rescored` is there only if today's rules differ from those that gave them.
    """

    scores: Scores
    registrations: list[RegistrationAnswer]
    rescored: RescoredStudy | None = None


class StudyPage(BaseModel):
    count: int
    next: str | None
    results: list[StudyEntry]


class RegistrationPage(BaseModel):
    count: int
    next: str | None
    results: list[RegistrationAnswer]


def study_entry(request: HttpRequest, stored: StoredStudy) -> dict[str, Any]:
    entry = StudyEntry(
        id=stored.pk,
        name=stored.name,
        scorer=stored.scorer,
        min_severity=stored.min_severity,
        added_at=stored.added_at,
        url=request.build_absolute_uri(stored.get_absolute_url()),
    )
    return entry.model_dump(mode="json")


def study_answer(request: HttpRequest, stored: StoredStudy) -> dict[str, Any]:
    """Return a `StudyAnswer`, with the scores exactly as they were stored."""
    answer = study_entry(request, stored)
    answer["scores"] = json.loads(stored.data)
    answer["registrations"] = [registration_answer(request, outcome) for outcome in outcomes_in_study(stored.pk)]
    rescoring = differing_rescoring(stored)
    if rescoring:
        answer["rescored"] = _rescored_study(rescoring)
    return answer


def scores_file(stored: StoredStudy) -> bytes:
    """Return the stored scores, and `rescored` beside their keys if today's rules differ."""
    rescoring = differing_rescoring(stored)
    if not rescoring:
        return stored.data.encode()
    scores = json.loads(stored.data)
    scores["rescored"] = _rescored_study(rescoring)
    return json.dumps(scores, ensure_ascii=False).encode()


def _rescored_study(rescoring: Rescoring) -> dict[str, Any]:
    rescored = RescoredStudy(
        differences=rescoring.differences,
        refusal=rescoring.refusal or None,
        scores=rescoring.scores,
        verdicts=rescoring.verdicts_data,
    )
    return rescored.model_dump(mode="json")


def registration_answer(request: HttpRequest, outcome: RegistrationOutcome) -> dict[str, Any]:
    registration = outcome.registration
    answer = RegistrationAnswer(
        id=registration.pk,
        name=registration.name,
        scorer=registration.scorer,
        hash=registration.frozen_hash,
        rule=registration.rule,
        registered_at=registration.registered_at,
        verdict=registration.verdict,
        study=registration.study_id,
        url=request.build_absolute_uri(registration.get_absolute_url()),
        withdrawn_at=registration.withdrawn_at,
        earlier_attempts=[earlier.pk for earlier in outcome.earlier_attempts],
    )
    if not outcome.rescored and not outcome.refusal:
        return answer.model_dump(mode="json", exclude={"rescored"})
    answer.rescored = RescoredVerdict(verdict=outcome.rescored, refusal=outcome.refusal or None)
    return answer.model_dump(mode="json")
