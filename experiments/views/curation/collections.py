"""Collections: listing, making, renaming and deleting them."""

from collections import defaultdict

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Count, Min
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from experiments.domain.base.access import collections_for, may_curate
from experiments.domain.base.seen import check_unchanged
from experiments.domain.curation.collections import (
    contents,
    create_collection,
    delete_collection,
    is_in_use,
    save_collection,
)
from experiments.forms.collections import CollectionForm, NewCollectionForm
from experiments.models import Collection, Photo
from laconic.core.errors import LaconicError

SAMPLES = 5


def visible_collection(request: HttpRequest, pk: int) -> Collection:
    return get_object_or_404(collections_for(request.user).select_related("class_set", "owner"), pk=pk)


def own_collection(request: HttpRequest, pk: int) -> Collection:
    if not may_curate(request.user, collection := visible_collection(request, pk)):
        raise PermissionDenied
    return collection


def collections(request: HttpRequest) -> HttpResponse:
    visible = collections_for(request.user)
    in_use = Photo.objects.filter(collection__in=visible, is_retired=False)
    by_class = in_use.values_list("collection", "label").annotate(Count("pk"), Min("pk")).order_by("label")
    counts: dict[int, int] = defaultdict(int)
    samples = defaultdict(list)
    for collection, _, count, first in by_class:
        counts[collection] += count
        samples[collection].append(first)
    rows = [(c, counts[c.pk], samples[c.pk][:SAMPLES]) for c in visible.select_related("class_set", "owner")]
    return render(request, "collections/list.html", {"rows": rows})


def new(request: HttpRequest) -> HttpResponse:
    form = NewCollectionForm(request.user, request.POST or None, initial={"class_set": request.GET.get("classes")})
    if form.is_valid():
        try:
            collection = create_collection(form.cleaned_data["name"], form.cleaned_data["class_set"], form.owner)
            return redirect("collection_upload", collection.pk)
        except LaconicError as error:
            form.add_error(None, str(error))
    return render(request, "collections/new.html", {"form": form}, status=400 if form.is_bound else 200)


def settings(request: HttpRequest, pk: int) -> HttpResponse:
    collection = own_collection(request, pk)
    form = _save(request, pk) if request.method == "POST" else CollectionForm(collection)
    if form.is_valid():
        messages.success(request, "Saved.")
        return redirect("collection_settings", pk)
    context = {
        "collection": collection,
        "may_curate": True,
        "form": form,
        "in_use": is_in_use(collection),
        "contents": contents(collection),
    }
    return render(request, "collections/settings.html", context, status=400 if form.is_bound else 200)


@transaction.atomic
def _save(request: HttpRequest, pk: int) -> CollectionForm:
    collection = get_object_or_404(Collection.objects.select_for_update(no_key=True), pk=pk)
    form = CollectionForm(collection, request.POST)
    if form.is_valid():
        try:
            save_collection(Collection(pk=pk, owner=collection.owner, **form.cleaned_data))
        except LaconicError as error:
            form.add_error(None, str(error))
    return form


@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    collection = own_collection(request, pk)
    try:
        if request.POST.get("confirm") != "on":
            raise LaconicError("Tick the box to confirm.")
        changed = "Nothing was deleted, as its photos have changed since your page was opened."
        check_unchanged(request.POST.get("seen"), contents(collection), changed)
        delete_collection(collection)
    except LaconicError as error:
        messages.error(request, str(error))
        return redirect("collection_settings", pk)
    messages.success(request, f"“{collection}” is deleted.")
    return redirect("collections")


urlpatterns = [
    path("collections/", collections, name="collections"),
    path("collections/new/", new, name="new_collection"),
    path("collections/<int:pk>/settings/", settings, name="collection_settings"),
    path("collections/<int:pk>/delete/", delete, name="delete_collection"),
]
