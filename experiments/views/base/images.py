"""Photos and their reductions, for researchers and admins."""

import io

from django.core.exceptions import BadRequest
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from django.views.decorators.cache import cache_control

from experiments.domain.base import store
from experiments.domain.base.access import may_see_photo
from experiments.models import Photo
from laconic.core.errors import LaconicError
from laconic.core.reductions import is_valid, parse_setting, scaled

THUMBNAIL_SIDE = 240
cached_privately = cache_control(private=True, max_age=86400)


def _visible_photo(request: HttpRequest, pk: int) -> Photo:
    photo = get_object_or_404(Photo, pk=pk)
    if not may_see_photo(request.user, photo):
        raise Http404
    return photo


@cached_privately
def image(request: HttpRequest, pk: int) -> HttpResponse:
    """The source, or with ?setting= one of its reductions."""
    photo = _visible_photo(request, pk)
    if "setting" not in request.GET:
        return HttpResponse(store.read(store.source_name(photo.digest)), "image/png")
    try:
        if not is_valid(photo.size, setting := parse_setting(request.GET["setting"])):
            raise BadRequest("The setting lies outside the photo.")
        return HttpResponse(store.frame_png(photo.digest, setting), "image/png")
    except LaconicError as error:
        raise BadRequest(error) from error


@cached_privately
def thumbnail(request: HttpRequest, pk: int) -> HttpResponse:
    source, jpeg = store.source(_visible_photo(request, pk).digest), io.BytesIO()
    width, height = (scaled(side, THUMBNAIL_SIDE, max(source.size)) for side in source.size)
    source.resize((width, height)).save(jpeg, "JPEG", quality=85)
    return HttpResponse(jpeg.getvalue(), "image/jpeg")


urlpatterns = [
    path("photos/<int:pk>/image.png", image, name="photo_image"),
    path("photos/<int:pk>/thumbnail.jpg", thumbnail, name="photo_thumbnail"),
]
