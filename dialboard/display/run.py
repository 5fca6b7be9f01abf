"""One run as sections, for its page and the paste preview."""

from dialboard.rules.attribution import Attribution
from dialboard.rules.dials import judged_dial
from dialboard.rules.names import spelled
from dialboard.rules.pricing import DayPrices
from dialboard.rules.reviewed_run import ReviewedRun
from dialboard.rules.yields import Answer, only
from postmortems.parsing import Run, paths
from postmortems.parsing.vocabulary import BOTS, NoCount, Stage, ValueOrigin

from . import dial_words, run_bots, run_cells, run_listings, words
from .blocks import Section, TextCell, TextTable, absent, cell
from .run_cells import known
from .run_cost import cost_section
from .value_labels import label_of

_MISSING_PART = {NoCount.FAILED: "a review failed", NoCount.UNKNOWN: "part of the count was not recorded"}


def sections(run: Run, attribution: Attribution, prices: DayPrices, matches_url: str = "") -> list[Section]:
    reviewed = ReviewedRun(run, attribution)
    dollar_sign = prices.book.dollar_sign
    bots = [run_bots.reviews(run), run_bots.findings(run, matches_url)]
    if run.bots_only:
        return _filled([*bots, cost_section(reviewed, prices)]) + _known_of_the_work(run, dollar_sign)
    always = [_dials(run), _yield(reviewed), cost_section(reviewed, prices), _outcome(run, dollar_sign)]
    listings = [
        run_listings.passes(run, dollar_sign),
        run_listings.measured(run, dollar_sign),
        run_listings.agents(run, dollar_sign),
    ]
    return always + _filled(listings + bots)


def _filled(all_sections: list[Section]) -> list[Section]:
    return [section for section in all_sections if section.filled]


def _known_of_the_work(run: Run, dollar_sign: str) -> list[Section]:
    """Return the sections that a run of bots alone has only once its pull request or a correction has filled them."""
    known_sections = []
    if run.effective_zone is not None or run.change_type or run.surfaces:
        known_sections.append(_dials(run))
    if run.acceptance or run.judgment or _size(run):
        known_sections.append(_outcome(run, dollar_sign))
    return known_sections


def origins(run: Run) -> Section:
    """Return the section that says where each of the run's values came from."""
    rows = []
    for path, origin in run.other_origins.items():
        is_from_a_bot = path.startswith(f"reviews.{BOTS}.") and origin is ValueOrigin.MEASUREMENT
        if not (paths.is_marker(path) or is_from_a_bot):
            rows.append([cell(str(label_of(path))), cell(words.sentence(_source(origin)))])
    if not run.bots_only and any(review.from_bot for review in run.reviews):
        rows.append([cell("What the bots said"), cell("Their comments")])
    if run.main_origin:
        rest = "Every other value" if rows else "Every value"
        rows.append([cell(rest), cell(words.sentence(_source(run.main_origin)))])
    return Section("origins", "Where each value came from", tables=[TextTable(["", ""], rows)], empty="It has none.")


def _source(origin: ValueOrigin) -> str:
    article = "a" if origin in (ValueOrigin.CORRECTION, ValueOrigin.MEASUREMENT) else "the"
    return f"{article} {origin.label}"


def _origin(run: Run, *starts: str) -> str | None:
    """Return a note on where the values under these paths came from, if not from where most of the run's did."""
    others = {origin for path, origin in run.other_origins.items() if path.startswith(starts)}
    if run.main_origin is ValueOrigin.PULL_REQUEST and any(path.startswith(starts) for path in run.from_pull_request):
        others.add(ValueOrigin.PULL_REQUEST)
    return "from " + " and ".join(sorted(map(_source, others))) if others else None


def _joined(*parts: str | None) -> str | None:
    return ", ".join(filter(None, parts)) or None


def _facts(id_: str, title: str, facts: list[tuple[str, TextCell]]) -> Section:
    rows = [[cell(name), value] for name, value in facts]
    return Section(id_, title, tables=[TextTable(["", ""], rows)])


def _dials(run: Run) -> Section:
    facts = [
        ("Zone", known(run_cells.zone(run), run.deviations)),
        ("Change type", known(run.change_type, _origin(run, "change_type"))),
        ("Surfaces", _surfaces(run)),
    ]
    for loop in run.loops:
        facts.append((words.loop(loop), cell(run_cells.loop_setting(run, loop))))
    for verifier, setting in run.verifiers.items():
        facts.append((words.verifier(verifier), known(setting and spelled(setting))))
    if run.fallback_cause:
        facts.append(("Fallback", cell(run.fallback_cause)))
    return _facts("dials", "Dials", facts)


