"""Which reviews were due, and what each stated count means in that light."""

from collections.abc import Collection
from dataclasses import dataclass, field

from .record import Facts, Review
from .run import Defect, first_reports, reviews_of, total_found
from .vocabulary import (
    DUAL,
    SINGLE,
    STARTER_LOOPS,
    STARTER_VERIFIERS,
    USUAL_LANES,
    Count,
    Loop,
    NoCount,
    Setting,
    Stage,
    Verifier,
    count_key,
)


@dataclass
class SettledCounts:
    """Settles every finding count of one set of facts. A `corrected` path is taken as it stands."""

    facts: Facts
    reviews: list[Review]
    defects: dict[str, Defect]
    primary: str
    corrected: Collection[str] = ()
    findings: dict[Loop, dict[Stage, dict[str, Count]]] = field(default_factory=dict)
    used: dict[Loop, int | None] = field(default_factory=dict)
    passes_run: dict[Loop, dict[Stage, int | None]] = field(default_factory=dict)
    verifiers: dict[Verifier, Count] = field(default_factory=dict)
    unsure_zeros: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._reviewers = sorted({review.lane for review in self.reviews if review.lane and not review.shadow})
        self.reviews = [named for review in self.reviews for named in self._with_lane(review)]
        for loop in STARTER_LOOPS:
            self._leave_out_corrected_passes(loop)
        self._first_reports = first_reports(self.reviews)
        self._warn_of_repeats()
        for loop in STARTER_LOOPS:
            self._settle_loop(loop)
        for verifier in STARTER_VERIFIERS:
            self.verifiers[verifier] = self._settle_verifier(verifier)
        if self.unsure_zeros:
            self.warnings.append(
                f"The record doesn't say whether these reviews ran, so their zeros count as no answer: "
                f"{', '.join(self.unsure_zeros)}."
            )

    def _leave_out_corrected_passes(self, loop: Loop) -> None:
        """The lead's count of passes overrules what a document reports for the passes above it."""
        path = f"passes.{loop}.used"
        if path not in self.corrected or (used := self.facts.get(path)) is None:
            return
        reviews = [review for review in self.reviews if review.loop != loop or review.number <= used]
        above = tuple(f"findings.{loop}.{stage}." for stage in list(Stage)[used:])
        overruled = {
            name
            for name, count in self.facts.items()
            if name.startswith(above) and name not in self.corrected and _is_positive(count)
        }
        if overruled or len(reviews) < len(self.reviews):
            self.warnings.append(f"{path} was corrected to {used}, so what is reported for later passes is left out.")
        self.reviews, self.facts = reviews, self.facts | dict.fromkeys(overruled, NoCount.NOT_RUN)

    def _warn_of_repeats(self) -> None:
        """An agent that numbers each pass afresh would otherwise lose findings unseen."""
        repeated = {
            name
            for review, first in zip(self.reviews, self._first_reports, strict=True)
            if isinstance(review.found, list) and isinstance(first.found, list)
            for name in {*review.found} - {*first.found}
        }
        if repeated:
            self.warnings.append(
                f"One id is one defect, so these count only in the first pass that reported them: "
                f"{', '.join(sorted(repeated)[:20])}."
            )

    def _names(self, spec: str | list[str] | None) -> list[str] | None:
        if spec == SINGLE:
            return [self.primary]
        if spec != DUAL:
            return list(spec) if spec else None
        named = self._reviewers
        if len(named) == 1:
            return [*named, next(lane for lane in (self.primary, *USUAL_LANES) if lane not in named)]
        return named or list(USUAL_LANES)

    def _due(self, loop: Loop) -> tuple[list[str] | None, set[str]]:
        """The lanes that the record says were due, and those among them that were lost to a fallback."""
        lanes, requested, effective = (
            self._names(self.facts.get(f"{key}.{loop}")) for key in ("lanes", "requested_lanes", "effective_lanes")
        )
        if f"lanes.{loop}" in self.corrected:
            return lanes, set()
        fallback = self.facts.get("runtime_fallback", "").lower()
        if fallback and not effective:
            lost = {lane for lane in {*(requested or lanes or ()), *USUAL_LANES} if fallback.startswith(lane)}
        else:
            lost = set()
        due = {*(requested or ()), *(lanes or ()), *(effective or ()), *lost}
        return sorted(due) or None, lost | (due - set(effective or lanes or due))

    def _with_lane(self, review: Review) -> list[Review]:
        """A count with no lane is the only lane's. With several lanes, only a zero can be shared out."""
        if review.lane:
            return [review]
        due, lost = self._due(review.loop)
        lanes = [lane for lane in due or () if lane not in lost]
        if len(lanes) == 1 or (lanes and review.size == 0):
            return [review.model_copy(update={"lane": lane}) for lane in lanes]
        self.warnings.append(f"{review.loop}: findings are given without their lane, so each lane's count is unknown.")
        return [review]

    def _settle_loop(self, loop: Loop) -> None:
        prefix = f"findings.{loop}."
        written = {path.split(".", 3)[3] for path in self.facts if path.startswith(prefix)}
        reviewed = {r.lane for r in self.reviews if r.loop == loop and r.lane and not r.shadow}
        stated = {stage: {lane: self._stated(loop, stage, lane) for lane in written | reviewed} for stage in Stage}
        spoke = {lane for counts in stated.values() for lane, count in counts.items() if _is_positive(count)}
        failed = {lane for counts in stated.values() for lane, count in counts.items() if count == NoCount.FAILED}
        due, lost = self._due(loop)
        self._count_passes(loop, stated, due)
        if due is not None and (unexpected := sorted((spoke | reviewed) - set(due))):
            self.warnings.append(f"{loop}: {', '.join(unexpected)} reviewed, though the lanes were {', '.join(due)}.")
        lanes = sorted({*(written if due is None else due), *spoke, *reviewed, *failed})
        self.findings[loop] = {stage: {} for stage in Stage}
        for stage in Stage:
            ran = self.passes_run[loop][stage]
            for lane in lanes:
                path, count = f"{prefix}{stage}.{lane}", stated[stage].get(lane)
                if path in self.corrected:
                    count = NoCount.UNKNOWN if count is None else count
                elif _is_positive(count):
                    pass
                elif ran == 0 or (due is not None and lane not in {*due, *reviewed, *failed}):
                    count = NoCount.NOT_RUN
                elif lane in lost:
                    count = NoCount.FAILED
                elif count is None:
                    count = NoCount.UNKNOWN
                elif count == 0 and (ran is None or (due is None and lane not in {self.primary, *spoke, *reviewed})):
                    self.unsure_zeros.append(path)
                self.findings[loop][stage][lane] = NoCount.UNKNOWN if count is None else count
        for stage, counts in self.findings[loop].items():
            for lane, count in counts.items():
                listed = reviews_of(self.reviews, loop, stage, lane)
                short = 0 < len(listed) < (self.passes_run[loop][stage] or 0)
                if count == 0 and short and f"{prefix}{stage}.{lane}" not in self.facts:
                    counts[lane] = NoCount.UNKNOWN

    def _stated(self, loop: Loop, stage: Stage, lane: str) -> Count | None:
        path = f"findings.{loop}.{stage}.{lane}"
        written: Count | None = self.facts.get(path)
        if isinstance(written, str):
            written = NoCount(written)
        if path in self.corrected or not (reviews := reviews_of(self._first_reports, loop, stage, lane)):
            return written
        listed: Count | None = total_found(reviews, self.defects)
        if not listed and any(review.failed for review in reviews):
            listed = NoCount.FAILED
        elif not listed and any(review.found is None for review in reviews):
            listed = None
        return max(written, listed, key=weight)

    def _count_passes(self, loop: Loop, stated: dict[Stage, dict[str, Count | None]], due: list[str] | None) -> None:
        used, cap = (self.facts.get(f"passes.{loop}.{key}") for key in ("used", "cap"))
        longest: dict[str | None, int] = {}
        for review in self.reviews:
            if review.loop == loop and not review.shadow:
                longest[review.phase] = max(review.number, longest.get(review.phase, 0))
        listed = max(longest.values(), default=0)
        least = max(
            listed,
            2 * any(map(_is_positive, stated[Stage.LATER].values())),
            any(map(_is_positive, stated[Stage.PASS1].values())),
        )
        if used is not None and used < least:
            self.warnings.append(f"passes.{loop} says {used} ran, but its findings mean at least {least}.")
        if used is None and listed:
            used = listed
        self.used[loop] = used
        if used is None:
            # A loop ends at its cap, or at the first pass with no Must Fix.
            first = [stated[Stage.PASS1].get(lane) for lane in due or stated[Stage.PASS1]]
            ended = cap == 1 or (bool(first) and all(count == 0 for count in first))
            self.passes_run[loop] = {Stage.PASS1: 1, Stage.LATER: 0 if ended and least < 2 else None}
            return
        told = [] if f"passes.{loop}.used" in self.corrected else self.facts.get(f"passes.{loop}.phases", [])
        phases = sorted(max(told, list(longest.values()), key=sum)) or [0]
        phases[-1] = max(phases[-1], used, least)
        self.passes_run[loop] = {
            Stage.PASS1: sum(1 for passes in phases if passes),
            Stage.LATER: sum(passes - 1 for passes in phases if passes),
        }

    def _settle_verifier(self, verifier: Verifier) -> Count:
        path = count_key(verifier)
        written = self.facts.get(path, NoCount.UNKNOWN)
        count: Count = NoCount(written) if isinstance(written, str) else written
        setting = self.facts.get(f"verifiers.{verifier}")
        if path in self.corrected:
            return count
        if setting is None:
            if count == 0:
                self.unsure_zeros.append(path)
        elif not Setting(setting).ran:
            if not _is_positive(count):
                return NoCount.NOT_RUN
            self.warnings.append(f"{path} is {count}, though verifiers.{verifier} is {setting}.")
        elif count is NoCount.NOT_RUN:
            self.warnings.append(f"{path} says it did not run, though verifiers.{verifier} is {setting}.")
            return NoCount.UNKNOWN
        return count


def _is_positive(count: Count | None) -> bool:
    return isinstance(count, int) and count > 0


def weight(count: Count | None) -> float:
    """Of two counts the larger wins, `failed` and a zero in doubt beat zero, and anything beats silence."""
    if isinstance(count, int):
        return count
    return {NoCount.FAILED: 0.5, NoCount.UNKNOWN: 0.25, NoCount.NOT_RUN: -1, None: -2}[count]
