"""Reviewing photos: a collection's grid, and each photo with its ladders."""

import re
from collections.abc import Sequence
from typing import Any

from django.contrib import messages
from django.core.exceptions import BadRequest, PermissionDenied
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.urls import path
from django.views.decorators.http import require_POST

from experiments.domain.base import jobs, store
from experiments.domain.base.access import collections_for, may_curate
from experiments.domain.base.seen import Stale, check_unchanged
from experiments.domain.curation import photos, screening
from experiments.forms.collections import GridForm
from experiments.forms.photo_facts import PhotoFactsForm
from experiments.models import Collection, Photo
from experiments.views.curation.collections import own_collection, visible_collection
from laconic.core.errors import LaconicError
from laconic.core.reductions import BUILT_IN, REDUCTIONS

PHOTOS_A_PAGE = 60
CHANGED_MEANWHILE = (
    "Nothing was done, as these photos have changed since your page was opened. Look again, then repeat it."
)


def grid(request: HttpRequest, pk: int) -> HttpResponse:
    if not (form := GridForm(request.GET)).is_valid():
        raise BadRequest("There is no such filter.")
    if request.method == "POST":
        return _act(request, own_collection(request, pk), form)
    return _grid(request, visible_collection(request, pk), form)


def _grid(request: HttpRequest, collection: Collection, form: GridForm, ticked: Sequence[int] = ()) -> HttpResponse:
    mapping = collection.class_set.mapping()
    counts = dict(form.of_every_class(collection).values_list("label").annotate(Count("pk")).order_by())
    matching = _ids(form.photos(collection))
    page: Any = Paginator(matching, PHOTOS_A_PAGE).get_page(request.GET.get("page"))
    page.object_list = (
        Photo.objects.filter(pk__in=page.object_list).order_by("label", "pk").prefetch_related("verdicts")
    )
    job = screening.screening_jobs(collection).order_by("pk").last()
    context = {
        "collection": collection,
        "may_curate": may_curate(request.user, collection),
        "matching": matching,
        "ticked": ticked,
        "form": form,
        "attribute_filters": form.attribute_filters(collection),
        "names": mapping.names,
        "counts": (dict.fromkeys(mapping.names, 0) | counts).items(),  # retired photos may be of a former class
        "total": sum(counts.values()),
        "is_empty": not collection.photos.exists(),
        "page": page,
        "unscreened": screening.unscreened(collection).count() if all(mapping.members) else None,
        "screening": job,
        "is_screening": job and job.status in jobs.UNFINISHED,
    }
    return render(request, "collections/grid.html", context, status=409 if request.method == "POST" else 200)


def _ids(chosen: QuerySet[Photo]) -> list[int]:
    return list(chosen.order_by("label", "pk").values_list("pk", flat=True))


def _act(request: HttpRequest, collection: Collection, form: GridForm) -> HttpResponse:
    ticked = [int(text) for text in request.POST.getlist("photo") if re.fullmatch(r"[0-9]{1,18}", text)]
    seen, matching = request.POST.get("seen"), form.photos(collection)
    try:
        with transaction.atomic():
            chosen = matching if "all" in request.POST else collection.photos.filter(pk__in=ticked)
            ids = _ids(chosen.select_for_update(no_key=True))
            # Ticked photos need only still match the filter, so that an import under way does not refuse every edit.
            if "all" in request.POST or matching.filter(pk__in=ticked).count() < len(ticked):
                check_unchanged(seen, _ids(matching), CHANGED_MEANWHILE)
            count, done = _apply(request.POST.get("action"), collection, chosen, request.POST.get("to", ""))
            if count > len(ids):  # a lock cannot keep other photos from joining the filter
                raise Stale(CHANGED_MEANWHILE)
        messages.success(request, f"{count:,} photo{pluralize(count)} {done}.")
    except Stale as error:
        messages.error(request, str(error))
        return _grid(request, collection, form, ticked)
    except LaconicError as error:
        messages.error(request, str(error))
    return redirect(request.get_full_path())


def _apply(action: str | None, collection: Collection, chosen: QuerySet[Photo], label: str) -> tuple[int, str]:
    if not chosen.exists():
        raise LaconicError("Select some photos first.")
    match action:
        case "relabel":
            return photos.relabel(collection, chosen, label), f"relabelled as “{label}”"
        case "retire":
            return photos.retire(chosen), "retired"
        case "restore":
            return photos.restore(chosen), "restored"
        case "delete":
            return photos.delete(chosen), "deleted"
    raise BadRequest("There is no such action.")


@require_POST
def screen(request: HttpRequest, pk: int) -> HttpResponse:
    try:
        screening.start_screening(own_collection(request, pk))
    except LaconicError as error:
        messages.error(request, f"The networks cannot check these labels: {error}.")
    return redirect("collection", pk)


def detail(request: HttpRequest, pk: int) -> HttpResponse:
    visible = Photo.objects.filter(collection__in=collections_for(request.user))
    photo = get_object_or_404(visible.select_related("collection__class_set"), pk=pk)
    form = None
    if may_curate(request.user, photo.collection):
        form = _save(request, pk) if request.method == "POST" else PhotoFactsForm(instance=photo)
        if form.is_valid():
            messages.success(request, "Saved.")
            return redirect("photo", pk)
    elif request.method == "POST":
        raise PermissionDenied
    source = store.source(photo.digest)
    ladders = {name: list(map(str, BUILT_IN[name].ladder(source, focus=photo.focus))) for name in REDUCTIONS}
    context = {
        "photo": photo,
        "form": form,
        "ladders": ladders,
        "ring": max(photo.size) / 30,
        "attributes": sorted(photo.attributes.items()),
    }
    return render(request, "collections/photo.html", context, status=400 if form and form.is_bound else 200)


@transaction.atomic
def _save(request: HttpRequest, pk: int) -> PhotoFactsForm:
    form = PhotoFactsForm(request.POST, instance=get_object_or_404(Photo.objects.select_for_update(no_key=True), pk=pk))
    if form.is_valid():
        form.save()
    return form


urlpatterns = [
    path("collections/<int:pk>/", grid, name="collection"),
    path("collections/<int:pk>/screen/", screen, name="screen_collection"),
    path("photos/<int:pk>/", detail, name="photo"),
]
