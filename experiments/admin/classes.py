from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import Count, Exists, OuterRef, QuerySet, Subquery
from django.http import HttpRequest
from django.utils.html import format_html

from classifiers.mapping_table import read_members
from experiments.admin.base import DomainAdmin, link, thumbnails
from experiments.domain.curation import class_review, classes
from experiments.models import ClassSet, ImageClass, Photo, Study
from laconic.core.errors import LaconicError


class MembersField(forms.CharField):
    widget = forms.Textarea({"rows": 2, "cols": 32})

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        try:
            return read_members(value or "")
        except LaconicError as error:
            raise forms.ValidationError(str(error)) from error


class ClassForm(forms.ModelForm):
    members = MembersField(required=False, help_text="Wnids or exact ImageNet names, parted by commas.")
    position = forms.IntegerField(required=False, min_value=0, max_value=10_000, help_text="Blank puts it last.")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for field in self:  # Django's table of forms gives them no labels
            field.field.widget.attrs["aria-label"] = field.label

    def entry(self) -> classes.Entry:
        data, was = self.cleaned_data, (self.initial["name"],) if self.initial.get("name") else ()
        return classes.Entry(data["name"], data["hint"], data["members"], was, self.instance.translations)


class ClassesFormSet(forms.BaseInlineFormSet):
    deletion_widget: Any = forms.CheckboxInput({"aria-label": "Delete"})

    def clean(self) -> None:
        if any(self.errors):
            return
        rows: list[Any] = [form for form in self.forms if form.cleaned_data and not form.cleaned_data["DELETE"]]
        rows.sort(key=lambda row: (row.cleaned_data["position"] is None, row.cleaned_data["position"] or 0))
        self.entries = [row.entry() for row in rows]
        present = classes.entries_of(self.instance) if self.instance.pk else []
        try:
            self.entries = classes.checked(self.entries, present)
        except LaconicError as error:
            raise forms.ValidationError(str(error)) from error


class ClassInline(admin.TabularInline):
    model, form, formset = ImageClass, ClassForm, ClassesFormSet
    fields = ("example", "name", "hint", "position", "members")
    readonly_fields = ("example",)
    extra = 0

    def get_queryset(self, request: HttpRequest) -> QuerySet[ImageClass]:
        photos = Photo.objects.filter(collection__class_set=OuterRef("class_set"), label=OuterRef("name"))
        return super().get_queryset(request).annotate(photo=Subquery(photos.filter(is_retired=False).values("pk")[:1]))

    def example(self, image_class: Any) -> str:
        return thumbnails([getattr(image_class, "photo", None)])


class ClassSetForm(forms.ModelForm):
    seen = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            self.initial["seen"] = classes.fingerprint(self.instance)

    def clean(self) -> None:
        # Checked here, since a stale page names rows that are gone, and Django would hide the errors about them.
        if self.instance.pk:
            try:
                classes.check_current(self.instance, self.data.get("seen", ""))
            except LaconicError as error:
                raise forms.ValidationError(str(error)) from error


@admin.register(ClassSet)
class ClassSetAdmin(DomainAdmin):
    form, inlines = ClassSetForm, [ClassInline]
    list_display = ("name", "version", "size", "frozen", "owner")
    list_select_related = ("owner",)
    search_fields = ("name",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[ClassSet]:
        opened = Study.objects.filter(class_set=OuterRef("pk"), opened_at__isnull=False)
        return super().get_queryset(request).annotate(size=Count("classes"), frozen=Exists(opened))

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> tuple[str, ...]:
        return ("name", "version", "owner", "editing") if obj else ()

    def get_fields(self, request: HttpRequest, obj: Any = None) -> tuple[str, ...]:
        if obj is None:
            return ("name", "owner")
        return self.get_readonly_fields(request, obj) + (("seen",) if self.has_change_permission(request, obj) else ())

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        # An edit of a version that was replaced meanwhile gets as far as the form, which says so and keeps it.
        is_offered = obj is None or obj.is_latest or request.method == "POST"
        return super().has_change_permission(request, obj) and is_offered

    def may_delete(self, obj: ClassSet) -> bool:
        return not obj.is_in_use

    @admin.display(description="classes")
    def size(self, class_set: Any) -> int:
        return class_set.size

    @admin.display(boolean=True)
    def frozen(self, class_set: Any) -> bool:
        return class_set.frozen

    def editing(self, class_set: Any) -> str:
        if not class_set.is_latest:
            return "This earlier version is kept as it is, for the studies that opened with it."
        frozen = "This version is frozen, so saving makes the next. " if class_set.frozen else ""
        editor = link(
            "Merge and translate classes, and search for members, on the site.", "edit_class_set", class_set.pk
        )
        return format_html("{}Photos follow a renamed class, and are retired with a deleted one. {}", frozen, editor)

    def save_model(self, request: HttpRequest, obj: ClassSet, form: Any, change: bool) -> None:
        if not change:
            obj.pk = classes.create_set(obj.name, obj.owner, None).pk

    def save_formset(self, request: HttpRequest, form: Any, formset: Any, change: bool) -> None:
        formset.save(commit=False)  # which only notes the changes, for the admin's history
        class_set = form.instance
        seen = form.cleaned_data["seen"] if change else classes.fingerprint(class_set)
        retired = class_review.preview(class_set, classes.checked_edit(class_set, formset.entries, seen)).retired
        edited = classes.save_edit(class_set, formset.entries, seen)
        if retired:
            messages.warning(request, f"Photos that have no class now were retired: {retired:,}.")
        if edited != class_set:
            messages.warning(request, f"{class_set} is frozen, so the changes are in version {edited.version}.")

    def delete_model(self, request: HttpRequest, obj: ClassSet) -> None:
        classes.delete_set(obj)
