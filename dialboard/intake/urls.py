from django.urls import path

from dialboard.accounts.api import routes

from . import api, source_views, views

urlpatterns = [
    path("inbox/", views.inbox, name="inbox"),
    path("paste/", views.paste, name="paste"),
    path("documents/<int:pk>/", views.document_page, name="document"),
    path("documents/<int:pk>/download/", views.download, name="download"),
    path("documents/<int:pk>/fix/", views.paste, name="fix"),
    path("documents/<int:pk>/dismiss/", views.dismiss, name="dismiss"),
    path("documents/<int:pk>/accept/", views.accept, name="accept"),
    path("sources/", source_views.sources_page, name="sources"),
    path("sources/<int:pk>/", source_views.source_page, name="source"),
    *routes("api/v1/postmortems/", api.Postmortems, "postmortems"),
    path("api/v1/block.schema.json", api.block_schema, name="block-schema"),
]
