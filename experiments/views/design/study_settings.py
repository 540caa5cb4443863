"""A study's settings, and who shares it."""

from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from experiments.domain.base.access import owns
from experiments.domain.design import studies
from experiments.domain.design.members import remove_member
from experiments.domain.design.readiness import assess
from experiments.domain.play.capacity import still_needed
from experiments.forms.study_settings import Settings
from experiments.models import Observer, Study
from experiments.views.base.guards import owner_view, study_view


class MemberForm(forms.Form):
    username = forms.CharField(max_length=150)
    remove = forms.BooleanField(required=False)


@study_view
def settings(request: HttpRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        with transaction.atomic():
            studies.lock(study)  # so that it cannot open between deciding what is frozen and saving
            form = Settings(request.user, request.POST, study)
            is_saved = form.save()
        if is_saved:
            messages.success(request, "The settings are saved.")
            return redirect("study", study.slug)
        size = _size_as_typed(form)
    else:
        studies.follow_classes(study)
        form, size = Settings(request.user, None, study), _size(study)
    context = {"study": study, "tab": "settings", "settings": form, "is_owner": owns(request.user, study), **size}
    return render(request, "studies/settings.html", context, status=400 if request.method == "POST" else 200)


@study_view
@require_POST
def estimate(request: HttpRequest, study: Study) -> HttpResponse:
    """What the form would come to, were it saved."""
    return render(request, "studies/estimate.html", _size_as_typed(Settings(request.user, request.POST, study)))


def _size_as_typed(form: Settings) -> dict[str, Any]:
    if form.is_valid():
        return _size(form.study, form.classifiers.observers())
    return {"has_errors": True, "faults": [field for part in form.forms for field in part if field.errors]}


def _size(study: Study, observers: list[Observer] | None = None) -> dict[str, Any]:
    if study.is_draft:
        return {"sized": study, "readiness": assess(study, observers)}
    return {"sized": study, "still_needed": still_needed(study)}


@owner_view
@require_POST
def members(request: HttpRequest, study: Study) -> HttpResponse:
    form = MemberForm(request.POST)
    name = form.cleaned_data["username"] if form.is_valid() else ""
    if not (user := User.objects.filter(username=name).first()):
        messages.error(request, f"No account is named “{name}”. Check its capitals, or ask an admin to make one.")
    elif form.cleaned_data["remove"]:
        remove_member(study, user)
        messages.success(request, f"{user} is no longer a member.")
    elif user != study.owner:
        study.members.add(user)
        messages.success(request, f"{user} can now see and run this study.")
    return redirect("study_settings", study.slug)


urlpatterns = [
    path("studies/<slug:slug>/settings/", settings, name="study_settings"),
    path("studies/<slug:slug>/estimate/", estimate, name="study_estimate"),
    path("studies/<slug:slug>/members/", members, name="study_members"),
]
