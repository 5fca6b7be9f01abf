"""The sections of a run that list its reviews, its defects and its agents one by one."""

from dialboard.rules.names import spelled
from postmortems.parsing import Run
from postmortems.parsing.record import Agent, Review
from postmortems.parsing.review_findings import Defect
from postmortems.parsing.vocabulary import NoCount

from . import run_cells, words
from .blocks import Link, Section, TextCell, TextTable, cell, in_a_row, listed
from .run_cells import known


def passes(run: Run, dollar_sign: str) -> Section:
    """Return the section on the reviews and defects that documents state. Transcripts and bots have their own."""
    reviews = []
    of_bots: set[str | None] = set()
    for review in run.reviews:
        of_bots.update(finding.defect for finding in review.findings)
        if not (review.from_transcript or review.from_bot):
            reviews.append(_review_cells(review, dollar_sign))
    defects = [_defect_cells(name, defect) for name, defect in run.defects.items() if name not in of_bots]
    tables = [
        TextTable(["Pass", "Found", "Tokens"], reviews),
        TextTable(["Defect", "Severity", "Counts as yield"], defects),
    ]
    return Section("passes", "Pass by pass", tables=tables)


def measured(run: Run, dollar_sign: str) -> Section:
    """Return the section on the reviews that transcripts show, with the findings that they name."""
    paired = [review for review in run.reviews if review.id and not review.from_bot]
    reviews = [_measured_cells(review, "", dollar_sign) for review in paired]
    reviews += [
        _measured_cells(review, "not paired with the run's own account", dollar_sign) for review in run.unpaired_reviews
    ]
    findings = []
    for review in [*paired, *run.unpaired_reviews]:
        for named in review.findings:
            findings.append([known(named.title, named.place), cell(_name(review))])
    tables = [TextTable(["Review", "Started", "Found", "Tokens"], reviews), TextTable(["Finding", "Review"], findings)]
    return Section("measured", "Measured reviews", tables=tables)


def _measured_cells(review: Review, remark: str, dollar_sign: str) -> list[TextCell]:
    setup = [review.model or " and ".join(review.models), review.effort, remark]
    return [
        known(_name(review), ", ".join(filter(None, setup))),
        run_cells.started(review),
        _found(review),
        run_cells.usage(review, dollar_sign),
    ]


def _name(review: Review) -> str:
    reviewer = words.review(review.loop, None, review.lane) if review.lane else words.loop(review.loop)
    return f"{reviewer}, pass {review.number}"


def agents(run: Run, dollar_sign: str) -> Section:
    rows = [_agent_cells(agent, dollar_sign) for agent in run.agents]
    return Section("agents", "Agents", tables=[TextTable(["Role", "Model", "Tokens", "Time"], rows)])


def _review_cells(review: Review, dollar_sign: str) -> list[TextCell]:
    return [
        known(_name(review), _tags(review)),
        _found(review),
        run_cells.usage(review, dollar_sign),
    ]


def _tags(review: Review) -> str:
    tags = []
    if review.phase:
        tags.append(f"phase {review.phase}")
    if review.effort:
        tags.append(review.effort)
    if review.parts:
        tags.append(f"{len(review.parts)} reviewers or attempts together")
    if review.shadow:
        tags.append("shadow: no part of yield")
    return ", ".join(tags)


def _found(review: Review) -> TextCell:
    if review.not_run:
        return run_cells.count(NoCount.NOT_RUN)
    if isinstance(review.found, list):
        return cell(", ".join(review.found) or "nothing")
    if review.found is not None:
        return run_cells.count(review.found, review.found_lower_bound)
    return run_cells.count(NoCount.FAILED if review.failed else NoCount.UNKNOWN)


def _defect_cells(name: str, defect: Defect) -> list[TextCell]:
    if defect.refuted:
        counts = "No, refuted"
    elif defect.lesser:
        counts = "No, lesser"
    else:
        counts = "Yes"
    links = listed(([Link(f"comment {number}", url)] for number, url in enumerate(defect.links, 1)), last=", ")
    note = in_a_row([[defect.title] if defect.title else [], links])
    match = f"match {defect.match}" if defect.match else None
    return [cell(name, note=note), cell(spelled(defect.severity or "must_fix")), known(counts, match)]


def _agent_cells(agent: Agent, dollar_sign: str) -> list[TextCell]:
    return [
        known(agent.role and spelled(agent.role), agent.lane),
        known(agent.model or " and ".join(agent.models) or None, agent.effort),
        run_cells.usage(agent, dollar_sign),
        run_cells.duration(agent.wall_clock_s),
    ]
