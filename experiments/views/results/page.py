"""A study's results, and each of its figures and tables as a file."""

from collections.abc import Sequence
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from experiments.domain.base import jobs
from experiments.domain.results import reports, splits
from experiments.domain.results.first_look import first_look
from experiments.models import Job, Report, Study
from experiments.views.base.downloads import CONTENT_TYPES, attachment
from experiments.views.base.errors import trouble
from experiments.views.base.guards import study_view
from laconic.analysis import terms
from laconic.analysis.terms import CONTRASTS, MATCHED, SEARCHES, SPLIT_CURVES, WITHOUT_BLANK_LIKE
from laconic.core.entropy import ENCODER
from laconic.core.errors import LaconicError
from laconic.core.reductions import in_order

SHOWN_TABLES: tuple[str, ...] = ("comparison", "landmarks", "outcomes", "information", "matrix", "originals", "kappa")
SHOWN_TABLES += ("thresholds", "consistency", "machines", terms.GAP)
# Matplotlib styles its shapes inline, and embeds its heat maps.
SVG_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"


@study_view
@never_cache
def page(request: HttpRequest, study: Study) -> HttpResponse:
    context = _context(request, study)
    context["first_look"] = first_look(study)
    if report := context.get("report"):
        stopped = study.jobs.filter(kind=Job.Kind.CROSS, status__in=[Job.Status.FAILED, Job.Status.CANCELLED])
        context |= _tables(report, SHOWN_TABLES, context) | {
            "cross_tests": list(reports.cross_tests(study)),
            "cross_waiting": context["awaits_verdicts"]
            or study.jobs.filter(kind=Job.Kind.CROSS, status__in=jobs.UNFINISHED).exists(),
            "cross_stopped": dict(stopped.values_list("observer__name", "error")),
            "methods": reports.methods(study, report, context["measure"]),
            "answers": reports.answers(study, report, context["measure"]),
            "gap_answers": reports.gap_answers(study, report),
        }
        context |= _split(request, study, report, context)
    return render(request, "results/page.html", context)


@study_view
@never_cache
def by_class(request: HttpRequest, study: Study) -> HttpResponse:
    context = _context(request, study)
    report, method = context.get("report"), request.GET.get("method", MATCHED)
    name = f"classes-{method}"
    if not report or name not in report.facts["tables"]:
        return redirect("study_results", study.slug)
    rows = _tables(report, [name], context)[name]
    reductions = list(dict.fromkeys(row["reduction"] for row in rows))
    reduction = request.GET["reduction"] if request.GET.get("reduction") in reductions else reductions[0]
    choices = {m: terms.METHOD_NAMES[m] for m in (MATCHED, *SEARCHES) if f"classes-{m}" in report.facts["tables"]}
    context |= {"name": name, "method": method, "choices": choices, "reduction": reduction, "reductions": reductions}
    return render(request, "results/classes.html", context | {"rows": [r for r in rows if r["reduction"] == reduction]})


@study_view
@never_cache
def progress(request: HttpRequest, study: Study) -> HttpResponse:
    """What a waiting page keeps asking."""
    job = study.jobs.filter(kind=Job.Kind.RESULTS, status__in=jobs.UNFINISHED).first()
    return JsonResponse(
        {
            "is_waiting": job is not None,
            "is_running": job is not None and job.status == Job.Status.RUNNING,
            "progress": job.progress if job else 1,
        }
    )


@study_view
@require_POST
def retry(request: HttpRequest, study: Study) -> HttpResponse:
    jobs.retry(study.jobs.filter(kind__in=[Job.Kind.RESULTS, Job.Kind.CROSS]))
    return redirect("study_results", study.slug)


@study_view
@never_cache
def file(request: HttpRequest, study: Study, name: str, format: str) -> HttpResponse:
    report = get_object_or_404(Report, study=study)
    if (name, format) == ("methods", "txt"):
        content = f"{reports.methods(study, report, _measure(request, report.facts))}\n".encode()
    elif format == "csv" and (name in report.facts["tables"] or name in report.facts["figures"]):
        content = reports.table_csv(study, report, name)
    elif format in ("svg", "pdf") and name in report.facts["figures"]:
        try:
            content = reports.figure_file(report, name, format, "narrow" in request.GET)
        except LaconicError as error:
            return trouble(request, 409, "This figure cannot be drawn", str(error))
    else:
        raise Http404
    if "shown" in request.GET:
        response = HttpResponse(content, CONTENT_TYPES[format])
    else:  # a download, whose name must say what the page would have
        marks = {"simulated": report.facts["simulated"], "out-of-date": report.basis != reports.basis_of(study)}
        stem = "-".join([study.slug, name, *(mark for mark, applies in marks.items() if applies)])
        response = attachment(content, f"{stem}.{format}")
    if format == "svg":
        response["Content-Security-Policy"] = SVG_POLICY
    return response


def _context(request: HttpRequest, study: Study) -> dict[str, Any]:
    context = {"study": study, "tab": "results", "terms": terms, "people": reports.participants_name(study)}
    if study.is_draft:
        return context
    state = reports.state_of(study)
    facts = state.report.facts if state.report else {}
    suffix = WITHOUT_BLANK_LIKE if request.GET.get("blank") == "out" else ""
    measure = _measure(request, facts)
    lacking = [name for name, own in facts.get("measures", {}).items() if measure and measure not in own]
    context |= {"facts": facts, "suffix": suffix, "measure": measure, "lacking_measure": in_order(lacking)}
    return context | state._asdict() | {"site_encoder": ENCODER}


def _split(request: HttpRequest, study: Study, report: Report, context: dict[str, Any]) -> dict[str, Any]:
    """The one that was asked for, or else the first."""
    if not (offered := report.facts.get("splits")):
        return {}
    split = next((each for each in offered if str(each["number"]) == request.GET.get("split")), offered[0])
    name = f"{CONTRASTS}-{split['number']}"
    rows = _tables(report, [name], context)[name]
    return {
        "split": split,
        "contrasts": rows,
        "worded_contrasts": splits.worded(study, report.facts["names"], split, rows),
        "contrasts_name": name,
        "split_curves_name": f"{SPLIT_CURVES}-{split['number']}",
    }


def _measure(request: HttpRequest, facts: dict[str, Any]) -> str:
    """Empty for each reduction's default."""
    chosen = request.GET.get("measure", "")
    return chosen if chosen in dict(facts.get("measure_choices", [])) else ""


def _tables(report: Report, names: Sequence[str], context: dict[str, Any]) -> dict[str, reports.Table]:
    stored = {name: reports.variant(report.facts, name, context["suffix"], context["measure"]) for name in names}
    found = reports.tables(report, stored.values())
    return {name: found.get(stored[name], []) for name in names}


urlpatterns = [
    path("studies/<slug:slug>/results/", page, name="study_results"),
    path("studies/<slug:slug>/results/classes/", by_class, name="results_by_class"),
    path("studies/<slug:slug>/results/progress/", progress, name="results_progress"),
    path("studies/<slug:slug>/results/retry/", retry, name="results_retry"),
    path("studies/<slug:slug>/results/<slug:name>.<slug:format>", file, name="results_file"),
]
