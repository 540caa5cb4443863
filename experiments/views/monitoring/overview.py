"""A study's front page: whether a draft is ready, or how far people and machines have come."""

from typing import Any

from django import forms
from django.conf import settings
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from experiments.domain.base import jobs
from experiments.domain.design import studies
from experiments.domain.design.readiness import assess, recruitment_notes
from experiments.domain.monitoring import watching
from experiments.domain.monitoring.exclusion_rules import apply_rules
from experiments.domain.monitoring.machine_work import is_stalled, machine_jobs, machine_work
from experiments.domain.monitoring.payments import payments
from experiments.domain.play import platforms, sessions
from experiments.domain.play.capacity import still_needed
from experiments.models import Study
from experiments.views.base.guards import study_view

LATEST_SHOWN = 5


class JobsForm(forms.Form):
    observer = forms.IntegerField(required=False)  # blank: the frames for people
    verb = forms.ChoiceField(choices=[("retry", "retry"), ("cancel", "cancel")])


@study_view
@never_cache
def overview(request: HttpRequest, study: Study) -> HttpResponse:
    site_root = f"https://{settings.DOMAIN}" if settings.DOMAIN else request.build_absolute_uri("/")
    context = {
        "tab": "overview",
        "entry_urls": {
            group: platforms.entry_url(study, site_root, group) for group in study.link_groups or [""]
        }.items(),
        "id_parameter": platforms.id_parameter(study),
        "is_local": not settings.DOMAIN,
        "notes": [] if study.is_draft else list(recruitment_notes(study)),
    }
    return render(request, "studies/overview.html", context | _news(study))


@study_view
@never_cache
def live(request: HttpRequest, study: Study) -> HttpResponse:
    """The part of the overview that the page keeps fetching."""
    return render(request, "studies/live.html", _news(study))


def _news(study: Study) -> dict[str, Any]:
    work = machine_work(study)
    news = {"study": study, "work": work, "is_stalled": is_stalled(study)}
    if study.is_draft:
        studies.follow_classes(study)
        is_loading = any(each.unfinished for each in work)
        return news | {"sized": study, "readiness": assess(study), "is_settled": not is_loading}
    sessions.abandon_idle_trials()
    apply_rules(study)
    latest = list(watching.participants(study).order_by("-pk").values_list("pk", flat=True)[:LATEST_SHOWN])
    return news | {
        "turnout": watching.turnout(study),
        "coverage": watching.coverage(study),
        "still_needed": still_needed(study),
        "rows": payments(study.sessions.filter(pk__in=latest).order_by("-pk"), study.bonus_per_100_points),
    }


@study_view
@require_POST
def manage_jobs(request: HttpRequest, study: Study) -> HttpResponse:
    form = JobsForm(request.GET)  # one form serves every button, so each says what it does in its URL
    if not form.is_valid():
        raise BadRequest("A classifier's jobs can be retried or cancelled.")
    change = jobs.retry if form.cleaned_data["verb"] == "retry" else jobs.cancel
    change(machine_jobs(study).filter(observer__pk=form.cleaned_data["observer"]))
    return redirect("study", study.slug)


urlpatterns = [
    path("studies/<slug:slug>/", overview, name="study"),
    path("studies/<slug:slug>/live/", live, name="study_live"),
    path("studies/<slug:slug>/jobs/", manage_jobs, name="study_jobs"),
]
