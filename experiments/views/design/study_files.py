"""A study's design as a file: downloading it and its protocol, and making a draft from one."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_safe

from experiments.domain.base.access import collections_for
from experiments.domain.design import studies
from experiments.domain.design.design_text import LARGEST_FILE, from_toml
from experiments.domain.design.designs import differences
from experiments.domain.design.study_files import study_file
from experiments.forms.study_file import draft_from
from experiments.models import Protocol, Study
from experiments.views.base.downloads import attachment
from experiments.views.base.guards import study_view
from laconic.core.errors import LaconicError


class UploadForm(forms.Form):
    file = forms.FileField(
        label="The study’s file",
        help_text="A design or a protocol, from this site or another, or one that you wrote.",
        widget=forms.FileInput({"accept": ".toml,.txt"}),
    )
    collection: forms.Field = forms.ModelChoiceField(
        None, label="Photos", required=False, empty_label="The collection that the file names"
    )

    def __init__(self, user: Any, *args: Any) -> None:
        super().__init__(*args)
        fields: dict[str, Any] = self.fields
        fields["collection"].queryset = collections_for(user)


def upload(request: HttpRequest) -> HttpResponse:
    form = UploadForm(request.user, *((request.POST, request.FILES) if request.method == "POST" else ()))
    if form.is_valid():
        try:
            design = from_toml(form.cleaned_data["file"].read(LARGEST_FILE + 1))
            if collection := form.cleaned_data["collection"]:
                design["collection"] = collection.name
            draft = draft_from(design, request.user)
        except LaconicError as error:
            form.add_error("file", forms.ValidationError(str(error).splitlines()))
        else:
            messages.success(request, "This draft was made from the file.")
            for difference in differences(draft, design):
                messages.warning(request, difference)
            return redirect("study", draft.slug)
    return render(request, "studies/upload.html", {"form": form}, status=400 if form.is_bound else 200)


@require_safe
@study_view
def design(request: HttpRequest, study: Study) -> HttpResponse:
    studies.follow_classes(study)
    return attachment(study_file(study), f"{study.slug}.toml")


@require_safe
@study_view
def protocol(request: HttpRequest, study: Study) -> HttpResponse:
    return attachment(get_object_or_404(Protocol, study=study).text, f"{study.slug}-protocol.toml")


urlpatterns = [
    path("studies/new/file/", upload, name="study_upload"),
    path("studies/<slug:slug>/design.toml", design, name="study_design"),
    path("studies/<slug:slug>/protocol.toml", protocol, name="study_protocol"),
]
