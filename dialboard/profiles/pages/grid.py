"""The table itself: every cell with its state, adoption, and the exports."""

from dataclasses import dataclass

from django import forms
from django.http import Http404, HttpRequest, HttpResponse

from dialboard.display import words
from dialboard.display.blocks import Text
from dialboard.profiles import advice, changes, sentences
from dialboard.profiles.board import Board
from dialboard.profiles.export import as_markdown, exported, floor_sentence
from dialboard.rules.dials import REVIEWERS, Dial, Value, dial
from dialboard.rules.measures import ALL_RUNS
from dialboard.rules.table import DRAFT_RUNS, zone_of
from dialboard.tallies.links import Links
from dialboard.web.access import for_readers
from dialboard.web.action_forms import LeadForm, page_with_forms
from dialboard.web.downloads import MARKDOWN, download
from dialboard.web.fields import ReasonField

from .forms import setting_field

_STAKES = ("must be perfect", "high stakes", "ordinary", "trivial")


class AdoptionForm(LeadForm):
    key = "adopt"
    reason = ReasonField(required=False)

    def __init__(self, request: HttpRequest, board: Board) -> None:
        super().__init__(request)
        for profile, settings in () if board.latest else board.table.rows.items():
            for name, value in settings.items():
                field = setting_field(dial(name), dial(name).ladder, words.dial(name))
                # The draft may have gained a dial since the page was opened.
                field.initial, field.required = value, False
                self.fields[f"{profile}:{name}"] = field

    def act(self) -> str:
        chosen: dict[str, dict[str, Value]] = {}
        for key, value in self.cleaned_data.items():
            profile, _, name = key.partition(":")
            if name and value:
                chosen.setdefault(profile, {})[name] = value
        changes.adopt(chosen, self.by, self.cleaned_data["reason"])
        return "The table is adopted. Plans follow it from now on."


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
class _Row:
    profile: str
    stakes: str
    runs_url: str
    cells: list[_GridCell]
    unset: list[tuple[str, str]]


def _cell(board: Board, profile: str, each: Dial, form: AdoptionForm) -> _GridCell:
    table, here = board.table, (profile, each.name)
    found = sentences.leading(board.evidence.cell(*here))
    marks = ["unsupported" for cell in table.unsupported if (cell.profile, cell.dial) == here]
    marks += [
        f"{words.setting(e.value)} by exception" for e in table.in_force(board.now) if (e.profile, e.dial) == here
    ]
    marks += ["audit alarm" if w.alarm else "audited" for w in board.audits if (w.profile, w.dial) == here]
    key = f"{profile}:{each.name}"
    return _GridCell(
        label=words.dial(each.name),
        setting=words.setting(table.rows[profile].get(each.name)),
        url=sentences.cell_url(*here),
        state=found.score.state if found else "lowest",
        is_effort=each.needs_shadow,
        said=sentences.state(board, found) if found else ["At its lowest."],
        left_out=sentences.left_out(board, found) if found else [],
        marks=marks,
        field=form[key] if key in form.fields else None,
    )


def _row(board: Board, profile: str, form: AdoptionForm) -> _Row:
    dials = board.evidence.dials(profile)
    unset = {f"effort.{role}" for role in REVIEWERS.values()} - {each.name for each in dials}
    return _Row(
        profile=profile,
        stakes=_STAKES[zone_of(profile)],
        runs_url=Links(board.scope(profile)).url(ALL_RUNS),
        cells=[_cell(board, profile, each, form) for each in dials],
        unset=[(words.lower(words.dial(name)), sentences.cell_url(profile, name)) for name in sorted(unset)],
    )


@for_readers
def table_page(request: HttpRequest) -> HttpResponse:
    board = Board()
    form = AdoptionForm(request, board)
    context = {
        "board": board,
        "floors": floor_sentence(board),
        "rows": [_row(board, profile, form) for profile in board.table.rows],
        "notices": [*(advice.alarm(watch) for watch in board.audits if watch.alarm), *advice.proposals(board)],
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
