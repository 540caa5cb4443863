from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Count, Min, OuterRef, QuerySet, Subquery
from django.http import HttpRequest

from experiments.admin.base import SAMPLES, DomainAdmin, link, thumbnails
from experiments.domain.curation import collections, photos
from experiments.domain.curation.classes import latest_sets
from experiments.forms.collections import PhotoForm
from experiments.models import ClassSet, Collection, Photo


@admin.register(Collection)
class CollectionAdmin(DomainAdmin):
    list_display = ("name", "example", "size", "class_set", "owner")
    list_select_related = ("class_set", "owner")
    search_fields = ("name",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Collection]:
        own = Photo.objects.filter(collection=OuterRef("pk")).values("collection")
        size, first = (Subquery(own.annotate(it=how("pk")).values("it")) for how in (Count, Min))
        return super().get_queryset(request).annotate(size=size, photo=first)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> tuple[str, ...]:
        return ("examples", "on_the_site") if obj else ()

    def get_form(
        self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any
    ) -> type[forms.ModelForm]:
        form: Any = super().get_form(request, obj, change, **kwargs)
        form.base_fields["class_set"].queryset = latest_sets() | ClassSet.objects.filter(pk=obj and obj.class_set_id)
        return form

    def example(self, collection: Any) -> str:
        return thumbnails([collection.photo])

    @admin.display(description="photos")
    def size(self, collection: Any) -> str:
        return f"{collection.size or 0:,}"

    def examples(self, collection: Collection) -> str:
        firsts = collection.photos.values_list("label").annotate(Min("pk")).order_by("label")[:SAMPLES]
        return thumbnails(pk for _, pk in firsts)

    def on_the_site(self, collection: Collection) -> str:
        return link("Add, relabel and retire its photos", "collection", collection.pk)

    def save_model(self, request: HttpRequest, obj: Collection, form: Any, change: bool) -> None:
        if change:
            collections.hand_over_classes(obj, form.initial["owner"])
        collections.save_collection(obj)

    def may_delete(self, obj: Collection) -> bool:
        return not collections.is_in_use(obj)

    def describe_deletion(self, obj: Collection) -> str:
        return f"{obj}, with its photos: {obj.photos.count():,}"

    def delete_model(self, request: HttpRequest, obj: Collection) -> None:
        collections.delete_collection(obj)


@admin.register(Photo)
class PhotoAdmin(DomainAdmin):
    form = PhotoForm
    fields = ("picture", "name", "collection", "on_the_site", *PhotoForm.Meta.fields)
    readonly_fields = ("picture", "name", "collection", "on_the_site")
    list_display = ("thumbnail", "name", "label", "collection", "is_retired")
    list_display_links = ("thumbnail", "name")
    list_filter = ("is_retired", "collection", "label")
    list_per_page = 50
    search_fields = ("name",)
    actions = ("retire", "restore")
    show_facets = admin.ShowFacets.NEVER

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False  # photos come in by import

    def thumbnail(self, photo: Photo) -> str:
        return thumbnails([photo.pk])

    def picture(self, photo: Photo) -> str:
        return thumbnails([photo.pk], "large")

    def on_the_site(self, photo: Photo) -> str:
        return link("Its four ladders", "photo", photo.pk)

    @admin.action(description="Retire the selected photos")
    def retire(self, request: HttpRequest, chosen: QuerySet[Photo]) -> None:
        self.message_user(request, f"Photos retired: {photos.retire(chosen):,}.")

    @admin.action(description="Restore the selected photos")
    def restore(self, request: HttpRequest, chosen: QuerySet[Photo]) -> None:
        self.message_user(request, f"Photos restored: {photos.restore(chosen):,}.")

    def may_delete(self, obj: Photo) -> bool:
        return not photos.in_studies(Photo.objects.filter(pk=obj.pk)).exists()

    def delete_model(self, request: HttpRequest, obj: Photo) -> None:
        photos.delete(Photo.objects.filter(pk=obj.pk))
