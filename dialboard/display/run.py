"""One run in words: for its page, the paste preview and the pull request's summary."""

from dialboard.rules.costs import Amount, Attribution, spends
from dialboard.rules.yields import Answer, answers, only
from postmortems.parsing import Run
from postmortems.parsing.vocabulary import Count, Loop, NoCount, Stage, Verifier

from . import markdown, words
from .blocks import Section, TextCell, TextTable, absent, cell

_NO_COUNT = {NoCount.UNKNOWN: "unknown", NoCount.FAILED: "failed", NoCount.NOT_RUN: "not run"}


def sections(run: Run, attribution: Attribution) -> list[Section]:
    found = [_dials(run), _yield(run), _cost(run, attribution), _outcome(run)]
    return found + [section for section in (_reviews(run), _agents(run)) if section.filled]


def summary(run: Run, attribution: Attribution, url: str) -> str:
    opening = [f"{zone(run)}.", *(f"{words.REVIEWS[loop]}: {_loop_setting(run, loop)}." for loop in run.loops)]
    if run.judgment:
        opening.append(f"Judged {run.judgment.verdict}.")
    spent = {(spend.review, spend.lane): spend for spend in spends(run, attribution) if not spend.stage}

    def tokens(review: str, lane: str) -> TextCell:
        return _tokens(spent[review, lane].tokens) if (review, lane) in spent else absent("")

    rows = [
        [
            cell(words.review(loop, None, lane)),
            *(_count(run.lane_count(loop, s, lane)) for s in Stage),
            tokens(loop, lane),
        ]
        for loop in run.loops
        for lane in run.lanes_in(loop)
    ] + [[cell(words.REVIEWS[v]), _count(run.verifier_count(v)), absent(""), tokens(v, "")] for v in run.verifiers]
    table = markdown.table(TextTable(["Must Fixes", "First pass", "Later passes", "Tokens"], rows))
    warnings = f" ({words.count(len(run.warnings), 'warning')})" if run.warnings else ""
    head = markdown.page("Dial summary", [[" ".join(opening)]], [], level=3)
    return f"{head}\n{table}\n\n[The run on Dialboard]({url}){warnings}\n"


def zone(run: Run) -> str:
    if run.effective_zone is None:
        return "Zone unknown"
    moved = f", moved from {run.zone}" if run.zone not in (None, run.effective_zone) else ""
    return f"Zone {run.effective_zone}{moved}"


def findings(run: Run, loop: Loop) -> TextCell:
    """What a loop's lanes reported in all. A partial sum says so."""
    found = [answer for stage in Stage for answer in answers(run, loop, stage)]
    total = sum(answer.findings for answer in found)
    if found and all(answer.complete for answer in found):
        return cell(str(total))
    if total:
        return cell(f"at least {total}")
    return absent("not run" if run.passes[loop].used == 0 else "no answer")


def verifier_findings(run: Run, verifier: Verifier) -> TextCell:
    return _count(run.verifier_count(verifier))


def _known(value: object, note: str | None = None) -> TextCell:
    return absent("unknown") if value is None else cell(str(value), note=[note] if note else ())


def _origin(run: Run, *paths: str) -> str | None:
    return "from the pull request" if any(path.startswith(paths) for path in run.from_pull_request) else None


def _paths(run: Run) -> str | None:
    more = sorted(set(run.changed_surfaces) - set(run.surfaces or ()))
    return f"the pull request's paths add {', '.join(more)}" if more else _origin(run, "surfaces")


def _count(count: Count, note: str = "") -> TextCell:
    return cell(str(count), note=[note] if note else ()) if isinstance(count, int) else absent(_NO_COUNT[count])


def _at_least(amount: Amount, text: str) -> TextCell:
    return cell(text if amount.complete else f"at least {text}")


def _tokens(amount: Amount | None) -> TextCell:
    return _at_least(amount, words.tokens(amount.value)) if amount else absent("unknown")


def _loop_setting(run: Run, loop: Loop) -> str:
    used, cap = run.passes[loop].used, run.passes[loop].cap
    lanes = " and ".join(map(words.lane, run.lanes_in(loop))) or "lanes unknown"
    if used is None:
        return f"{lanes}, passes unknown" + (f" (cap {cap})" if cap else "")
    return f"{lanes}, {f'{used} of ' if cap else ''}{words.count(cap or used, 'pass', 'passes')}"


def _facts(id_: str, title: str, rows: dict[str, TextCell]) -> Section:
    return Section(id_, title, tables=[TextTable(["", ""], [[cell(name), value] for name, value in rows.items()])])


def _dials(run: Run) -> Section:
    rows = {
        "Zone": cell(zone(run), note=[run.deviations] if run.deviations else ()),
        "Change type": _known(run.change_type, _origin(run, "change_type")),
        "Surfaces": _known(None if run.surfaces is None else ", ".join(run.surfaces) or "none", _paths(run)),
        **{words.REVIEWS[loop]: cell(_loop_setting(run, loop)) for loop in run.loops},
        **{words.REVIEWS[v]: _known(setting and setting.replace("_", " ")) for v, setting in run.verifiers.items()},
    }
    if run.fallback_cause:
        rows["Fallback"] = cell(run.fallback_cause)
    return _facts("dials", "Dials", rows)


