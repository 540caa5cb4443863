"""Uploads into a collection. As on the page, an upload is planned first, and imported once that is accepted."""

import shutil
from typing import Annotated, Any, Literal

from django.core.files.uploadedfile import TemporaryUploadedFile
from django.db import transaction
from django.http import HttpRequest, HttpResponseBase
from ninja import Field, Query, Router, Schema, Status
from ninja.errors import HttpError
from pydantic import StringConstraints

from experiments.domain.base import jobs
from experiments.domain.curation import import_reports
from experiments.domain.curation.uploads import MAX_UPLOAD_BYTES, queue_import, queue_upload, stop_import
from experiments.models import Import, Job
from experiments.views.api.collections import Strict
from experiments.views.api.data import download_of
from experiments.views.base.downloads import streamed_attachment
from experiments.views.curation.collections import own_collection
from experiments.views.curation.imports import TOO_LARGE, own_import
from laconic.core.errors import LaconicError
from laconic.site.headers import body_length

router = Router()
Text = Annotated[str, StringConstraints(max_length=1000)]
FILE_BODY = {
    "required": True,
    "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
}


class Choices(Strict):
    """As the options of `laconic import`. Each is empty where the site is to work it out."""

    subfolder: Text = ""
    skip: Text = ""
    table: Text = ""
    file_column: Text = ""
    label_column: Text = ""
    folder_level: Text = ""
    label: str = Field("", max_length=60)
    imagenet_indices: bool | None = None
    classes_for: dict[Text, Text] = Field({}, description='By label, its class. "" leaves its photos out.')
    accepted_members: list[Text] = Field([], description="New classes that take their guessed ImageNet members.")
    overwrite: bool = False


class Acceptance(Strict):
    plan: int = Field(description="The `id` of the plan that you saw.")
    per_class: int | None = Field(None, ge=1, le=10**9)
    seed: int = Field(1, ge=0, le=10**9)


Stage = Literal["planning", "planned", "importing", "done", "stopped"]


class ImportState(Schema):
    id: int
    stage: Stage
    progress: float
    error: str
    plan: dict[str, Any] | None = Field(description="It cannot be accepted while it has an `obstacle`.")
    outcomes: dict[str, int] = Field(description="How many files were added, unreadable and so on.")
    shortfall: str


@router.post("/collections/{int:pk}/imports", response={201: ImportState}, openapi_extra={"requestBody": FILE_BODY})
def upload(
    request: HttpRequest,
    pk: int,
    name: str = Query(..., min_length=1, max_length=255, examples=["photos.zip"]),
    source: str = Query("", max_length=255, description="What the list of imports calls it, if not `name`."),
) -> Status[ImportState]:
    """The body is one file, such as a zip or tar archive. A worker plans its import, and nothing is imported yet."""
    collection, size = own_collection(request, pk), body_length(request.META)
    if size > MAX_UPLOAD_BYTES:
        raise HttpError(413, TOO_LARGE)
    if not size:
        raise HttpError(411, "Send the file as the body, with its Content-Length.")
    if not (name + source).isprintable() or name.strip(".") == "" or {"/", "\\"} & set(name):
        raise LaconicError("Give the file's name alone, such as photos.zip.")
    with TemporaryUploadedFile(name, None, size, None) as file:
        shutil.copyfileobj(request, file, 2**20)
        if file.tell() < size:
            raise LaconicError("The upload was cut short. Nothing was imported.")
        file.seek(0)
        queue_upload(photo_import := Import(collection=collection, source=source or name), [file])
    return Status(201, _state(photo_import))


@router.get("/imports/{int:pk}", response=ImportState)
def import_state(request: HttpRequest, pk: int) -> ImportState:
    """Ask again while it is planning or importing. A plan's `questions` name the choices that would settle them."""
    return _state(own_import(request, pk))


@router.post("/imports/{int:pk}/choices", response=ImportState)
def plan_again(request: HttpRequest, pk: int, choices: Choices) -> ImportState:
    """Has the plan made afresh, with these choices in place of any earlier ones."""
    with transaction.atomic():
        photo_import = _planned_import(request, pk)
        photo_import.label, photo_import.choices = choices.label, choices.model_dump(exclude={"label"})
        queue_import(photo_import)
    return _state(photo_import)


@router.post("/imports/{int:pk}/accept", response=ImportState)
def accept_plan(request: HttpRequest, pk: int, acceptance: Acceptance) -> ImportState:
    """Imports the photos. If the classes have changed meanwhile, the import comes back as `planned`."""
    with transaction.atomic():
        photo_import = _planned_import(request, pk)
        if acceptance.plan != photo_import.job_id:
            raise HttpError(409, "The plan has changed. Look at it again.")
        if obstacle := (photo_import.plan or {}).get("obstacle"):
            raise HttpError(409, obstacle)
        photo_import.per_class, photo_import.seed = acceptance.per_class, acceptance.seed
        photo_import.is_accepted = True
        queue_import(photo_import)
    return _state(photo_import)


@router.post("/imports/{int:pk}/stop", response=ImportState)
def stop(request: HttpRequest, pk: int) -> ImportState:
    """Discards the upload. Photos that are in already stay."""
    stop_import(own_import(request, pk))
    return _state(own_import(request, pk))


@router.get("/imports/{int:pk}/report", openapi_extra=download_of("text/csv"))
def import_report(request: HttpRequest, pk: int) -> HttpResponseBase:
    """What became of each file."""
    return streamed_attachment(import_reports.report_csv(own_import(request, pk)), f"import-{pk}.csv")


def _planned_import(request: HttpRequest, pk: int) -> Import:
    photo_import = own_import(request, pk)
    photo_import.refresh_from_db(from_queryset=Import.objects.select_for_update(no_key=True))
    if not photo_import.awaits_acceptance:
        raise HttpError(409, "This import has no plan that awaits an answer.")
    return photo_import


def _state(photo_import: Import) -> ImportState:
    job, plan = photo_import.job, None
    stage: Stage = "stopped"
    if job and job.status in jobs.UNFINISHED:
        stage = "importing" if photo_import.is_accepted else "planning"
    elif photo_import.awaits_acceptance and photo_import.plan:
        stage, plan = "planned", photo_import.plan | {"id": photo_import.job_id}
    elif photo_import.finished_at:
        stage = "done"
    has_ended = stage in ("done", "stopped")
    return ImportState(
        id=photo_import.pk,
        stage=stage,
        progress=job.progress if job else 1,
        error=job.error if job and job.status == Job.Status.FAILED else "",
        plan=plan,
        outcomes={total.outcome: total.files for total in import_reports.totals(photo_import)} if has_ended else {},
        shortfall=import_reports.shortfall(photo_import) if stage == "done" else "",
    )
