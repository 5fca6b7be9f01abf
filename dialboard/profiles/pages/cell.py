"""One cell: its evidence, a preview of a change, its audits and its escapes."""

from dataclasses import dataclass
from typing import Any

from django.core.exceptions import BadRequest
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import reverse

from dialboard.display import words
from dialboard.display.blocks import Link, Section, Text, TextCell, TextTable, absent, cell
from dialboard.profiles import advice, sentences
from dialboard.profiles.board import Board
from dialboard.profiles.failed_reviews import failed_reviews
from dialboard.profiles.lane_guard import require_lanes_kept
from dialboard.profiles.open_dials import known_dial
from dialboard.rules import edits
from dialboard.rules.dials import Dial, LaneDial, Value
from dialboard.rules.evidence import Evidence
from dialboard.rules.plans import AUDIT_ONE_IN
from dialboard.rules.scores import DECISIVE, State
from dialboard.rules.table import RefusedError, read_profile
from dialboard.rules.table_measures import TrialMeasure
from dialboard.rules.yields import Result
from dialboard.tallies.links import Links
from dialboard.tallies.scope import Scope
from dialboard.web.access import for_readers, is_lead
from dialboard.web.action_forms import page_with_forms

from . import watched
from .cell_forms import KeepForm, RestoreForm, RowExceptionForm, SettingForm
from .escapes import escapes_by_setting
from .replays import replay_url


@dataclass(frozen=True)
class _Preview:
    title: str
    said: list[Text]
    allowed: bool


def _preview(board: Board, profile: str, dial: Dial, to: Value) -> _Preview:
    try:
        edit = edits.set_dial(board.table, profile, dial, to, board.scores, board.used)
        require_lanes_kept(board, edit)
    except RefusedError as refusal:
        why: list[Text] = [[refusal.in_words]]
        if to in board.evidence.cell(profile, dial.name):
            why.append(failed_reviews(board, profile, dial, to))
        return _Preview("Refused", why, allowed=False)
    cautions: list[Text] = [[caution] for caution in sentences.cautions(board, profile, dial, to)]
    if edit.kind is edits.EditKind.DOWN:
        return _Preview(f"Lower to {dial.word(to)}", _if_lowered(board, profile, dial, to) + cautions, allowed=True)

    undoable = f"and can be undone for {edits.UNDO_DAYS} days"
    if dial.name in board.table.rows[profile] and not board.table.is_provisional(profile, dial.name):
        said = [f"Going up needs no evidence, {undoable}."]
        return _Preview(f"Raise to {dial.word(to)}", [said, *cautions], allowed=True)
    said = [f"That is no less than this row's runs have had, so it needs no evidence, {undoable}."]
    return _Preview(f"Set to {dial.word(to)}", [said, *cautions], allowed=True)


def _if_lowered(board: Board, profile: str, dial: Dial, to: Value) -> list[Text]:
    replayed = board.replay(profile, dial.name, to)
    link = Links(board.scope(profile))
    runs = link.any_of(words.count(replayed.judged, "past run"), replayed.judged_measures)
    return [
        ["Over ", runs, ", this ", *sentences.would_have(replayed, link), ".", *_lost_cover(board, profile, dial, to)],
        failed_reviews(board, profile, dial, to),
        [f"One plan in {AUDIT_ONE_IN} will keep the old setting, as an audit. Floors still apply."],
        [f"Dials cover for each other, so the evidence on every dial of {profile} starts again."],
    ]


def _lost_cover(board: Board, profile: str, dial: Dial, to: Value) -> Text:
    """Say how many runs the replay takes as clean because a lane that is off by now covered for this one."""
    evidence = board.evidence.cell(profile, dial.name).get(to)
    if evidence is None or not evidence.uncovered:
        return []
    link = Links(board.scope(profile))
    runs = link.any_of(words.count(sum(evidence.uncovered.values()), "run"), evidence.uncovered)
    return [" It would also have missed something in ", runs, " where only a lane that is off by now covered for it."]


def _evidence_section(board: Board, profile: str, dial: Dial) -> Section:
    targets = list(board.evidence.cell(profile, dial.name).values())
    rows = [_evidence_row(board, dial, evidence) for evidence in targets]
    return Section(
        "evidence",
        "Evidence",
        [
            "A target is supported when the effort above it is shown to catch something in under "
            f"{board.table.tolerance * 100:g}% of runs: a score of {DECISIVE}. A target leads to its replay."
        ],
        [TextTable(["Target", "State", "Hits", "Clean", "Score"], rows)],
        empty="It is at its lowest, so there is nothing to measure.",
        notes=_evidence_notes(board, profile, dial, targets) if targets else [],
    )


