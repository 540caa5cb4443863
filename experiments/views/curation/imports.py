"""Uploading photos, the plan that is made of them, and the report of each import."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpRequest, HttpResponse, JsonResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.views.decorators.csrf import csrf_exempt, csrf_protect
from django.views.decorators.http import require_POST

from experiments.domain.base import jobs
from experiments.domain.base.seen import Stale, check_unchanged
from experiments.domain.curation import import_reports
from experiments.domain.curation.uploads import MAX_UPLOAD_BYTES, queue_import, queue_upload, stop_import
from experiments.forms.collections import UploadForm
from experiments.forms.import_plan import PlanForm
from experiments.models import Collection, Import, ImportLine, Job
from experiments.views.base.downloads import streamed_attachment
from experiments.views.base.errors import trouble
from experiments.views.curation.collections import own_collection
from laconic.files.datasets.files import BUNDLE
from laconic.site.headers import body_length

LINES_A_PAGE = 100
IMPORTS_LISTED = 20
TOO_LARGE = f"An upload may have {MAX_UPLOAD_BYTES // 2**30} GB. Send it in parts, or run laconic import on the server."


@csrf_exempt  # until the size is known, since the check of the token reads the whole request
def upload(request: HttpRequest, pk: int) -> HttpResponse:
    collection = own_collection(request, pk)
    if body_length(request.META) > MAX_UPLOAD_BYTES:
        return trouble(request, 413, "Too large", TOO_LARGE)
    return _upload(request, collection)


@csrf_protect
def _upload(request: HttpRequest, collection: Collection) -> HttpResponse:
    if request.method != "POST":
        context = {
            "collection": collection,
            "may_curate": True,
            "form": UploadForm(collection),
            "imports": collection.imports.select_related("job").defer("plan")[:IMPORTS_LISTED],
            "limits": {"bytes": MAX_UPLOAD_BYTES, "tooLarge": TOO_LARGE, "bundle": BUNDLE},
        }
        return render(request, "collections/upload.html", context)
    form, files = UploadForm(collection, request.POST), request.FILES.getlist("files")
    if not form.is_valid():
        problems = (f"{field.label}: {field.errors[0]}" for field in form if field.errors)
        return trouble(request, 400, "Nothing was imported", " ".join(problems))
    if not files:
        return trouble(request, 400, "Nothing was imported", "Choose some files.")
    source = "".join(filter(str.isprintable, request.POST.get("source") or str(files[0].name)))[:255]
    queue_upload(photo_import := Import(collection=collection, source=source, **form.cleaned_data), files)
    address = reverse("import", args=[photo_import.pk])
    return JsonResponse({"report": address}, status=201, headers={"Location": address})


def own_import(request: HttpRequest, pk: int) -> Import:
    photo_import = get_object_or_404(Import.objects.select_related("job").defer("plan"), pk=pk)
    photo_import.collection = own_collection(request, photo_import.collection_id)
    return photo_import


def report(request: HttpRequest, pk: int) -> HttpResponse:
    photo_import = own_import(request, pk)
    if photo_import.awaits_acceptance:
        return _plan_page(request, photo_import, PlanForm(photo_import))
    totals = import_reports.totals(photo_import)
    # What did not come in is shown first.
    troubles = [total.outcome for total in totals if total.outcome not in import_reports.IN_COLLECTION]
    outcome = request.GET.get("outcome")
    if outcome not in ImportLine.Outcome.values:
        outcome = next(iter(troubles), max(totals, key=lambda total: total.files).outcome)
    lines = photo_import.lines.filter(outcome=outcome).order_by("pk")
    context = {
        "collection": photo_import.collection,
        "may_curate": True,
        "photo_import": photo_import,
        "is_running": photo_import.job and photo_import.job.status in jobs.UNFINISHED,
        "totals": totals,
        "outcome": outcome,
        "shortfall": photo_import.finished_at and import_reports.shortfall(photo_import),
        "page": Paginator(lines, LINES_A_PAGE).get_page(request.GET.get("page")),
    }
    return render(request, "collections/import.html", context)


def _plan_page(request: HttpRequest, photo_import: Import, form: PlanForm) -> HttpResponse:
    context = {
        "collection": photo_import.collection,
        "may_curate": True,
        "photo_import": photo_import,
        "plan": photo_import.plan,
        "form": form,
    }
    return render(request, "collections/plan.html", context, status=400 if form.is_bound else 200)


@require_POST
@transaction.atomic
def answer_plan(request: HttpRequest, pk: int) -> HttpResponse:
    """Accepts the plan as it was shown, or has it made again with other choices."""
    photo_import = own_import(request, pk)
    photo_import.refresh_from_db(from_queryset=Import.objects.select_for_update(no_key=True))
    if not photo_import.awaits_acceptance:
        return redirect("import", pk)
    try:
        check_unchanged(request.POST.get("seen"), photo_import.job_id, "The plan has changed. Look at it again.")
    except Stale as error:
        messages.error(request, str(error))
        return redirect("import", pk)
    if not (form := PlanForm(photo_import, request.POST)).is_valid():
        return _plan_page(request, photo_import, form)
    photo_import.is_accepted = "accept" in request.POST and form.may_be_accepted
    if "accept" in request.POST and not photo_import.is_accepted:
        messages.info(request, "Nothing is imported yet. Check the plan that your choices give.")
    form.apply()
    queue_import(photo_import)
    return redirect("import", pk)


def progress(request: HttpRequest, pk: int) -> HttpResponse:
    job = own_import(request, pk).job
    return JsonResponse({"status": job.status, "progress": job.progress} if job else {"status": Job.Status.DONE})


def download(request: HttpRequest, pk: int) -> StreamingHttpResponse:
    return streamed_attachment(import_reports.report_csv(own_import(request, pk)), f"import-{pk}.csv")


@require_POST
def stop(request: HttpRequest, pk: int) -> HttpResponse:
    stop_import(own_import(request, pk))
    return redirect("import", pk)


@require_POST
def retry(request: HttpRequest, pk: int) -> HttpResponse:
    if (photo_import := own_import(request, pk)).uploads:
        jobs.retry(Job.objects.filter(photo_import=photo_import))
    return redirect("import", pk)


urlpatterns = [
    path("collections/<int:pk>/add/", upload, name="collection_upload"),
    path("imports/<int:pk>/", report, name="import"),
    path("imports/<int:pk>/plan/", answer_plan, name="import_plan"),
    path("imports/<int:pk>/progress", progress, name="import_progress"),
    path("imports/<int:pk>/report.csv", download, name="import_csv"),
    path("imports/<int:pk>/stop/", stop, name="stop_import"),
    path("imports/<int:pk>/retry/", retry, name="retry_import"),
]
