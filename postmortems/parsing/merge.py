"""Many documents, the pull request and the lead's corrections, to one run."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta, timezone
from itertools import filterfalse
from typing import Any

from . import paths
from .aliases import NameAliases
from .bot_loop import MatchedFindings, bot_loop, latest_account, with_bot_details, with_bots_as_fallback
from .counts import settle
from .due_lanes import with_lanes
from .measured import latest_start, numbered, united, with_settled_measurements
from .merge_rows import merge_agents, merge_reviews, row_values, with_corrections, with_steps
from .pairing import Pairing, counts_beyond_ids, pair, with_measured_details
from .precedence import Disagreement, Provenance, Sourced, best_cost, weakest_first
from .record import Address, Facts, Record, Review
from .run import Run
from .run_fields import count_fields, source_fields, stated_fields
from .statement import Statement, defects_in
from .vocabulary import Acceptance, NoCount, ValueOrigin, WarningKind, weight

__all__ = ["Disagreement", "MergeSettings", "Merged", "merge"]

_NUMBER_AND_TITLE = re.compile(r"[\d.]+ [^\W\d]")
_CLOCK_SKEW = timedelta(hours=1)
_EARLIEST_ZONE = timezone(timedelta(hours=14))


@dataclass(frozen=True)
class MergeSettings:
    """The lead's settings that shape a run. An alias maps the old name of a loop, verifier or lane to its new one."""

    primary_lane: str
    name_aliases: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Merged:
    """`origins` says, by path, where each known value came from."""

    run: Run
    facts: Facts
    disagreements: list[Disagreement]
    origins: dict[str, ValueOrigin]

    @property
    def values(self) -> Facts:
        """The facts, and the values of each review and agent, under the paths that correct them."""
        return self.facts | row_values(self.run.all_reviews, self.run.agents)


def merge(
    address: Address,
    records: Sequence[Record],
    settings: MergeSettings | str,
    corrections: Mapping[str, Any] | None = None,
    now: datetime | None = None,
    pull: Facts | None = None,
    matched: Sequence[MatchedFindings] = (),
) -> Merged:
    """Make one run of the records, which come in the order they were written.

    `settings` may be the primary lane alone. A correction to None makes a value unknown. `matched` says which of
    the bots' findings are one defect.
    """
    if isinstance(settings, str):
        settings = MergeSettings(settings)
    aliases = NameAliases(settings.name_aliases)
    primary_lane = aliases.lane(settings.primary_lane)
    corrections = aliases.corrections(corrections or {})
    bots = bot_loop(latest_account(records, aliases), matched)
    ranked = weakest_first(with_settled_measurements(with_bots_as_fallback(records)))
    notes = Provenance(warnings=_document_warnings(ranked))
    ranked = [_own_account(record, aliases, primary_lane, notes) for record in ranked]

    facts = _choose_facts(ranked, notes)
    facts = _fill_from_pull_request(facts, pull or {}, corrections, notes)
    measured = numbered(united(ranked))
    pairing = _paired(measured, ranked, Statement(facts, [], primary_lane))
    facts = _apply_corrections(_dated_by_reviews(facts, measured, notes), corrections)
    statement = Statement(facts, [], primary_lane, corrections, bots)
    reviews = _merged_reviews(ranked, pairing, statement, corrections, notes)
    facts |= counts_beyond_ids(pairing, reviews, facts, corrections)
    counts = settle(Statement(facts, reviews, primary_lane, corrections, bots))
    reviews = with_steps(counts, ranked, corrections, notes)
    agents = merge_agents(ranked, corrections, notes)
    notes.origins |= dict.fromkeys(corrections, ValueOrigin.CORRECTION)
    _warn_if_items_merged(address, ranked, notes)
    _warn_if_future(facts, now or datetime.now(UTC), notes)

    run = Run(
        key=address.key,
        repo=address.repo,
        pr=address.pr,
        reviews=reviews,
        unpaired_reviews=[with_corrections(review, corrections) for review in pairing.unpaired],
        agents=agents,
        warnings=list(dict.fromkeys(notes.warnings + pairing.warnings + bots.warnings + counts.warnings)),
        **stated_fields(facts),
        **count_fields(facts, counts, measured_only=all(record.measured for record in records)),
        **source_fields(facts, ranked, pull or {}, notes.origins),
    )
    return Merged(run, facts, notes.disagreements, notes.origins)


def _document_warnings(records: list[Record]) -> list[str]:
    """The records' own warnings. That one has no dial block doesn't matter if another has."""
    has_dials = any(record.has_dials for record in records)
    texts = []
    for record in sorted(records, key=lambda record: not record.has_dials):
        for warning in record.warnings:
            if not (has_dials and warning.kind is WarningKind.NO_DIAL_BLOCK):
                texts.append(warning.text)
    return texts


def _own_account(record: Record, aliases: NameAliases, primary_lane: str, notes: Provenance) -> Record:
    """The record under the lead's names, less the zeros for reviews that, by its own account, never ran."""
    record = aliases.record(_without_replaced_findings(record, notes))
    reviews = record.reviews
    if record.measured:
        reviews = [review.model_copy(update={"measured_only": True}) for review in reviews]
    own = settle(Statement(record.facts, reviews, primary_lane))
    facts = dict(record.facts)
    for path in filter(paths.is_count, record.facts):
        settled = own.at(path)
        if settled is NoCount.FAILED:
            facts[path] = settled
        elif settled in (None, NoCount.NOT_RUN) and facts[path] != NoCount.NOT_RUN:
            del facts[path]
    return record.model_copy(update={"facts": facts, "reviews": own.reviews})