def _evidence_row(board: Board, dial: Dial, evidence: Evidence) -> list[TextCell]:
    link = Links(board.scope(evidence.profile))
    counts = evidence.score.counts
    return [
        cell(Link(dial.word(evidence.target), replay_url(evidence.profile, dial.name, evidence.target))),
        cell(*sentences.state(board, evidence), note=sentences.left_out(board, evidence)),
        _hits(evidence, link),
        _clean(evidence, link),
        cell(f"{evidence.score.value:.3g}") if counts.trials else absent("none"),
    ]


def _clean(evidence: Evidence, link: Links) -> TextCell:
    clean = evidence.score.counts.clean
    # The run list would add the runs that were clean until their cover went off.
    if not clean or evidence.uncovered:
        return cell(f"{clean:,}")
    return cell(link.any_of(clean, evidence.vouching))


def _hits(evidence: Evidence, link: Links) -> TextCell:
    if not evidence.score.counts.hits:
        return cell("0")
    hit = TrialMeasure(evidence.dial, evidence.target, Result.HIT)
    hits = link.any_of(evidence.score.counts.hits, [hit, *evidence.uncovered])
    carried = sentences.carried(evidence, Result.HIT)
    if not carried:
        return cell(hits)
    return cell(hits, note=[Links(Scope()).any_of(sum(carried.values()), carried), " of them ran in another row"])


def _evidence_notes(board: Board, profile: str, dial: Dial, targets: list[Evidence]) -> list[Text]:
    notes: list[Text] = []
    states = [evidence.score.state for evidence in targets]
    if len(targets) > 1 and State.SUPPORTED in states:
        notes.append(["Any setting above a supported target is allowed too."])
    if isinstance(dial, LaneDial):
        notes.append(["A hit is a finding that no lane which stays on reported in the same pass."])
    if any(_has_possible_hits(board, evidence) for evidence in targets):
        notes.append([f"Some hits are only possible ones, and count as hits. To settle them, add {dial.key_to_add}."])
    if profile in board.restarts:
        restarted = Link(f"restarted on {words.day(max(board.restarts[profile]))}", reverse("rules") + "#restarts")
        notes.append(["This row ", restarted, ". Runs up to that day are in the counts, but lift no score above 1."])
    return notes


def _has_possible_hits(board: Board, evidence: Evidence) -> bool:
    replayed = board.replay(evidence.profile, evidence.dial, evidence.target)
    return replayed.missed.low < replayed.missed.high and not replayed.rough


def _named_cell(board: Board, profile: str, name: str) -> tuple[str, Dial]:
    try:
        row = read_profile(profile)
        board.table.row(row)
        return row, known_dial(name)
    except (ValueError, RefusedError):
        raise Http404("The table has no such cell.") from None


def _previewed_setting(request: HttpRequest, dial: Dial) -> Value | None:
    if not request.GET.get("to"):
        return None
    try:
        return dial.read(request.GET["to"])
    except ValueError as error:
        raise BadRequest(f"to: expected {error}.") from None


def _notices(board: Board, profile: str, dial: Dial) -> list[advice.Notice]:
    notices = advice.unsupported(board) + advice.alarms(board)
    return [notice for notice in notices if (notice.profile, notice.dial) == (profile, dial.name)]


def _watched(request: HttpRequest, board: Board, profile: str, dial: Dial) -> dict[str, Any]:
    """Return what the page shows of the cell's proposals and audits."""
    here = (profile, dial.name)
    proposals = [proposal for proposal in board.proposals if (proposal.profile, proposal.dial) == here]
    context: dict[str, Any] = {"proposals": [watched.proposed(proposal) for proposal in proposals]}
    for watch in board.audits:
        if (watch.profile, watch.dial) == here:
            context |= watched.audits(request, watch)
    return context


@for_readers
def cell_page(request: HttpRequest, profile: str, name: str) -> HttpResponse:
    board = Board()
    profile, dial = _named_cell(board, profile, name)
    setting = board.table.rows[profile].get(dial.name)
    to = _previewed_setting(request, dial)
    selected = to or edits.stands_at(board.table, profile, dial, board.used)
    context = {
        "board": board,
        "version": board.version,
        "profile": profile,
        "label": dial.label,
        "setting": dial.word(setting),
        "is_unset": setting is None and not isinstance(dial, LaneDial),
        "is_idle": sentences.is_idle(board, profile, dial),
        "is_provisional": board.table.is_provisional(profile, dial.name),
        "ladder": [(value, dial.word(value), value == selected) for value in dial.ladder],
        "preview": _preview(board, profile, dial, to) if to else None,
        "notices": _notices(board, profile, dial),
        "evidence": _evidence_section(board, profile, dial),
        "escapes": escapes_by_setting(board.scope(profile), dial, editable=is_lead(request)),
        **_watched(request, board, profile, dial),
    }
    return page_with_forms(
        request,
        "profiles/cell.html",
        context,
        SettingForm(request, board, profile, dial, to),
        RowExceptionForm(request, board, profile, dial),
        RestoreForm(request, board, profile, dial),
        KeepForm(request, board, profile, dial),
    )
