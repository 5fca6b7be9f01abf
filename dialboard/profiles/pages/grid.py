"""The table itself: every cell with its state, adoption, and the exports."""

from dataclasses import dataclass

from django import forms
from django.http import Http404, HttpRequest, HttpResponse

from dialboard.display import dial_words, words
from dialboard.display.blocks import Link, Text
from dialboard.profiles import advice, changes, sentences
from dialboard.profiles.board import Board
from dialboard.profiles.export import as_markdown, exported, floor_sentence
from dialboard.rules import dials
from dialboard.rules.dials import REVIEWERS, Dial, Value, in_order
from dialboard.rules.measures import ALL_RUNS
from dialboard.rules.names import in_sentence
from dialboard.rules.recent_settings import DRAFT_RUNS
from dialboard.rules.table import Table, zone_of
from dialboard.tallies.links import Links
from dialboard.web.access import for_readers
from dialboard.web.action_forms import LeadForm, page_with_forms
from dialboard.web.downloads import MARKDOWN, download
from dialboard.web.fields import ReasonField

from .forms import setting_field

_STAKES = ("must be perfect", "high stakes", "ordinary", "trivial")


class AdoptionForm(LeadForm):
    """It has a field for each cell of the draft."""

    key = "adopt"
    reason = ReasonField(required=False)

    def __init__(self, request: HttpRequest, board: Board) -> None:
        super().__init__(request)
        self.cells: dict[str, tuple[str, str]] = {}
        if board.latest:
            return
        for profile, settings in board.table.rows.items():
            for name, value in settings.items():
                field = setting_field(dials.dial(name), f"{dial_words.label(name)} in {profile}")
                field.initial = value
                # The draft may have gained a dial since the page was opened.
                field.required = False
                self.fields[f"{profile}:{name}"] = field
                self.cells[f"{profile}:{name}"] = (profile, name)

    def field_of(self, profile: str, name: str) -> forms.BoundField | None:
        key = f"{profile}:{name}"
        return self[key] if key in self.cells else None

    def act(self) -> str:
        chosen: dict[str, dict[str, Value]] = {}
        for key, (profile, name) in self.cells.items():
            if self.cleaned_data[key]:
                chosen.setdefault(profile, {})[name] = self.cleaned_data[key]
        version = changes.adopt(chosen, self.by, self.cleaned_data["reason"])
        return _confirmation(version.table)


def _confirmation(adopted: Table) -> str:
    said = ["The table is adopted. Plans follow it from now on."]
    for audit in adopted.audits:
        said.append(f"The evidence supports lowering {dial_words.cell(audit.profile, audit.dial)}, and audits begin.")
    if adopted.unsupported:
        said.append(f"It has {words.count(len(adopted.unsupported), 'setting')} below what recent runs used.")
    return " ".join(said)


@dataclass(frozen=True)
class _GridCell:
    label: str
    setting: str
    url: str
    state: str
    is_effort: bool
    said: Text
    left_out: Text
    marks: list[str]
    field: forms.BoundField | None


@dataclass(frozen=True)
class _GridRow:
    profile: str
    stakes: str
    runs_url: str
    cells: list[_GridCell]
    unset: list[Link]


def _marks(board: Board, profile: str, dial: Dial) -> list[str]:
    table = board.table
    marks = []
    if any(cell.is_at(profile, dial.name) for cell in table.unsupported):
        marks.append("unsupported")
    if table.is_provisional(profile, dial.name):
        marks.append("provisional")
    exception = table.exception_on(profile, dial.name, board.now)
    if exception:
        marks.append(f"{dial.word(exception.value)} by exception")
    for watch in board.audits:
        if (watch.profile, watch.dial) == (profile, dial.name):
            marks.append("audit alarm" if watch.alarm else "audited")
    return marks


def _cell(board: Board, profile: str, dial: Dial, form: AdoptionForm) -> _GridCell:
    evidence = sentences.leading(board.evidence.cell(profile, dial.name))
    return _GridCell(
        label=dial.label,
        setting=dial.word(board.table.rows[profile].get(dial.name)),
        url=sentences.cell_url(profile, dial.name),
        state=evidence.score.state if evidence else "lowest",
        is_effort=dial.needs_shadow,
        said=sentences.state(board, evidence) if evidence else ["At its lowest."],
        left_out=sentences.left_out(board, evidence) if evidence else [],
        marks=_marks(board, profile, dial),
        field=form.field_of(profile, dial.name),
    )


def _unset(board: Board, profile: str, shown: list[Dial]) -> list[Link]:
    """Return links to the dials that the row has no cell for: those of its latest runs, and the reviewers' efforts."""
    names = {f"effort.{role}" for role in REVIEWERS.values()}
    names.update(board.used(profile))
    names.difference_update(dial.name for dial in shown)
    return [Link(in_sentence(dial.label), sentences.cell_url(profile, dial.name)) for dial in in_order(names)]


def _row(board: Board, profile: str, form: AdoptionForm) -> _GridRow:
    shown = board.evidence.dials(profile)
    return _GridRow(
        profile=profile,
        stakes=_STAKES[zone_of(profile)],
        runs_url=Links(board.scope(profile)).url(ALL_RUNS),
        cells=[_cell(board, profile, dial, form) for dial in shown],
        unset=_unset(board, profile, shown),
    )


@for_readers
def table_page(request: HttpRequest) -> HttpResponse:
    board = Board()
    form = AdoptionForm(request, board)
    context = {
        "board": board,
        "floors": floor_sentence(board.table),
        "rows": [_row(board, profile, form) for profile in board.table.rows],
        "notices": advice.alarms(board) + advice.proposals(board),
        "version": board.version,
        "draft_runs": DRAFT_RUNS,
    }
    return page_with_forms(request, "profiles/table.html", context, form)


@for_readers
def export(request: HttpRequest, suffix: str) -> HttpResponse:
    board = Board()
    name = f"dialboard-profiles-v{board.version}.{suffix}"
    if suffix == "md":
        return download(as_markdown(board), name, MARKDOWN)
    if suffix == "json":
        return download(exported(board).model_dump_json(indent=2) + "\n", name, "application/json")
    raise Http404("The table exports as md or json.")
