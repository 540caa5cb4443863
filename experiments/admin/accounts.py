from typing import Any

from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import Group, User
from django.http import HttpRequest

admin.site.unregister([Group, User])


@admin.register(User)
class AccountAdmin(UserAdmin):
    """There are two roles, researcher and admin, so groups and single permissions are left out."""

    fieldsets = ((None, {"fields": ("username", "password", "email", "is_active", "is_superuser")}),)
    list_display = ("username", "email", "is_superuser", "is_active", "last_login")
    list_filter = ("is_superuser", "is_active")

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        obj.is_staff = obj.is_superuser
        super().save_model(request, obj, form, change)