def _without_replaced_findings(record: Record, notes: Provenance) -> Record:
    """The record without `findings` for the loops that its `reviews` lists."""
    listed = {review.loop for review in record.reviews if review.steered}
    if not listed:
        return record
    facts = {}
    for path, value in record.facts.items():
        counted = paths.count_path(path)
        if counted and counted.loop in listed:
            notes.warnings.append(f"findings.{counted.loop} is left aside, because reviews lists that loop.")
        else:
            facts[path] = value
    return record.model_copy(update={"facts": facts})


def _choose_facts(records: list[Record], notes: Provenance) -> Facts:
    """One value for each path that the records, weakest first, give."""
    facts: Facts = {}
    contested: set[str] = set()
    for record in records:
        contested |= facts.keys() & record.facts.keys()
        facts |= record.facts
        notes.origins |= dict.fromkeys(filterfalse(paths.is_marker, record.facts), record.origin)
    for path in [path for path in notes.origins if path in contested]:
        claims = [Sourced(record.facts[path], record.origin) for record in records if path in record.facts]
        facts[path], notes.origins[path] = _winner(path, claims)
        if not paths.is_wording(path):
            notes.compare(path, facts[path], [claim.value for claim in claims])
    return facts


def _winner(path: str, claims: list[Sourced[Any]]) -> Sourced[Any]:
    if paths.is_count(path):
        return sorted(claims, key=lambda claim: weight(claim.value))[-1]
    if paths.is_cost(path):
        return best_cost(claims)
    return claims[-1]


def _fill_from_pull_request(facts: Facts, pull: Facts, corrections: Facts, notes: Provenance) -> Facts:
    """The facts, with the gaps that the pull request fills. Its rework counts only beside its own outcome."""
    filled = {path: value for path, value in pull.items() if _is_gap(path, facts, value)}
    if (facts | filled | corrections).get("acceptance") != pull.get("acceptance"):
        filled.pop("rework_commits", None)
    notes.origins |= dict.fromkeys(filled, ValueOrigin.PULL_REQUEST)
    return facts | filled


def _is_gap(path: str, facts: Facts, offered: Any) -> bool:
    """No surfaces are a gap. So are "awaiting review" and "not reverted", which only say how things stood then."""
    if path not in facts:
        return True
    if facts[path] == offered:
        return False
    return (path, facts[path]) in (("surfaces", []), ("acceptance", Acceptance.AWAITING_REVIEW), ("reverted", False))


def _apply_corrections(facts: Facts, corrections: Facts) -> Facts:
    corrected = dict(facts)
    for path, value in corrections.items():
        if value is None:
            corrected.pop(path, None)
        elif not paths.is_row_value(path):
            corrected[path] = value
    if "finished_at" in corrections:
        corrected.pop("date", None)
    return corrected


def _paired(measured: list[Review], records: list[Record], uncorrected: Statement) -> Pairing:
    """How the measured reviews meet the stated ones. No correction plays a part, so none can unpair its own review."""
    if not measured:
        return Pairing()
    listed = _listed_reviews(records, uncorrected)
    stated = merge_reviews(listed, defects_in(uncorrected.facts), {}, Provenance())
    return pair(measured, settle(replace(uncorrected, reviews=stated)))


def _dated_by_reviews(facts: Facts, measured: list[Review], notes: Provenance) -> Facts:
    """The facts, with the start of the latest measured review as the date, unless a document gives one."""
    start = latest_start(measured)
    if start is None or "finished_at" in facts or "date" in facts:
        return facts
    notes.origins["finished_at"] = ValueOrigin.MEASUREMENT
    return facts | {"finished_at": start.isoformat(timespec="seconds").replace("+00:00", "Z")}


def _merged_reviews(
    records: list[Record], pairing: Pairing, merged: Statement, corrections: Facts, notes: Provenance
) -> list[Review]:
    listed = _listed_reviews(records, merged)
    # Last, so that the stated reviews give the order of the phases.
    listed.append(Sourced(pairing.placed, ValueOrigin.MEASUREMENT))
    listed.append(Sourced(merged.bots.reviews, ValueOrigin.MEASUREMENT))
    reviews = merge_reviews(listed, defects_in(merged.facts), corrections, notes)
    return with_bot_details(with_measured_details(reviews, pairing.placed), merged.bots)


def _listed_reviews(records: list[Record], merged: Statement) -> list[Sourced[list[Review]]]:
    """Each record's reviews. One document may give the lane that another's reviews lack."""
    listed = []
    for record in records:
        reviews = record.reviews
        if not all(review.lane for review in reviews):
            reviews = with_lanes(Statement(merged.facts, reviews, merged.primary_lane, merged.corrected))
        listed.append(Sourced(reviews, record.origin))
    return listed


def _warn_if_items_merged(address: Address, records: list[Record], notes: Provenance) -> None:
    """Warn that `404 page` and `404 redirects` are both item 404, where no pull request tells them apart."""
    if address.pr:
        return
    items = [record.facts.get("item", "") for record in records]
    titled = sorted({item.lower() for item in items if _NUMBER_AND_TITLE.match(item)})
    if len(titled) > 1:
        notes.warnings.append(f"These items share a number, so they were merged into one run: {'; '.join(titled)}.")


def _warn_if_future(facts: Facts, now: datetime, notes: Provenance) -> None:
    written = facts.get("finished_at", facts.get("date"))
    if not written:
        return
    moment = datetime.fromisoformat(written)
    if moment.replace(tzinfo=moment.tzinfo or _EARLIEST_ZONE) > now + _CLOCK_SKEW:
        notes.warnings.append(f"The run is dated {written}, which was in the future when it was recorded.")
