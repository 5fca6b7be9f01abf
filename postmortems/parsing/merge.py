"""Many documents, and the lead's corrections, to one run."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone
from typing import Any, TypeVar

from . import fields
from .counts import SettledCounts, weight
from .record import Address, Agent, Facts, Record, Review
from .run import Defect, Judgment, Passes, RoleTokens, Run, Size, Tokens
from .vocabulary import (
    FRONTEND,
    QA_PASS,
    STARTER_LOOPS,
    STARTER_VERIFIERS,
    Acceptance,
    DocumentKind,
    NoCount,
    count_key,
)

Row = TypeVar("Row", Agent, Review)
_CLOCK_SKEW = timedelta(hours=1)
_EARLIEST_ZONE = timezone(timedelta(hours=14))


@dataclass(frozen=True)
class Disagreement:
    path: str
    kept: str
    others: list[str]


@dataclass(frozen=True)
class Merged:
    run: Run
    facts: Facts
    disagreements: list[Disagreement]


def merge(
    address: Address,
    records: Sequence[Record],
    primary: str,
    corrections: Mapping[str, Any] | None = None,
    now: datetime | None = None,
    pull: Facts | None = None,
) -> Merged:
    """`records` come in the order they were written. A correction to None makes a value unknown."""
    ranked = sorted(records, key=lambda record: record.kind is DocumentKind.POSTMORTEM)
    warnings = [warning for record in ranked if record.has_dials for warning in record.warnings]
    has_dials = any(record.has_dials for record in ranked)
    warnings += [
        warning
        for record in ranked
        if not record.has_dials
        for warning in record.warnings
        if not (has_dials and "no dial block" in warning)
    ]
    stated: dict[str, list[Any]] = {}
    reviews: dict[Hashable, Review] = {}
    agents: list[Agent] = []
    for record in ranked:
        own = SettledCounts(record.facts, record.reviews, _defects(record.facts), primary)
        for path, value in _answers(record, own, warnings).items():
            stated.setdefault(path, []).append(value)
        for slot, review in _by_slot(own.reviews, warnings).items():
            reviews[slot] = _merge_review(reviews[slot], review) if slot in reviews else review
        agents = _merge_agents(agents, record.agents)
    facts = {path: max(found, key=weight) if _is_count(path) else found[-1] for path, found in stated.items()}
    disagreements = [
        Disagreement(path, fields.show(path, facts[path]), others)
        for path, found in stated.items()
        if path != "item" and ".text." not in path
        if (others := sorted({fields.show(path, value) for value in found if value != facts[path]}))
    ]
    corrections, pull = corrections or {}, pull or {}
    filled = _filled_in(facts, pull, corrections)
    facts = {path: value for path, value in (facts | filled | dict(corrections)).items() if value is not None}
    if "finished_at" in corrections:
        facts.pop("date", None)
    counts = SettledCounts(facts, list(reviews.values()), _defects(facts), primary, corrections)
    if (finished := facts.get("finished_at", facts.get("date"))) and _is_future(finished, now or datetime.now(UTC)):
        warnings.append(f"The run is dated {finished}, which was in the future when it was recorded.")
    extra = {path: value for record in ranked for path, value in record.extra.items()}
    run = _run(address, facts, counts, agents, extra, has_dials, [*warnings, *counts.warnings])
    if pull:
        changed = [] if "surfaces" in corrections else pull.get("surfaces", [])
        run = run.model_copy(update={"from_pull_request": sorted(filled), "changed_surfaces": changed})
    return Merged(run, facts, disagreements)


def _filled_in(facts: Facts, pull: Facts, corrections: Mapping[str, Any]) -> Facts:
    """What the pull request adds. It also overrides "awaiting review", which only says how things stood then."""
    filled = {path: value for path, value in pull.items() if path not in facts}
    if facts.get("surfaces") == [] and pull.get("surfaces"):
        filled["surfaces"] = pull["surfaces"]
    if facts.get("acceptance") == Acceptance.AWAITING_REVIEW != pull.get("acceptance", Acceptance.AWAITING_REVIEW):
        filled["acceptance"] = pull["acceptance"]
    if (facts | filled | dict(corrections)).get("acceptance") != pull.get("acceptance"):
        filled.pop("rework_commits", None)
    return {path: value for path, value in filled.items() if path not in corrections}


def _is_future(written: str, now: datetime) -> bool:
    moment = datetime.fromisoformat(written)
    return moment.replace(tzinfo=moment.tzinfo or _EARLIEST_ZONE) > now + _CLOCK_SKEW


def _is_count(path: str) -> bool:
    return path.startswith("findings.") or path.endswith("_findings")


def _answers(record: Record, own: SettledCounts, warnings: list[str]) -> Facts:
    """A document's facts, less the zeros that it wrote for reviews which, by its own account, never ran."""
    facts = dict(record.facts)
    listed = {review.loop for review in own.reviews if not review.shadow}
    settled = {count_key(verifier): count for verifier, count in own.verifiers.items()} | {
        f"findings.{loop}.{stage}.{lane}": count
        for loop, stages in own.findings.items()
        for stage, lanes in stages.items()
        for lane, count in lanes.items()
    }
    for path in [path for path in facts if _is_count(path)]:
        if path.startswith("findings.") and path.split(".")[1] in listed:
            warnings.append(f"findings.{path.split('.')[1]} is left aside, because reviews lists that loop.")
            del facts[path]
        elif settled.get(path) is NoCount.FAILED:
            facts[path] = NoCount.FAILED
        elif settled.get(path, NoCount.NOT_RUN) is NoCount.NOT_RUN and facts[path] != NoCount.NOT_RUN:
            del facts[path]
    return facts


