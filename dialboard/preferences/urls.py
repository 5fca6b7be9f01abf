from django.urls import path

from .page import settings_page

urlpatterns = [path("settings/", settings_page, name="settings")]
