from django.urls import path

from dialboard.team.api import routes

from . import api, escape_api

urlpatterns = [
    path("plans/<slug:pk>/", lambda request, pk: None, name="plan"),
    *routes("api/v1/profiles/", api.Profiles, "api-profiles"),
    *routes("api/v1/profiles/adopt/", api.Adopt, "api-adopt"),
    *routes("api/v1/profiles/changes/", api.Changes, "api-changes"),
    *routes("api/v1/evidence/", api.Evidence, "api-evidence"),
    *routes("api/v1/plans/", api.Plans, "api-plans"),
    *routes("api/v1/escapes/", escape_api.Escapes, "api-escapes"),
]
