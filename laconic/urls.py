from django.contrib import admin
from django.urls import include, path

handler400 = "experiments.views.errors.bad_request"
handler500 = "experiments.views.errors.server_error"

urlpatterns = [
    path("", include("experiments.views.play")),
    path("", include("experiments.views.joining")),
    path("", include("experiments.views.runs")),
    path("admin/", admin.site.urls),
    path("", include("experiments.views.accounts")),
    path("", include("experiments.views.health")),
    path("", include("experiments.views.images")),
    path("", include("experiments.views.results")),
    path("", include("experiments.views.classes")),
    path("", include("experiments.views.collections")),
    path("", include("experiments.views.photos")),
    path("", include("experiments.views.imports")),
    path("", include("experiments.views.studies")),
    path("", include("experiments.views.study_settings")),
    path("", include("experiments.views.overview")),
    path("", include("experiments.views.participants")),
    path("", include("experiments.views.export")),
    path("", include("experiments.views.gallery")),
    path("", include("experiments.views.publishing")),
    path("", include("experiments.views.challenge")),
]
