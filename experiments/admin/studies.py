from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import BigIntegerField, OuterRef, QuerySet
from django.db.models.functions import Coalesce
from django.http import HttpRequest

from experiments.admin.base import SAMPLES, DomainAdmin, careful, link, thumbnails
from experiments.domain.design import studies
from experiments.domain.design.members import remove_member
from experiments.forms.study_design import SECTIONS, DesignForm
from experiments.models import Cell, Photo, Study


@admin.register(Study)
class StudyAdmin(DomainAdmin):
    """Runs, trials and results are not in the admin at all: nobody edits them."""

    list_display = ("name", "example", "status", "kind", "collection", "owner", "is_simulated", "created_at")
    list_filter = ("status", "kind", "is_simulated")
    list_select_related = ("collection", "owner")
    search_fields = ("name",)
    readonly_fields = ("examples", "status", "kind", "class_set", "on_the_site")
    actions = ("pause", "close", "reopen")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Study]:
        shown = Cell.objects.filter(study=OuterRef("pk")).values("photo")[:1]
        to_draw = Photo.objects.filter(collection=OuterRef("collection")).values("pk")[:1]
        return super().get_queryset(request).annotate(photo=Coalesce(shown, to_draw, output_field=BigIntegerField()))

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> tuple[str, ...]:
        frozen = [] if obj.is_draft else [name for name in DesignForm.Meta.fields if name not in studies.UNFROZEN]
        return (*self.readonly_fields, *frozen)

    def get_form(
        self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any
    ) -> type[forms.ModelForm]:
        class StudyForm(DesignForm):
            """The settings page's form, which knows what is frozen."""

            owner = forms.ModelChoiceField(User.objects.order_by("username"), required=False)
            # By name, since Django would hand SQLite a list of ids without checking their size.
            members = forms.ModelMultipleChoiceField(owner.queryset, to_field_name="username", required=False)

            class Meta(DesignForm.Meta):
                fields = [*DesignForm.Meta.fields, "owner", "members"]

            def __init__(self, data: Any = None, files: Any = None, *, instance: Study) -> None:
                super().__init__(request.user, data, instance)
                for name in ("owner", "members"):
                    self.fields[name].disabled = False

        return careful(StudyForm, request)

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        offered = self.get_form(request, obj)(instance=obj).fields
        first = (None, {"fields": (*self.readonly_fields, "owner", "members")})
        return [first, *((title, {"fields": [n for n in names if n in offered]}) for title, names in SECTIONS.items())]

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False  # the site's form fits a new study to its photos

    def example(self, study: Any) -> str:
        return thumbnails([study.photo])

    def examples(self, study: Study) -> str:
        shown = study.cells.values_list("photo", flat=True).distinct().order_by("photo")[:SAMPLES]
        return thumbnails(shown or study.collection.photos.values_list("pk", flat=True)[:SAMPLES])

    def on_the_site(self, study: Study) -> str:
        return link("Its classifiers, participants and results", "study", study.slug)

    def save_model(self, request: HttpRequest, obj: Study, form: Any, change: bool) -> None:
        studies.follow_classes(obj)
        design = [name for name in form.changed_data if name in DesignForm.Meta.fields]
        studies.save_settings(obj, list(obj.observers.all()), design)
        obj.save(update_fields=["owner"])

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        study, before = form.instance, set(form.instance.members.all())
        super().save_related(request, form, formsets, change)
        for user in before - {study.owner, *study.members.all()}:
            remove_member(study, user)

    def may_delete(self, obj: Study) -> bool:
        return obj.may_be_deleted

    def delete_model(self, request: HttpRequest, obj: Study) -> None:
        studies.delete_study(obj)

    @admin.action(description="Pause the selected studies")
    def pause(self, request: HttpRequest, chosen: QuerySet[Study]) -> None:
        self._set_status(request, chosen.filter(status=Study.Status.OPEN), Study.Status.PAUSED)

    @admin.action(description="Close the selected studies")
    def close(self, request: HttpRequest, chosen: QuerySet[Study]) -> None:
        self._set_status(request, chosen, Study.Status.CLOSED)

    @admin.action(description="Reopen the selected studies")
    def reopen(self, request: HttpRequest, chosen: QuerySet[Study]) -> None:
        self._set_status(request, chosen, Study.Status.OPEN)

    def _set_status(self, request: HttpRequest, chosen: QuerySet[Study], status: str) -> None:
        changed = list(chosen.exclude(status__in=[Study.Status.DRAFT, status]))
        for study in changed:
            studies.set_status(study, status)
        self.message_user(request, f"Now {status}: {', '.join(map(str, changed)) or 'no more studies'}.")
