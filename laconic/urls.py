from django.contrib import admin
from django.urls import include, path

handler400 = "experiments.views.base.errors.bad_request"
handler500 = "experiments.views.base.errors.server_error"

# The HTTP API's addresses are in experiments/views/api/urls.py, which is loaded at their first use.
urlpatterns = [
    path("", include("experiments.views.play.game")),
    path("", include("experiments.views.play.joining")),
    path("", include("experiments.views.play.sessions")),
    path("", include("experiments.views.play.preparing")),
    path("admin/", admin.site.urls),
    path("", include("experiments.views.base.accounts")),
    path("", include("experiments.views.base.tokens")),
    path("", include("experiments.views.base.health")),
    path("", include("experiments.views.base.images")),
    path("", include("experiments.views.results.page")),
    path("", include("experiments.views.curation.classes")),
    path("", include("experiments.views.curation.collections")),
    path("", include("experiments.views.curation.photos")),
    path("", include("experiments.views.curation.imports")),
    path("", include("experiments.views.design.studies")),
    path("", include("experiments.views.design.planner")),
    path("", include("experiments.views.design.study_files")),
    path("", include("experiments.views.design.study_settings")),
    path("", include("experiments.views.monitoring.overview")),
    path("", include("experiments.views.monitoring.participants")),
    path("", include("experiments.views.monitoring.erasing")),
    path("", include("experiments.views.monitoring.payment")),
    path("", include("experiments.views.monitoring.platform_list")),
    path("", include("experiments.views.results.export")),
    path("", include("experiments.views.publishing.gallery")),
    path("", include("experiments.views.publishing.tabs")),
    path("", include("experiments.views.publishing.challenge")),
]
