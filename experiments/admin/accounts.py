from typing import Any

from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import Group, User
from django.http import HttpRequest

from experiments.admin.base import CarefulAdmin
from laconic.core.errors import LaconicError

admin.site.unregister([Group, User])


@admin.register(User)
class AccountAdmin(CarefulAdmin, UserAdmin):
    """There are two roles, researcher and admin, so groups and single permissions are left out."""

    fieldsets = ((None, {"fields": ("username", "password", "email", "is_active", "is_superuser")}),)
    list_display = ("username", "email", "is_superuser", "is_active", "last_login")
    list_filter = ("is_superuser", "is_active")

    # No admin can shut themselves out, so the site always keeps one.
    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return obj != request.user and super().has_delete_permission(request, obj)

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        if obj == request.user and not (obj.is_active and obj.is_superuser):
            raise LaconicError("You cannot deactivate yourself or give up being an admin. Another admin can do it.")
        obj.is_staff = obj.is_superuser
        super().save_model(request, obj, form, change)
