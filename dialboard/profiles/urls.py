from django.urls import path

from dialboard.web.api import routes

from . import api, cuts_api, escape_api
from .ledger.api import Savings
from .pages import cancelling, cell, cuts, deviations, escapes, grid, history, ledger, plans, replays, rules, trials

urlpatterns = [
    path("profiles/", grid.table_page, name="profiles"),
    path("profiles.<slug:suffix>", grid.export, name="export-profiles"),
    path("profiles/history/", history.history_page, name="history"),
    path("profiles/rules/", rules.rules_page, name="rules"),
    path("profiles/<path:profile>/<str:name>/", cell.cell_page, name="cell"),
    path("plans/", plans.plans_page, name="plans"),
    path("plans/<slug:pk>/", plans.plan_page, name="plan"),
    path("deviations/", deviations.deviations_page, name="deviations"),
    path("escapes/", escapes.escapes_page, name="escapes"),
    path("escapes/<int:pk>/", escapes.escape_page, name="escape"),
    path("runs/<slug:pk>/escape/", escapes.record, name="record-escape"),
    path("cuts/", cuts.cuts_page, name="cuts"),
    path("replay/", replays.replay_page, name="replay"),
    path("savings/", ledger.ledger_page, name="savings"),
    path("savings/start/", trials.start, name="start-trial"),
    path("savings/cancel/", cancelling.cancel, name="cancel-bot"),
    *routes("api/v1/savings/", Savings, "api-savings"),
    *routes("api/v1/profiles/", api.Profiles, "api-profiles"),
    *routes("api/v1/profiles/adopt/", api.Adopt, "api-adopt"),
    *routes("api/v1/profiles/changes/", api.Changes, "api-changes"),
    *routes("api/v1/evidence/", api.EvidenceRoute, "api-evidence"),
    *routes("api/v1/plans/", api.Plans, "api-plans"),
    *routes("api/v1/replay/", cuts_api.ReplayRoute, "api-replay"),
    *routes("api/v1/cuts/", cuts_api.CutsRoute, "api-cuts"),
    *routes("api/v1/plans/table/", api.TableForPlans, "api-plans-table"),
    *routes("api/v1/escapes/", escape_api.Escapes, "api-escapes"),
    *routes("api/v1/escapes/<int:pk>/", escape_api.OneEscape, "api-escape"),
]
