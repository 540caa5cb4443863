import re
from collections.abc import Iterable
from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html, format_html_join

from laconic.core.errors import LaconicError

SAMPLES = 8


class DomainAdmin(admin.ModelAdmin):
    """For admins alone. Where the domain refuses a change, nothing is saved, and the page says why."""

    class Media:
        css = {"all": ["css/admin.css"]}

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
        return [self.describe_deletion(obj) for obj in objs], {str(self.opts.verbose_name_plural): len(objs)}, set(), []

    def describe_deletion(self, obj: Any) -> str:
        return str(obj)

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return _or_refusal(super().changeform_view, request, *args, **kwargs)

    def changelist_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        # Django looks these up unchecked.
        if not all(re.fullmatch(r"[0-9]{1,18}", pk) for pk in request.POST.getlist(ACTION_CHECKBOX_NAME)):
            raise BadRequest("The selection holds something that is not an id.")
        return _or_refusal(super().changelist_view, request, *args, **kwargs)

    def delete_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return _or_refusal(super().delete_view, request, *args, **kwargs)


def _or_refusal(view: Any, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
    try:
        return view(request, *args, **kwargs)
    except LaconicError as error:
        messages.error(request, str(error))
        return redirect(request.get_full_path())


def thumbnails(photo_ids: Iterable[int | None], size: str = "") -> str:
    image = '<img class="thumbnail {}" src="{}" alt="" loading="lazy">'
    return format_html_join("", image, ((size, reverse("photo_thumbnail", args=[pk])) for pk in photo_ids if pk))


def link(text: str, name: str, *args: Any) -> str:
    return format_html('<a href="{}">{}</a>', reverse(name, args=args), text)
