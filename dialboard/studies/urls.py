from django.urls import path

from dialboard.accounts.api import routes

from . import api
from .pages import cases, overview, shadows, study

urlpatterns = [
    path("studies/", overview.studies_page, name="studies"),
    path("studies/<int:pk>/", study.study_page, name="study"),
    path("studies/<int:pk>.<slug:suffix>", study.study_file, name="study-file"),
    path("studies/<int:pk>/cases/", cases.cases_page, name="cases"),
    path("studies/compare/", study.compare_page, name="compare"),
    path("studies/escapes.jsonl", overview.escapes_file, name="escapes-file"),
    path("studies/registrations/<int:pk>/", overview.registration_page, name="registration"),
    path("studies/shadows/<str:lane>/", shadows.shadow_page, name="shadow"),
    *routes("api/v1/studies/", api.Studies, "api-studies"),
    *routes("api/v1/studies/<int:pk>/", api.OneStudy, "api-study"),
    *routes("api/v1/studies/registrations/", api.Registrations, "api-registrations"),
    *routes("api/v1/studies/registrations/<int:pk>/results/", api.Results, "api-results"),
]
