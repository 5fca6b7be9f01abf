"""What review bots said on a pull request, as the reviews and defects of its run's loop `bots`."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from hashlib import sha256

from . import severities, values
from .aliases import NameAliases
from .bot_reviews import BotAnswer, BotFinding, BotReview, BotsAccount
from .record import NamedFinding, Record, Review
from .review_findings import Defect
from .vocabulary import BOTS, Match

CAPPED = "The cap on a pull request's comments was hit, so some of the bots' were not read. Counts are lower bounds."
SHORTENED = "The bots' findings were too long to keep whole, so their texts were cut. Some matches may be missing."


@dataclass(frozen=True)
class MatchedFindings:
    """The ids of one defect's findings, and the pairs among them that the lead has confirmed."""

    ids: tuple[str, ...]
    match: Match | None = None
    confirmed: frozenset[tuple[str, str]] = frozenset()


@dataclass(frozen=True)
class BotLoop:
    reviews: list[Review] = field(default_factory=list)
    defects: dict[str, Defect] = field(default_factory=dict)
    capped: bool = False
    warnings: list[str] = field(default_factory=list)


def latest_account(records: Sequence[Record], aliases: NameAliases) -> BotsAccount | None:
    """Return the last record's account of the bots, under the lead's names for lanes. Each is the whole story."""
    for record in reversed(records):
        if record.bots:
            reviews = []
            for review in record.bots.reviews:
                reviews.append(review.model_copy(update={"lane": aliases.lane_in(BOTS, review.lane)}))
            return record.bots.model_copy(update={"reviews": reviews})
    return None


def has_only_bots(records: Sequence[Record]) -> bool:
    return any(record.bots for record in records) and not any(record.is_on_the_work for record in records)


def with_bots_as_fallback(records: Sequence[Record]) -> list[Record]:
    """Return the records, in which the last sweep only fills gaps. It dates no run that another tells of."""
    sweeps = [record for record in records if record.bots and not record.is_on_the_work]
    others = [record for record in records if not record.bots or record.is_on_the_work]
    if not sweeps:
        return others
    latest = sweeps[-1]
    if not has_only_bots(records):
        facts = {path: value for path, value in latest.facts.items() if path not in ("date", "finished_at")}
        latest = latest.model_copy(update={"facts": facts})
    return [latest, *others]


def bot_loop(account: BotsAccount | None, matched: Iterable[MatchedFindings]) -> BotLoop:
    """Return the loop that an account gives. A finding that is not among the `matched` is a defect by itself."""
    if account is None:
        return BotLoop()
    groups = {finding.id: MatchedFindings((finding.id,)) for finding in account.findings}
    for group in matched:
        groups |= dict.fromkeys(group.ids, group)
    defect_ids = {finding_id: f"bot-{min(group.ids)}" for finding_id, group in groups.items()}
    warnings = []
    if account.capped:
        warnings.append(CAPPED)
    if account.shortened:
        warnings.append(SHORTENED)
    return BotLoop(_reviews(account, defect_ids), _defects(account, groups, defect_ids), account.capped, warnings)


def with_bot_details(reviews: list[Review], bots: BotLoop) -> list[Review]:
    """Return the merged reviews, each with its bot's findings and link, even where another document's count won."""
    by_path = {review.path: review for review in bots.reviews}
    detailed = []
    for review in reviews:
        details = {}
        if own := by_path.get(review.path):
            details = {name: getattr(own, name) for name in ("id", "started_at", "commit", "url", "reason", "findings")}
        detailed.append(review.model_copy(update=details) if details else review)
    return detailed


def _reviews(account: BotsAccount, defect_ids: dict[str, str]) -> list[Review]:
    """Return the reviews in the order of time, numbered for each lane. A lane counts a defect once."""
    passes = Counter[str]()
    tries = Counter[tuple[str, str | None]]()
    counted: defaultdict[str, set[str]] = defaultdict(set)
    reviews = []
    for review in sorted(account.reviews, key=lambda review: review.at):
        passes[review.lane] += 1
        tries[review.lane, review.commit] += 1
        must_fixes = dict.fromkeys(defect_ids[finding.id] for finding in review.findings if finding.must_fix)
        found = [name for name in must_fixes if name not in counted[review.lane]]
        counted[review.lane].update(found)
        is_whole = review.answer is BotAnswer.OK and not (review.partial or account.capped)
        has_answer = bool(found) or review.answer is BotAnswer.OK
        reviews.append(
            Review(
                loop=BOTS,
                lane=review.lane,
                number=passes[review.lane],
                failed=review.answer is BotAnswer.FAILED,
                found=found if has_answer else None,
                found_lower_bound=has_answer and not is_whole,
                measured_only=True,
                id=_review_id(review, tries[review.lane, review.commit]),
                started_at=review.at,
                commit=review.commit,
                url=review.url or None,
                reason=review.reason,
                findings=[_named(finding, defect_ids[finding.id]) for finding in review.findings],
            )
        )
    return reviews


def _review_id(review: BotReview, attempt: int) -> str:
    """Return an id by which a correction stays on its review when an earlier pass comes or goes."""
    return "bot-" + sha256(f"{review.lane} {review.commit} {attempt}".encode()).hexdigest()[:16]


def _named(finding: BotFinding, defect_id: str) -> NamedFinding:
    return NamedFinding(
        title=finding.title or None,
        place=finding.place,
        id=finding.id,
        defect=defect_id,
        url=finding.url or None,
        severity=finding.severity,
        must_fix=finding.must_fix,
        mark=finding.mark,
    )


def _defects(account: BotsAccount, groups: dict[str, MatchedFindings], defect_ids: dict[str, str]) -> dict[str, Defect]:
    members = defaultdict(list)
    for finding in account.findings:
        members[defect_ids[finding.id]].append(finding)
    defects = {}
    for name, findings in members.items():
        gravest = max(findings, key=lambda finding: finding.must_fix)
        group = groups[gravest.id]
        defects[name] = Defect(
            severity=_severity(gravest),
            title=gravest.title or None,
            links=list(dict.fromkeys(finding.url for finding in findings if finding.url)),
            match=group.match,
            confirmed=sorted(group.confirmed),
        )
    return defects


def _severity(finding: BotFinding) -> str:
    """Return the bot's own word, unless Dialboard would take it for more or less than the bot means by it."""
    word = values.key(finding.severity or "")
    if word and severities.is_lesser(word) != finding.must_fix:
        return word
    return "must_fix" if finding.must_fix else "should_fix"