def _surfaces(run: Run) -> TextCell:
    stated = run.surfaces or []
    notes = []
    if from_paths := sorted(set(run.changed_surfaces).difference(stated)):
        notes.append(f"the pull request's paths add {', '.join(from_paths)}")
    if run.other_surfaces:
        notes.append(f"other documents add {', '.join(run.other_surfaces)}")
    note = "; ".join(notes) or _origin(run, "surfaces")
    if run.surfaces is None:
        return absent("unknown", [note] if notes and note else ())
    return known(", ".join(stated) or "none", note)


def _yield(reviewed: ReviewedRun) -> Section:
    run = reviewed.run
    lanes = []
    for loop in run.loops:
        for lane in run.lanes_in(loop):
            if run.is_swept(loop, lane):
                continue
            first = _lane_cell(run, lane, reviewed.answers[loop, Stage.PASS1])
            later = _lane_cell(run, lane, reviewed.answers[loop, Stage.LATER])
            if run.is_transcribed(loop, lane) and not run.passes_due(loop, Stage.LATER, lane):
                later = absent("none seen")
            lanes.append([cell(words.review(loop, None, lane)), first, later])
    verifiers = [[cell(words.verifier(name)), run_cells.verifier_findings(run, name)] for name in run.verifiers]
    tables = [
        TextTable(["Review", "First pass", "Later passes"], lanes),
        TextTable(["Verifier", "Findings"], verifiers),
    ]
    return Section("yield", "Yield", ["Must Fixes that each review reported."], tables)


def _lane_cell(run: Run, lane: str, stage_answers: list[Answer]) -> TextCell:
    notes = []
    for answer in stage_answers:
        if answer.lane != lane or not answer.findings:
            continue
        if len(stage_answers) > 1:
            alone = only(run, answer, stage_answers)
            notes.append(f"{words.span(alone.low, alone.high)} by this lane alone")
        notes += [_MISSING_PART[why] for why in answer.missing]
    return run_cells.lane_findings(lane, stage_answers, "; ".join(notes))


def _outcome(run: Run, dollar_sign: str) -> Section:
    facts = [("Judgment", _judgment(run)), ("Acceptance", _acceptance(run))]
    if run.reverted:
        facts.append(("Reverted", known("Yes, after it merged", _origin(run, "reverted"))))
    facts += [
        ("Wall clock", run_cells.duration(run.wall_clock_s, _origin(run, "wall_clock"))),
        *_active_and_idle(run),
        ("Size", known(_size(run), _origin(run, "pr_size"))),
        ("Tokens, whole run", run_cells.stated_tokens(run.tokens.total, run.tokens.lower_bound)),
    ]
    if run.cost_usd is not None:
        stated = run_cells.dollars(run.cost_usd, run.cost_lower_bound, dollar_sign)
        facts.append(("Stated cost, whole run", cell(stated)))
    return _facts("outcome", "Outcome", facts)


def _active_and_idle(run: Run) -> list[tuple[str, TextCell]]:
    if run.active_s is None and run.idle_s is None:
        return []
    return [("Active time", run_cells.duration(run.active_s)), ("Idle time", run_cells.duration(run.idle_s))]


def _judgment(run: Run) -> TextCell:
    if run.judgment is None:
        return absent("none")
    verdict = words.sentence(run.judgment.verdict)
    if dial := judged_dial(run):
        verdict += f": {dial_words.label(dial)}"
    return known(verdict, run.judgment.text)


def _acceptance(run: Run) -> TextCell:
    if run.acceptance is None:
        return absent("unknown")
    rework = None if run.rework_commits is None else words.count(run.rework_commits, "commit")
    return known(words.acceptance(run.acceptance), _joined(rework, _origin(run, "acceptance", "rework_commits")))


def _size(run: Run) -> str | None:
    size = run.pr_size
    parts = []
    if size.files_changed is not None:
        parts.append(words.count(size.files_changed, "file"))
    if size.additions is not None:
        parts.append(f"+{size.additions:,}")
    if size.deletions is not None:
        parts.append(f"−{size.deletions:,}")
    return _joined(*parts)
