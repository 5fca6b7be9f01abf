from django.urls import include, path

from .findings_page import findings_page
from .page import reviewers_page

urlpatterns = [
    path("reviewers/", reviewers_page, name="reviewers"),
    path("reviewers/findings/", findings_page, name="reviewer-findings"),
    path("", include("dialboard.reviewers.matches.urls")),
]
