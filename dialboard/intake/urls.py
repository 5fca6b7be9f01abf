from django.urls import path

from dialboard.web.api import routes

from . import api, collecting, inbox_views, paste_views, source_views

urlpatterns = [
    path("inbox/", inbox_views.inbox, name="inbox"),
    path("paste/", paste_views.paste, name="paste"),
    path("documents/<int:pk>/", inbox_views.document_page, name="document"),
    path("documents/<int:pk>/download/", inbox_views.download, name="download"),
    path("documents/<int:pk>/fix/", paste_views.paste, name="fix"),
    path("documents/<int:pk>/dismiss/", inbox_views.dismiss, name="dismiss"),
    path("documents/<int:pk>/accept/", inbox_views.accept, name="accept"),
    path("sources/", source_views.sources_page, name="sources"),
    path("sources/<int:pk>/", source_views.source_page, name="source"),
    path("sources/transcripts/", collecting.transcripts_page, name="transcripts"),
    *routes("api/v1/collect/", collecting.CollectSetupRoute, "api-collect"),
    *routes("api/v1/postmortems/", api.Postmortems, "postmortems"),
    path("api/v1/block.schema.json", api.block_schema, name="block-schema"),
]
