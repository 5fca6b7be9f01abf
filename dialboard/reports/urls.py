from django.http import Http404
from django.urls import path, register_converter

from dialboard.rules.weeks import Week
from dialboard.web.api import routes

from . import api, run_list, run_page, views
from .bill_page import bill_page
from .digests.page import digest_page


class WeekConverter:
    regex = r"\d{4}-?[Ww]\d\d?"
    to_url = staticmethod(str)

    def to_python(self, text: str) -> Week:
        try:
            return Week.parse(text)
        except ValueError as error:
            raise Http404(str(error)) from None


register_converter(WeekConverter, "week")

urlpatterns = [
    path("", views.report_page, name="home"),
    path("reports/", views.report_page),
    path("reports/details/", views.details_page, name="details"),
    path("reports/<week:week>/", views.report_page, name="report"),
    path("reports/<week:week>/details/", views.details_page, name="details"),
    path("reports/<week:week>.<slug:suffix>", views.export, name="export"),
    path("reports/<week:week>/revision-<int:revision>.<slug:suffix>", views.snapshot, name="snapshot"),
    path("bill/", bill_page, name="bill"),
    path("digest/", digest_page, name="digest"),
    path("runs/", run_list.run_list, name="runs"),
    path("runs/corrections/", run_list.decision_list, name="decisions"),
    path("runs/<slug:pk>/", run_page.run_page, name="run"),
    path("runs/<slug:pk>/correct/", run_page.correct_run, name="correct-run"),
    path("runs/<slug:pk>/decide/", run_page.decide_run, name="decide-run"),
    *routes("api/v1/runs/", api.Runs, "api-runs"),
    *routes("api/v1/runs/<slug:pk>/summary/", api.RunSummary, "run-summary"),
    *routes("api/v1/reports/<str:week>/", api.Reports, "api-report"),
]
