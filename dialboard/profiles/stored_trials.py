"""Read and write trials."""

from datetime import datetime
from functools import lru_cache

from dialboard.rules.cut_trials import CutTrial

from .models import StoredTrial


def trials_at(moment: datetime) -> list[CutTrial]:
    """Return the trials that had started by then, oldest first, whether or not they still ran."""
    stored = StoredTrial.objects.filter(started__lte=moment).values_list("data", flat=True)
    return [_read_trial(data) for data in stored]


@lru_cache(maxsize=256)
def _read_trial(data: str) -> CutTrial:
    return CutTrial.model_validate_json(data)


def next_trial_number() -> int:
    return StoredTrial.objects.count() + 1


def save_trial(trial: CutTrial) -> None:
    StoredTrial(number=trial.id, started=trial.started, data=trial.model_dump_json()).save()
