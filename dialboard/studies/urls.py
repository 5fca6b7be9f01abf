from django.urls import path

from dialboard.web.api import routes

from . import api
from .pages import cases, comparison, judging, overview, registration, shadows, study

urlpatterns = [
    path("studies/", overview.studies_page, name="studies"),
    path("studies/<int:pk>/", study.study_page, name="study"),
    path("studies/<int:pk>.<slug:suffix>", study.study_file, name="study-file"),
    path("studies/<int:pk>/cases/", cases.cases_page, name="cases"),
    path("studies/compare/", comparison.compare_page, name="compare"),
    path("studies/escapes.jsonl", overview.escapes_file, name="escapes-file"),
    path("studies/judging/<int:pk>/", judging.judging_page, name="judging"),
    path("studies/registrations/<int:pk>/", registration.registration_page, name="registration"),
    path("studies/shadows/<str:lane>/", shadows.shadow_page, name="shadow"),
    *routes("api/v1/studies/", api.StudiesRoute, "api-studies"),
    *routes("api/v1/studies/<int:pk>/", api.StudyRoute, "api-study"),
    *routes("api/v1/studies/registrations/", api.RegistrationsRoute, "api-registrations"),
    *routes("api/v1/studies/registrations/<int:pk>/results/", api.ResultsRoute, "api-results"),
]
