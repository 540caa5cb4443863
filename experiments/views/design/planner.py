"""A draft's planner. A worker makes the plan, and this page only prices it."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from experiments.domain.base import jobs
from experiments.domain.base.seen import check_unchanged
from experiments.domain.design import budget, planning, studies
from experiments.forms.planner import PlannerForm, SizeForm
from experiments.models import Job, Study
from experiments.views.base.guards import one_at_a_time, study_view
from experiments.views.design.planner_chart import chart_of, rows_of
from laconic.core.errors import LaconicError


@study_view
@never_cache
def page(request: HttpRequest, study: Study) -> HttpResponse:
    studies.follow_classes(study)
    form = PlannerForm(request.GET, study, planning.pilots_for(request.user, study) if study.is_draft else [])
    pilot = form.pilot_study
    context = {"study": study, "tab": "planner", "form": form, "pilot": pilot}
    if obstacles := planning.obstacles(study, pilot):
        return render(request, "planner/page.html", context | {"obstacles": obstacles})
    context["job"] = job = planning.job_for(study, pilot)
    if job.status == Job.Status.DONE:
        context |= {"evidence": job.payload["evidence"]} | _priced(study, job.payload, form)
    return render(request, "planner/page.html", context)


def _priced(study: Study, plan: dict[str, Any], form: PlannerForm) -> dict[str, Any]:
    evidence = plan["evidence"]
    form.offer(evidence["comparisons"])
    seconds = evidence["seconds_a_trial"] or budget.usual_seconds(study)
    field = form.fields["seconds_a_trial"]
    field.widget.attrs["placeholder"] = f"{seconds:.0f}"
    field.help_text = "Blank: as in the pilot." if evidence["seconds_a_trial"] else "Blank: a guess. Time a preview."
    if not (evidence["comparisons"] and plan["designs"]):
        return {}
    seconds = form.value("seconds_a_trial") or seconds
    rates = budget.Rates(form.value("pay"), form.value("fee"), seconds, form.value("minutes_besides"))
    options = budget.priced(study, plan, form.chosen_comparison, rates)
    advice = budget.advise(study, options, *map(form.value, ("width", "most_minutes", "least_judgements")))
    rows = rows_of(options, advice)
    return {
        "advice": advice,
        "rows": rows,
        "chart": chart_of(rows, advice),
        "most_photos": max(each.design.photos for each in options),
        "default_judgements": budget.default_judgements(study),
        "default_trials": Study().trials_per_person,
        "shown": _shown(study),
    }


def _shown(study: Study) -> list[Any]:
    return [planning.basis_of(study), planning.size_of(study)]


@study_view
@never_cache
def progress(request: HttpRequest, study: Study) -> HttpResponse:
    """What a waiting page keeps asking."""
    own = study.jobs.filter(kind=Job.Kind.PLAN, status__in=jobs.UNFINISHED)
    shares = {str(pk): share for pk, share in own.values_list("pk", "progress")}
    share = shares.get(request.GET.get("job", ""))
    return JsonResponse({"is_waiting": share is not None, "progress": 1 if share is None else share})


@study_view
@require_POST
def retry(request: HttpRequest, study: Study) -> HttpResponse:
    study.jobs.filter(kind=Job.Kind.PLAN, status__in=[Job.Status.FAILED, Job.Status.CANCELLED]).delete()
    return _back(request, study)  # which asks for a new one


@study_view
@require_POST
@one_at_a_time
def apply(request: HttpRequest, study: Study) -> HttpResponse:
    form = SizeForm(request.POST)
    if not form.is_valid():
        raise BadRequest("That is not one of the planner’s designs.")
    studies.follow_classes(study)
    try:
        refusal = "Nothing was changed: the draft has changed since this plan was shown. Here is the plan for it now."
        check_unchanged(request.POST.get("seen"), _shown(study), refusal)
        planning.resize(study, form.cleaned_data)
    except LaconicError as error:
        messages.error(request, str(error))
        return _back(request, study)
    messages.success(request, "The draft now has the planned photos, judgements and trials.")
    return redirect("study", study.slug)


def _back(request: HttpRequest, study: Study) -> HttpResponse:
    return redirect(reverse("study_planner", args=[study.slug], query=request.GET))


urlpatterns = [
    path("studies/<slug:slug>/planner/", page, name="study_planner"),
    path("studies/<slug:slug>/planner/progress/", progress, name="planner_progress"),
    path("studies/<slug:slug>/planner/retry/", retry, name="planner_retry"),
    path("studies/<slug:slug>/planner/apply/", apply, name="planner_apply"),
]
