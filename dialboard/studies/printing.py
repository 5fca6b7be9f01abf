"""What the `study` command prints."""

import json

from dialboard.display import markdown, terminal
from dialboard.display.blocks import Text

from .cells import basis
from .conclusion import caveats, conclusion
from .links import CaseLinks
from .models import SCORES, Registration, StoredStudy
from .rescoring import differing_rescoring
from .scoring.claims import MissRateClaim
from .scoring.scores import Scores
from .sections import sections
from .selectors import runs_a_week
from .verdicts import outcome, outcomes_in_study


def scores_as_json(scores: Scores) -> str:
    claim = MissRateClaim()
    figures = SCORES.dump_python(scores, mode="json")
    figures["claim"] = {
        "miss_rate": claim.miss_rate,
        "defects_needed": claim.defects_needed,
        "weeks": claim.weeks(runs_a_week()),
    }
    return json.dumps(figures, indent=2, ensure_ascii=False)


def scores_as_markdown(scores: Scores) -> str:
    return markdown.page(scores.name, _opening(scores), sections(scores, CaseLinks()))


def scores_as_text(scores: Scores, width: int) -> str:
    return terminal.page(scores.name, _opening(scores), sections(scores, CaseLinks()), width)


def _opening(scores: Scores) -> list[Text]:
    return [[f"{basis(scores.scorer, scores.min_severity)}."], *conclusion(scores, runs_a_week(), CaseLinks())]


def study_receipt(stored: StoredStudy, is_new: bool) -> list[str]:
    """Return the lines that say where a study is, what it comes to, and what it settled."""
    rescoring = differing_rescoring(stored)
    opening = "Stored" if is_new else "Already stored"
    lines = [f"{opening} at {stored.get_absolute_url()}", f"{basis(stored.scorer, stored.min_severity)}."]
    lines.append(stored.headline)
    lines += caveats(stored.scores)
    if rescoring:
        lines.append("It keeps the scores of earlier rules. By today's rules:")
        lines += [f"- {difference}" for difference in rescoring.differences]
    return lines + verdict_lines(stored)


def verdict_lines(stored: StoredStudy) -> list[str]:
    """Return the lines that give the verdict of each registration that a study settled."""
    lines = []
    for settled in outcomes_in_study(stored.pk):
        registration = settled.registration
        verdict = registration.verdict
        if verdict:
            lines.append(f"It settled registration {registration.pk}, {registration}, for good.")
            lines.append(f"{verdict.result}: {verdict.reason}")
            lines += settled.warnings
    return lines


def registration_receipt(registration: Registration, is_new: bool) -> list[str]:
    """Return the lines that name a registration's hash, flag a repeated attempt, and say what to do next."""
    opening = "Registered" if is_new else "Already registered"
    return [
        f"{opening}, as {registration.frozen_hash}.",
        *outcome(registration).warnings,
        f"Load its results with: dialboard study add FILE --registration {registration.pk}",
    ]
