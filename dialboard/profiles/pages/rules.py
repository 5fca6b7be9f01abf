"""What stands around the cells: rows, surfaces, exceptions, the tolerance and restarts."""

from django.http import HttpRequest, HttpResponse

from dialboard.display import dial_words, words
from dialboard.profiles.board import Board
from dialboard.profiles.export import PROSE_SENTENCE, exported_surfaces
from dialboard.profiles.models import Restart
from dialboard.web.access import for_readers
from dialboard.web.action_forms import page_with_forms

from . import rule_forms

LISTED_RESTARTS = 20


@for_readers
def rules_page(request: HttpRequest) -> HttpResponse:
    board = Board()
    table = board.table
    opened = request.GET.get("surface")
    if opened not in table.surfaces:
        opened = None
    tolerance = f"{table.tolerance * 100:g}"
    exceptions = []
    for exception in table.in_force(board.now):
        exceptions.append((exception, dial_words.exception(exception, board.day_of(exception.until))))
    context = {
        "board": board,
        "version": board.version,
        "surfaces": exported_surfaces(table),
        "prose_sentence": PROSE_SENTENCE,
        "opened": opened,
        "tolerance": tolerance,
        "exceptions": exceptions,
        "new_models": [(new, words.review(new.review)) for new in board.new_models],
        "restarts": Restart.objects.reverse()[:LISTED_RESTARTS],
    }
    return page_with_forms(
        request,
        "profiles/rules.html",
        context,
        rule_forms.SurfaceForm(request, board, opened),
        rule_forms.AddRowForm(request, board),
        rule_forms.RemoveRowForm(request, board),
        rule_forms.AddDialForm(request, board),
        rule_forms.EffortForm(request, board),
        rule_forms.ToleranceForm(request, board, percent=tolerance),
        rule_forms.EndExceptionForm(request, board),
        rule_forms.RestartForm(request, board),
    )
