"""The list of studies, and each step in a study's life."""

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from experiments.domain.base.access import studies_for
from experiments.domain.base.seen import check_unchanged
from experiments.domain.design import studies
from experiments.domain.design.drafts import create_draft
from experiments.domain.monitoring.watching import summaries
from experiments.domain.play import enrolment
from experiments.forms.new_study import NewStudyForm
from experiments.models import Study
from experiments.views.base.guards import owner_view, study_view
from experiments.views.base.repeats import repeatable
from experiments.views.play.sessions import instructions_context
from laconic.core.errors import LaconicError

STUDIES_A_PAGE = 24


def study_list(request: HttpRequest) -> HttpResponse:
    page = Paginator(studies_for(request.user).select_related("owner"), STUDIES_A_PAGE).get_page(
        request.GET.get("page")
    )
    return render(request, "studies/list.html", {"page": page, "summaries": summaries(list(page))})


def new(request: HttpRequest) -> HttpResponse:
    form = NewStudyForm(request.user, request.POST if request.method == "POST" else None, initial=request.GET.dict())
    if form.is_valid():
        return redirect("study_settings", create_draft(form.study()).slug)
    return render(request, "studies/new.html", {"form": form}, status=400 if form.is_bound else 200)


@study_view
@require_POST
def set_status(request: HttpRequest, study: Study) -> HttpResponse:
    status = request.POST.get("status", "")
    if status not in (Study.Status.OPEN, Study.Status.PAUSED, Study.Status.CLOSED):
        raise BadRequest("A study can be opened, paused or closed.")
    try:
        if study.is_draft and status == Study.Status.OPEN:
            studies.open_study(study)
        else:
            _change_status(study, status, request.POST.get("seen"))
    except LaconicError as error:
        messages.error(request, str(error))
    return redirect("study", study.slug)


@transaction.atomic
def _change_status(study: Study, status: str, seen: str | None) -> None:
    studies.lock(study)
    if study.status != status:
        refusal = f"Nothing was changed. Since your page was opened, somebody has set the study to {study.status}."
        check_unchanged(seen, str(study.status), refusal)
        studies.set_status(study, status)


@repeatable
@study_view
@require_POST
def preview(request: HttpRequest, study: Study) -> HttpResponse:
    try:
        studies.ready_for_preview(study)
    except LaconicError as error:
        messages.error(request, str(error))
        return redirect("study", study.slug)
    key = enrolment.preview(study).key
    return redirect("study_preview_consent", study.slug, key) if study.consent_text else redirect("session", key)


@csrf_exempt  # the participants' form has no token; the key in the URL does its job
@study_view
def preview_consent(request: HttpRequest, study: Study, key: str) -> HttpResponse:
    """The front door as participants see it, although the study may be shut."""
    session = get_object_or_404(study.sessions, key=key, is_preview=True)
    if request.method != "POST":
        context = instructions_context(study, session.platform_id) | {"key": key, "session": session}
        return render(request, "participants/join.html", context)
    if request.POST.get("status") in enrolment.TURNED_BACK:
        study.sessions.filter(pk=session.pk).update(status=request.POST["status"])
    return redirect("session", key)


@study_view
@require_POST
def copy(request: HttpRequest, study: Study) -> HttpResponse:
    draft = studies.copy_study(study, request.user)
    messages.success(request, "This is the copy: a draft with its own link, and no data, members or completion codes.")
    if draft.collection != study.collection:
        messages.warning(request, f"It has no photos, as “{study.collection}” is no longer shared with this study.")
    return redirect("study_settings", draft.slug)


@owner_view
@require_POST
def delete(request: HttpRequest, study: Study) -> HttpResponse:
    try:
        studies.delete_study(study)
    except LaconicError as error:
        messages.error(request, str(error))
        return redirect("study", study.slug)
    messages.success(request, f"“{study}” was deleted.")
    return redirect("studies")


urlpatterns = [
    path("studies/", study_list, name="studies"),
    path("studies/new/", new, name="new_study"),
    path("studies/<slug:slug>/status/", set_status, name="study_status"),
    path("studies/<slug:slug>/preview/", preview, name="study_preview"),
    path("studies/<slug:slug>/preview/<slug:key>/", preview_consent, name="study_preview_consent"),
    path("studies/<slug:slug>/copy/", copy, name="study_copy"),
    path("studies/<slug:slug>/delete/", delete, name="study_delete"),
]
