"""Class sets: listing, making, editing and downloading them."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from itertools import product

from django.contrib import messages
from django.core.exceptions import BadRequest, PermissionDenied
from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.text import slugify
from django.views.decorators.http import require_POST

from classifiers.mapping import imagenet_classes
from classifiers.mapping_table import MAX_CLASSES, by_wnid, write_mapping
from experiments.domain.base.access import class_sets_for, collections_for, may_curate
from experiments.domain.curation import class_languages, class_review, class_tables, classes
from experiments.forms.classes import EditForm, NewSetForm, TableForm
from experiments.models import ClassSet, Photo, Study, languages
from experiments.views.base.downloads import attachment
from laconic.core.errors import LaconicError


def _visible(request: HttpRequest, pk: int) -> ClassSet:
    return get_object_or_404(class_sets_for(request.user), pk=pk)


def _editable(request: HttpRequest, pk: int) -> ClassSet:
    if not may_curate(request.user, class_set := _visible(request, pk)):
        raise PermissionDenied
    return class_set


def _counts(request: HttpRequest, class_set: ClassSet) -> dict[str, int]:
    return classes.photo_counts(class_set, Photo.objects.filter(collection__in=collections_for(request.user)))


def class_sets(request: HttpRequest) -> HttpResponse:
    opened = Study.objects.filter(class_set=OuterRef("pk"), opened_at__isnull=False)
    sets = (classes.latest_sets() & class_sets_for(request.user)).select_related("owner").prefetch_related("classes")
    return render(request, "classes/list.html", {"sets": sets.annotate(frozen=Exists(opened))})


def new(request: HttpRequest) -> HttpResponse:
    initial = {"copy": request.GET.get("copy")}
    form = NewSetForm(request.user, request.POST or None, request.FILES or None, initial=initial)
    if form.is_valid():
        try:
            return redirect("class_set", classes.create_set(form.cleaned_data["name"], form.owner, form.entries()).pk)
        except LaconicError as error:
            form.add_error(None, str(error))
    return render(request, "classes/new.html", {"form": form}, status=400 if form.is_bound else 200)


def detail(request: HttpRequest, pk: int) -> HttpResponse:
    """A table that is posted here is shown as the edit that it would make."""
    class_set = _editable(request, pk) if request.method == "POST" else _visible(request, pk)
    entries = classes.entries_of(class_set)
    form = TableForm(request.POST, request.FILES) if request.method == "POST" else TableForm()
    if form.is_valid():
        imported = class_tables.edit_from(form.cleaned_data["table"], entries)
        return _review(request, class_set, imported, classes.fingerprint(class_set))
    counts = _counts(request, class_set)
    versions = list(class_sets_for(request.user).filter(name=class_set.name))
    context = {
        "class_set": class_set,
        "rows": [(e, [by_wnid()[wnid] for wnid in e.members], counts.get(e.name, 0)) for e in entries],
        "languages": [languages.name_of(each) for each in class_languages.languages_of(entries)],
        "translations": [
            (e.name, [e.translations.get(each) for each in class_languages.languages_of(entries)]) for e in entries
        ],
        "is_latest": (is_latest := class_set.is_latest),
        "faults": class_review.faults(entries, counts) if is_latest else [],
        "versions": versions,
        "collections": collections_for(request.user).filter(class_set=class_set),
        "may_curate": may_curate(request.user, class_set),
        "form": form,
    }
    return render(request, "classes/detail.html", context, status=400 if form.is_bound else 200)


def edit(request: HttpRequest, pk: int) -> HttpResponse:
    class_set = _editable(request, pk)
    if request.method != "POST":
        if not class_set.is_latest:
            return redirect("class_set", pk)
        return _editor(request, class_set, classes.entries_of(class_set), classes.fingerprint(class_set))
    if not (form := EditForm(request.POST)).is_valid():
        raise BadRequest("This is not an edit of classes.")
    entries, seen = form.cleaned_data["entries"], form.cleaned_data["seen"]
    if "back" in request.POST:
        return _editor(request, class_set, entries, seen)
    if "save" not in request.POST:
        return _review(request, class_set, entries, seen)
    try:
        edited = classes.save_edit(class_set, entries, seen)
    except LaconicError as error:
        return _editor(request, class_set, entries, seen, str(error))
    messages.success(request, "Saved." if edited == class_set else f"Saved as version {edited.version}.")
    return redirect("class_set", edited.pk)


def _editor(
    request: HttpRequest, class_set: ClassSet, entries: Sequence[classes.Entry], seen: str, error: str = ""
) -> HttpResponse:
    data = {
        "entries": [asdict(entry) for entry in entries],
        "counts": list(_counts(request, class_set).items()),
        "imagenet": [(entry.wnid, entry.name) for entry in imagenet_classes()],
        "languages": [(each, languages.name_of(each)) for each in class_languages.translatable(entries)],
        "shipped": list(languages.default_classes().items()),
        "most": MAX_CLASSES,
        "unsaved": request.method == "POST",
    }
    context = {"class_set": class_set, "data": data, "seen": seen, "error": error}
    return render(request, "classes/edit.html", context, status=400 if error else 200)


def _review(request: HttpRequest, class_set: ClassSet, entries: Sequence[classes.Entry], seen: str) -> HttpResponse:
    try:
        tidy = classes.checked_edit(class_set, entries, seen)
    except LaconicError as error:
        return _editor(request, class_set, entries, seen, str(error))
    context = {
        "class_set": class_set,
        "preview": class_review.preview(class_set, tidy),
        "faults": class_review.faults(tidy, _counts(request, class_set)),
        "form": EditForm(initial={"entries": json.dumps([asdict(entry) for entry in tidy]), "seen": seen}),
    }
    return render(request, "classes/review.html", context)


def download(request: HttpRequest, pk: int) -> HttpResponse:
    class_set = _visible(request, pk)
    name = f"{slugify(class_set.name) or 'classes'}-v{class_set.version}.tsv"
    entries = classes.entries_of(class_set)
    texts = {"hint": {entry.name: entry.hint for entry in entries}}
    for language, part in product(class_languages.languages_of(entries), ("name", "hint")):
        texts[f"{part}_{language}"] = {e.name: e.translations.get(language, {}).get(part, "") for e in entries}
    return attachment(write_mapping(class_set.mapping(), texts), name)


@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    try:
        classes.delete_set(_editable(request, pk))
    except LaconicError as error:
        messages.error(request, str(error))
        return redirect("class_set", pk)
    messages.success(request, "The classes are deleted.")
    return redirect("class_sets")


urlpatterns = [
    path("classes/", class_sets, name="class_sets"),
    path("classes/new/", new, name="new_class_set"),
    path("classes/<int:pk>/", detail, name="class_set"),
    path("classes/<int:pk>/edit/", edit, name="edit_class_set"),
    path("classes/<int:pk>/classes.tsv", download, name="download_class_set"),
    path("classes/<int:pk>/delete/", delete, name="delete_class_set"),
]
