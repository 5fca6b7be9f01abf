"""The table's page, and its exports."""

from django.http import Http404, HttpRequest, HttpResponse

from dialboard.profiles import advice
from dialboard.profiles.board import Board
from dialboard.profiles.export import as_markdown, exported, floor_sentence
from dialboard.rules.recent_settings import DRAFT_RUNS
from dialboard.web.access import for_readers
from dialboard.web.action_forms import page_with_forms
from dialboard.web.downloads import MARKDOWN, download

from .adoption_form import AdoptionForm
from .grid_cells import column_groups, grid_row, legend, other_dials


@for_readers
def table_page(request: HttpRequest) -> HttpResponse:
    board = Board()
    form = AdoptionForm(request, board)
    groups = column_groups(board)
    columns = []
    for group in groups:
        columns += group.dials
    rows = [grid_row(board, profile, columns, form) for profile in board.table.rows]
    context = {
        "board": board,
        "floors": floor_sentence(board.table),
        "groups": groups,
        "rows": rows,
        "legend": legend(rows),
        "others": other_dials(board, columns),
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