def _by_slot(reviews: Iterable[Review], warnings: list[str]) -> dict[Hashable, Review]:
    found: dict[Hashable, Review] = {}
    for review in reviews:
        shadow = (review.model, review.effort) if review.shadow else None
        slot = (review.loop, review.phase, review.number, review.lane, shadow)
        if slot in found:
            warnings.append(
                f"reviews lists {review.lane} twice in {review.loop} pass {review.number}; they count as one."
            )
            review = _merge_review(found[slot], review)
        found[slot] = review
    return found


def _fill(weaker: Row, stronger: Row) -> Row:
    gaps = {name: value for name, value in weaker if getattr(stronger, name) is None}
    if stronger.tokens is None:
        gaps["tokens_lower_bound"] = weaker.tokens_lower_bound
    return stronger.model_copy(update=gaps)


def _merge_review(weaker: Review, stronger: Review) -> Review:
    def strength(review: Review) -> tuple[float, bool]:
        return weight(NoCount.FAILED if review.failed and not review.size else review.size), isinstance(
            review.found, list
        )

    answer = max(stronger, weaker, key=strength)
    return _fill(weaker, stronger).model_copy(update={"found": answer.found, "failed": answer.failed})


def _merge_agents(weaker: list[Agent], stronger: list[Agent]) -> list[Agent]:
    """The stronger roster stands. The weaker fills its gaps and adds the roles and lanes that it lacks."""

    def same(one: Agent, other: Agent, name: str) -> bool:
        return len({getattr(one, name), getattr(other, name)} - {None}) < 2

    left, merged = list(weaker), []
    for agent in stronger:
        twins = [other for other in left if other.role == agent.role and same(agent, other, "lane")]
        twin = max(twins, key=lambda other: (other.model == agent.model, same(agent, other, "model")), default=None)
        if twin:
            left.remove(twin)
        merged.append(_fill(twin, agent) if twin else agent)
    return merged + [
        other
        for other in left
        if not any(
            agent.role == other.role and same(agent, other, "lane") and same(agent, other, "model")
            for agent in stronger
        )
    ]


def _defects(facts: Facts) -> dict[str, Defect]:
    found: dict[str, dict[str, str]] = {}
    for path, value in facts.items():
        if path.startswith("defects."):
            _, key, name = path.split(".", 2)
            found.setdefault(name, {})[key] = value
    return {name: Defect(**parts) for name, parts in found.items()}


def _tokens(facts: Facts) -> Tokens:
    sources, by_role = {}, []
    for path, value in facts.items():
        match path.split("."):
            case ["tokens", source, "total"]:
                sources[source] = value[0]
            case ["tokens", source, "by_role", role]:
                by_role.append(RoleTokens(source=source, role=role, tokens=value[0], lower_bound=value[1]))
    total, lower_bound = facts.get("tokens.total", (None, False))
    return Tokens(total=total, lower_bound=lower_bound, sources=sources, by_role=by_role)


def _run(
    address: Address,
    facts: Facts,
    counts: SettledCounts,
    agents: list[Agent],
    extra: dict[str, Any],
    has_dials: bool,
    warnings: list[str],
) -> Run:
    get = facts.get
    verdict = get("judgment.verdict")
    return Run(
        key=address.key,
        repo=address.repo,
        pr=address.pr,
        item=get("item"),
        finished_at=get("finished_at", get("date")),
        has_dials=has_dials,
        plan=get("plan"),
        zone=get("zone"),
        effective_zone=get("effective_zone", get("zone")),
        change_type=get("change_type"),
        surfaces=get("surfaces"),
        deviations=get("deviations"),
        lanes=sorted({lane for stages in counts.findings.values() for lanes in stages.values() for lane in lanes})
        or None,
        fallback_cause=get("fallback_cause"),
        passes={loop: Passes(used=counts.used[loop], cap=get(f"passes.{loop}.cap")) for loop in STARTER_LOOPS},
        passes_run=counts.passes_run,
        findings=counts.findings,
        verifiers={verifier: get(f"verifiers.{verifier}") for verifier in STARTER_VERIFIERS},
        qa_findings=counts.verifiers[QA_PASS],
        frontend_findings=counts.verifiers[FRONTEND],
        unsure_zeros=counts.unsure_zeros,
        reviews=counts.reviews,
        defects=counts.defects,
        wall_clock_s=get("wall_clock"),
        pr_size=Size(**{name: get(f"pr_size.{name}") for name in Size.model_fields}),
        tokens=_tokens(facts),
        spend_ratio=get("spend_ratio"),
        agents=agents,
        judgment=verdict
        and Judgment(verdict=verdict, dial=get(f"judgment.dial.{verdict}"), text=get(f"judgment.text.{verdict}")),
        acceptance=get("acceptance"),
        rework_commits=get("rework_commits"),
        extra=extra | ({"runtime_fallback": get("runtime_fallback")} if get("runtime_fallback") else {}),
        warnings=list(dict.fromkeys(warnings)),
    )
