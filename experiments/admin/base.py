import re
from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.core.exceptions import BadRequest
from django.db import connection
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html, format_html_join

from experiments.domain.base.seen import check_unchanged
from experiments.forms.merging import MergingForm
from laconic.core.errors import LaconicError

SAMPLES = 8


class CarefulAdmin(admin.ModelAdmin):
    """An old page overwrites nothing. Where a change is refused, nothing is saved, and the page says why."""

    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> Any:
        found = super().get_object(request, object_id, from_field)
        if found and request.method == "POST" and connection.in_atomic_block:
            # Locked, so that it cannot change between the form's checks and the commit.
            found.refresh_from_db(from_queryset=self.model.objects.select_for_update(no_key=True))
        return found

    def get_form(
        self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any
    ) -> type[forms.ModelForm]:
        return careful(super().get_form(request, obj, change=change, **kwargs), request)

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            return super().changeform_view(request, *args, **kwargs)
        except LaconicError as error:  # all is rolled back, so show the form again as it was typed
            request.refusal = str(error)  # type: ignore[attr-defined]
            return super().changeform_view(request, *args, **kwargs)

    def changelist_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        # Django looks these up unchecked.
        if not all(re.fullmatch(r"[0-9]{1,18}", pk) for pk in request.POST.getlist(ACTION_CHECKBOX_NAME)):
            raise BadRequest("The selection holds something that is not an id.")
        return _or_refusal(super().changelist_view, request, *args, **kwargs)

    def response_action(
        self, request: HttpRequest, queryset: QuerySet[Any], *args: Any, **kwargs: Any
    ) -> HttpResponse | None:
        if request.POST.get("select_across") == "1":
            refusal = "Nothing was done, as this list has changed since your page was opened."
            check_unchanged(request.POST.get("seen"), queryset.count(), refusal)
        return super().response_action(request, queryset, *args, **kwargs)

    def delete_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return _or_refusal(super().delete_view, request, *args, **kwargs)


def careful(form: Any, request: HttpRequest) -> type[forms.ModelForm]:
    class CarefulForm(form, MergingForm):
        def clean(self) -> Any:
            if refusal := getattr(request, "refusal", None):
                raise forms.ValidationError(refusal)
            return super().clean()

    return CarefulForm


class DomainAdmin(CarefulAdmin):
    """For admins alone."""

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self.has_view_permission(request)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_superuser

    has_change_permission = has_add_permission = has_view_permission

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_superuser and (obj is None or self.may_delete(obj))

    def may_delete(self, obj: Any) -> bool:
        raise NotImplementedError

    def get_deleted_objects(
        self, objs: Any, request: HttpRequest
    ) -> tuple[list[Any], dict[str, int], set[str], list[str]]:
        """Django would list every row that goes with it, which may be 50,000 photos."""
        described = [self.describe_deletion(obj) for obj in objs]
        refusal = "Nothing was deleted, as it has changed since your page was opened."
        check_unchanged(request.POST.get("seen"), described, refusal)
        return described, {str(self.opts.verbose_name_plural): len(objs)}, set(), []

    def describe_deletion(self, obj: Any) -> str:
        return str(obj)


def _or_refusal(view: Any, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
    try:
        return view(request, *args, **kwargs)
    except LaconicError as error:
        messages.error(request, str(error))
        return redirect(request.get_full_path())


def thumbnails(photo_ids: Iterable[int | None], size: str = "") -> str:
    image = '<img class="thumbnail {}" src="{}" alt="Photo" loading="lazy">'
    return format_html_join("", image, ((size, reverse("photo_thumbnail", args=[pk])) for pk in photo_ids if pk))


def link(text: str, name: str, *args: Any) -> str:
    return format_html('<a href="{}">{}</a>', reverse(name, args=args), text)