def _lane_cell(run: Run, loop: Loop, stage: Stage, lane: str) -> TextCell:
    found: list[Answer] = answers(run, loop, stage)
    mine = next((answer for answer in found if answer.lane == lane and answer.findings), None)
    notes = []
    if mine and len(found) > 1:
        alone = only(run, mine, [answer for answer in found if answer is not mine])
        notes.append(f"{words.span(alone.low, alone.high)} by this lane alone")
    if mine and not mine.complete:
        notes.append("a pass gave no answer")
    return _count(run.lane_count(loop, stage, lane), "; ".join(notes))


def _yield(run: Run) -> Section:
    lanes = [
        [cell(words.review(loop, None, lane)), *(_lane_cell(run, loop, stage, lane) for stage in Stage)]
        for loop in run.loops
        for lane in run.lanes_in(loop)
    ]
    verifiers = [[cell(words.REVIEWS[v]), verifier_findings(run, v)] for v in run.verifiers]
    tables = [
        TextTable(["Review", "First pass", "Later passes"], lanes),
        TextTable(["Verifier", "Findings"], verifiers),
    ]
    return Section("yield", "Yield", ["Must Fixes that each review reported."], tables)


def _cost(run: Run, attribution: Attribution) -> Section:
    rows = [
        [
            cell(words.review(spend.review, None, spend.lane)),
            _tokens(spend.tokens),
            _at_least(spend.seconds, words.duration(spend.seconds.value)) if spend.seconds else absent("unknown"),
            _known(", ".join(filter(None, [spend.model, spend.effort])) or None),
        ]
        for spend in spends(run, attribution)
        if spend.stage is None
    ]
    table = TextTable(["Review", "Tokens", "Time", "Model and effort"], rows)
    return Section("cost", "Review cost", tables=[table], empty="No review is known to have run.")


def _outcome(run: Run) -> Section:
    size, judgment = run.pr_size, run.judgment
    parts = [
        None if size.files_changed is None else words.count(size.files_changed, "file"),
        None if size.additions is None else f"+{size.additions:,}",
        None if size.deletions is None else f"−{size.deletions:,}",
    ]
    named = f": {words.dial(judgment.dial)}" if judgment and judgment.dial else ""
    rework = None if run.rework_commits is None else words.count(run.rework_commits, "commit")
    rows = {
        "Judgment": _known(words.sentence(judgment.verdict) + named, judgment.text) if judgment else absent("none"),
        "Acceptance": _known(
            run.acceptance and words.ACCEPTANCE[run.acceptance],
            ", ".join(filter(None, [rework, _origin(run, "acceptance", "rework")])),
        ),
        "Wall clock": _known(None if run.wall_clock_s is None else words.duration(run.wall_clock_s)),
        "Size": _known(", ".join(filter(None, parts)) or None, _origin(run, "pr_size")),
        "Tokens, whole run": _tokens(
            Amount(run.tokens.total, not run.tokens.lower_bound) if run.tokens.total else None
        ),
    }
    return _facts("outcome", "Outcome", rows)


def _reviews(run: Run) -> Section:
    passes = [
        [
            cell(f"{words.review(review.loop, None, review.lane)}, pass {review.number}", note=[tags] if tags else ()),
            cell(", ".join(review.found) or "nothing")
            if isinstance(review.found, list)
            else _count(
                review.found if review.found is not None else NoCount.FAILED if review.failed else NoCount.UNKNOWN
            ),
        ]
        for review in run.reviews
        for phase in [review.phase and f"phase {review.phase}"]
        for tags in [", ".join(filter(None, [phase, review.effort, "shadow: no part of yield" * review.shadow]))]
    ]
    defects = [
        [
            cell(name, note=[defect.title] if defect.title else ()),
            cell((defect.severity or "must fix").replace("_", " ")),
            cell("No, refuted" if defect.refuted else "No, lesser" if defect.lesser else "Yes"),
        ]
        for name, defect in run.defects.items()
    ]
    tables = [TextTable(["Pass", "Found"], passes), TextTable(["Defect", "Severity", "Counts as yield"], defects)]
    return Section("passes", "Pass by pass", tables=tables)


def _agents(run: Run) -> Section:
    rows = [
        [
            _known(agent.role and agent.role.replace("_", " "), agent.lane),
            _known(agent.model, agent.effort),
            _tokens(Amount(agent.tokens, not agent.tokens_lower_bound) if agent.tokens else None),
            _known(None if agent.wall_clock_s is None else words.duration(agent.wall_clock_s)),
        ]
        for agent in run.agents
    ]
    return Section("agents", "Agents", tables=[TextTable(["Role", "Model", "Tokens", "Time"], rows)])
