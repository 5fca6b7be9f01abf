"""A synthetic run's draft, for tests that need a study to judge and no run."""

from dialboard.studies.scoring.draft import BlindCase, BlindDefect, BlindFinding, Draft, DraftReview
from dialboard.studies.scoring.study import Case, CaseReview, Finding, KnownDefect, StudyHeading

_REVIEW = CaseReview("cart", "scout", findings=(Finding(judged=False),))
_BLIND_CASE = BlindCase("cart", (BlindDefect("d1", "cart.py:4", "A race"),), (BlindFinding("k1", "", "No lock", ""),))
DRAFT = Draft(
    heading=StudyHeading("unjudged", "lead", repeats=1),
    cases=(Case("cart", (KnownDefect("d1"),)),),
    reviews=(DraftReview(_REVIEW, ("k1",)),),
    left_to_the_lead=(_BLIND_CASE,),
    lead_is_the_judge=True,
)
