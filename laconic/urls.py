from django.contrib import admin
from django.urls import include, path

urlpatterns = [
    path("admin/", admin.site.urls),
    path("", include("experiments.views.accounts")),
    path("", include("experiments.views.images")),
]
