from django.urls import include, path

urlpatterns = [path("", include("dialboard.reviewers.matches.urls"))]
