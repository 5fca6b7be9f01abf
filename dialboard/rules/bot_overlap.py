"""Which bot had which finding. Bots don't wait for one another, so they are compared over the whole pull request."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import NamedTuple

from postmortems.parsing import Run
from postmortems.parsing.bot_covers import Cover, covers
from postmortems.parsing.vocabulary import NoCount

from .yields import Answer, Span, ids


class BotMustFix(NamedTuple):
    """One bot's Must Fix, with the other bots that surely had it as one too, and those that a proposal says did.

    Matched findings have the same `defect`.
    """

    lane: str
    defect: int
    confirmed: frozenset[str]
    proposed: frozenset[str]

    @property
    def others(self) -> frozenset[str]:
        return self.confirmed | self.proposed


class UnnamedCount(NamedTuple):
    """How many findings a record gives for a bot with no ids."""

    lane: str
    findings: int


@dataclass(frozen=True)
class BotMisses:
    """`possible` findings might have been missed, and the `sure` ones would have been. Both are places in a list."""

    possible: set[int]
    sure: set[int]
    unnamed: int
    low: int

    @property
    def span(self) -> Span:
        return Span(self.low, len(self.possible) + self.unnamed)


class BotOverlap(NamedTuple):
    """The bots of one pull request. An `unsure` one may have found more than is known. One that failed did not."""

    lanes: frozenset[str]
    findings: tuple[BotMustFix, ...]
    unnamed: tuple[UnnamedCount, ...]
    unsure: frozenset[str]

    def missed(self, going: Set[str], off: Set[str] = frozenset()) -> BotMisses:
        """Return the findings of the `going` bots that no bot which stays had. One that is `off` covers nothing.

        A proposal may be wrong, so it lowers only the low end.
        """
        staying = self.lanes - going - off
        possible = self._possibly_missed(going, staying)
        if self.unsure & staying:
            return BotMisses(possible, set(), sum(self._unnamed_of(going)), low=0)
        first_of_defect: dict[int, int] = {}
        for place in sorted(possible):
            finding = self.findings[place]
            if not finding.proposed & staying:
                first_of_defect.setdefault(finding.defect, place)
        return self._with_low_end(possible, set(first_of_defect.values()), going, staying)

    def _possibly_missed(self, going: Set[str], staying: Set[str]) -> set[int]:
        """Return the places of the findings with no confirmed cover. A confirmed match counts once."""
        places = set()
        counted_lanes: dict[int, set[str]] = {}
        for place, finding in enumerate(self.findings):
            counted = counted_lanes.setdefault(finding.defect, set())
            if finding.lane in going and not finding.confirmed & (counted | staying):
                counted.add(finding.lane)
                places.add(place)
        return places

    def _with_low_end(self, possible: set[int], uncovered: set[int], going: Set[str], staying: Set[str]) -> BotMisses:
        """Return the misses, given that a finding with no id may be the same as any other."""
        lost_unnamed = self._unnamed_of(going)
        kept_unnamed = sum(self._unnamed_of(staying))
        kept = kept_unnamed + sum(finding.lane in staying for finding in self.findings)
        low = max(0, len(uncovered) - kept_unnamed, max(lost_unnamed, default=0) - kept)
        return BotMisses(possible, set() if kept_unnamed else uncovered, sum(lost_unnamed), low)

    def _unnamed_of(self, lanes: Set[str]) -> list[int]:
        return [count.findings for count in self.unnamed if count.lane in lanes]

    def of_lane(self, lane: str) -> list[BotMustFix]:
        return [finding for finding in self.findings if finding.lane == lane]


@dataclass(frozen=True)
class BotFindings:
    """An overlap has no ids, so that many runs share one. `names` has the defect's id for each of its findings.

    The `answered` bots gave a whole answer on the pull request.
    """

    overlap: BotOverlap
    names: list[str]
    answered: frozenset[str]

    def alone(self, run: Run, answer: Answer) -> Span:
        """Return how many of a bot's findings in one stage no other bot had, in any pass."""
        in_stage = ids(run, answer.reviews)
        findings = []
        for name, finding in zip(self.names, self.overlap.findings, strict=True):
            if finding.lane != answer.lane or name in in_stage:
                findings.append(finding)
        unnamed = [count for count in self.overlap.unnamed if count.lane != answer.lane]
        unnamed.append(UnnamedCount(answer.lane, answer.findings - len(in_stage)))
        return self.overlap._replace(findings=tuple(findings), unnamed=tuple(unnamed)).missed({answer.lane}).span


def bot_findings(run: Run, answers: Iterable[Answer]) -> BotFindings:
    """Return who found what among a run's bots. `answers` are those of both stages."""
    named: dict[str, set[str]] = {}
    unnamed = Counter[str]()
    unsure = set()
    failed = set()
    for answer in answers:
        its_ids = ids(run, answer.reviews)
        named.setdefault(answer.lane, set()).update(its_ids)
        unnamed[answer.lane] += answer.findings - len(its_ids)
        if _may_have_found_more(run, answer):
            unsure.add(answer.lane)
        if NoCount.FAILED in answer.missing and not _was_retried(run, answer.lane):
            failed.add(answer.lane)

    # A correction can overrule a bot's listed reviews, whose ids then count for nothing.
    standing = [cover for cover in covers(run) if cover.defect in named.get(cover.lane, ())]
    standing.sort(key=_by_who_had_it)
    counts = tuple(UnnamedCount(lane, count) for lane, count in sorted(unnamed.items()) if count)
    overlap = BotOverlap(frozenset(named), _without_ids(standing, named), counts, frozenset(unsure))
    return BotFindings(overlap, [cover.defect for cover in standing], answered=overlap.lanes - unsure - failed)


def _without_ids(standing: Sequence[Cover], ids_by_lane: Mapping[str, set[str]]) -> tuple[BotMustFix, ...]:
    """Return the findings with a number for each defect, covered only by the bots whose own report of it counts."""
    numbers: dict[str, int] = {}
    findings = []
    for cover in standing:
        had_it = {lane for lane, its_ids in ids_by_lane.items() if cover.defect in its_ids}
        number = numbers.setdefault(cover.defect, len(numbers))
        findings.append(BotMustFix(cover.lane, number, cover.confirmed & had_it, cover.proposed & had_it))
    return tuple(findings)


def _may_have_found_more(run: Run, answer: Answer) -> bool:
    if NoCount.UNKNOWN in answer.missing:
        return True
    return any(review.found_lower_bound for review in run.reviews_by_bot(answer.lane))


def _was_retried(run: Run, lane: str) -> bool:
    """Say whether a bot reviewed the pull request after each of its refusals, and so saw the changes it had skipped."""
    passes = run.reviews_by_bot(lane)
    return any(review.failed for review in passes) and not passes[-1].failed


def _by_who_had_it(cover: Cover) -> tuple[str, list[str], list[str], str]:
    return cover.lane, sorted(cover.confirmed), sorted(cover.proposed), cover.defect
