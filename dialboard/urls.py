from django.urls import include, path
from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerSplitView

from .web import assets, errors, health

urlpatterns = [
    path("", include("dialboard.reports.urls")),
    path("", include("dialboard.reviewers.urls")),
    path("", include("dialboard.intake.urls")),
    path("", include("dialboard.studies.urls")),
    path("", include("dialboard.preferences.urls")),
    path("", include("dialboard.profiles.urls")),
    path("", include("dialboard.accounts.urls")),
    path("api/v1/schema/", SpectacularJSONAPIView.as_view(), name="schema"),
    path("api/v1/docs/", SpectacularSwaggerSplitView.as_view(url_name="schema"), name="api-docs"),
    path("assets/plotly-<str:version>.js", assets.plotly, name="plotly"),
    path("healthz", health.healthz),
]

handler400 = errors.bad_request
handler403 = errors.forbidden
handler404 = errors.not_found
handler500 = errors.failed
