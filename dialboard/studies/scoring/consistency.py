"""How a lane behaves: on controls, from one repeat to the next, and when it names a severity."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from .catches import NO_SEVERITY, Required, gated
from .study import ReviewStatus, Severity, Sitting


@dataclass(frozen=True)
class Controls:
    """`reviews` of `cases` with no defects. One that failed, or is partial and said nothing, is no answer."""

    cases: int
    reviews: int
    flagged: int
    gating: int
    no_answer: int


def controls(sittings: Iterable[Sitting]) -> Controls:
    clean = [sitting for sitting in sittings if not sitting.case.defects]
    owed = [review for sitting in clean for review in sitting.reviews.values()]
    answers = [review for review in owed if review and (review.reported or review.status is ReviewStatus.OK)]
    return Controls(
        cases=len(clean),
        reviews=len(answers),
        flagged=sum(bool(review.findings) for review in answers),
        gating=sum(any(finding.gating for finding in review.findings) for review in answers),
        no_answer=len(owed) - len(answers),
    )


@dataclass(frozen=True)
class Repeats:
    """Of the `cases` with two or more whole reviews, and of the `defects` that two or more of those reported.

    `severity_changes` is of the `defects_with_severity`, to which two or more gave a severity.
    """

    cases: int
    verdict_flips: int
    defects: int
    gate_crossings: int
    defects_with_severity: int
    severity_changes: int


def repeats(sittings: Iterable[Sitting], needs: Mapping[str, Required]) -> Repeats:
    cases = flips = defects = crossings = graded = changes = 0
    for case, reviews in sittings:
        if len(whole := [review for review in reviews.values() if review and review.status is ReviewStatus.OK]) < 2:
            continue
        verdicts: set[object] = {review.verdict for review in whole}
        if None in verdicts:
            verdicts = {any(finding.gating for finding in review.findings) for review in whole}
        cases, flips = cases + 1, flips + (len(verdicts) > 1)
        reports: defaultdict[str, list[tuple[bool, int]]] = defaultdict(list)
        for review in whole:
            caught, ranks = gated(review.findings), dict[str, int]()
            for finding in review.findings:
                for id_ in finding.matches:
                    ranks[id_] = max(ranks.get(id_, -1), finding.severity.rank if finding.severity else -1)
            for id_ in ranks.keys() & needs[case.id].severities.keys():
                reports[id_].append((id_ in caught, ranks[id_]))
        for said in (said for said in reports.values() if len(said) > 1):
            defects += 1
            crossings += len({gates for gates, _ in said}) > 1
            named = [rank for _, rank in said if rank >= 0]
            graded, changes = graded + (len(named) > 1), changes + (len(set(named)) > 1)
    return Repeats(cases, flips, defects, crossings, graded, changes)


@dataclass(frozen=True)
class Calls:
    """Findings with a severity of their own, against the gravest required defect that each matches."""

    same: int
    higher: int
    lower: int


def severity_calls(sittings: Iterable[Sitting], needs: Mapping[str, Required]) -> Calls:
    signs = Counter[int]()
    for sitting in sittings:
        known = needs[sitting.case.id].severities
        for finding in sitting.findings:
            if finding.severity:
                ranks = [Severity(known[x]).rank for x in finding.matches if known.get(x, NO_SEVERITY) != NO_SEVERITY]
                if ranks:
                    signs[(finding.severity.rank > max(ranks)) - (finding.severity.rank < max(ranks))] += 1
    return Calls(signs[0], signs[1], signs[-1])
