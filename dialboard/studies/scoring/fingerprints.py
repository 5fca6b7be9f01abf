"""Hashes by which a study, its cases and a lane's results are known again, in whatever order a file has them."""

from collections import defaultdict
from collections.abc import Iterable
from hashlib import sha256

from .study import Case, ReviewStatus, Study


def _digest(part: object) -> bytes:
    return sha256(ascii(part).encode()).digest()


def _in_any_order(digests: Iterable[bytes]) -> str:
    return sha256(b"".join(sorted(digests))).hexdigest()


def identity(case: Case) -> tuple[object, ...]:
    """All of a case that bears on a score."""
    defects = sorted((defect.id, str(defect.severity or ""), defect.neutral) for defect in case.defects)
    return case.id, case.group.casefold(), case.split.value, defects


def cases_hash(study: Study) -> str:
    """With the scorer and repeats."""
    return _in_any_order(map(_digest, [(study.heading.scorer, study.heading.repeats), *map(identity, study.cases)]))


def content_hash(study: Study) -> str:
    """Of all that a study says, titles included."""
    cases = (_digest((identity(case), sorted((d.id, d.title) for d in case.defects))) for case in study.cases)
    reviews = (
        _digest(
            (
                (r.case, r.lane.casefold(), r.repeat, r.status.value, r.verdict, r.tokens, r.seconds),
                sorted((f.matches, f.gating, f.verified, str(f.level), str(f.severity), f.title) for f in r.findings),
            )
        )
        for r in study.reviews
    )
    return _in_any_order([_digest((study.heading.name, cases_hash(study))), *cases, *reviews])


def results_hashes(study: Study) -> dict[str, str]:
    """By lane: only what it matched and gated in each review, so that no relabelling makes known results new."""
    digests: defaultdict[str, list[bytes]] = defaultdict(list)
    for review in study.reviews:
        found = digests[review.lane]
        if review.status is not ReviewStatus.FAILED:
            found.append(_digest((review.case, sorted((each.matches, each.gating) for each in review.findings))))
    return {lane: _in_any_order([_digest(lane.casefold()), *found]) for lane, found in digests.items()}
