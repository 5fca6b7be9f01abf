from django.urls import path

from . import views

urlpatterns = [
    path("reviewers/matches/", views.matches, name="matches"),
    path("reviewers/matches/decide/", views.decide_on_matches, name="matches-decide"),
]
