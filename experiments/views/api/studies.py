"""Making, opening and watching studies."""

from datetime import datetime
from typing import Any, Literal

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest
from ninja import Body, Router, Schema, Status

from experiments.domain.base import jobs
from experiments.domain.base.access import owns, studies_for
from experiments.domain.design import designs, studies
from experiments.domain.design.status import status_of
from experiments.domain.monitoring.machine_work import MACHINE_JOBS
from experiments.forms.study_file import draft_from
from experiments.models import Job, Study
from experiments.views.api.access import visible_study

router = Router()
EXAMPLE = {"name": "Pilot", "collection": "Starter photos", "reductions": ["resolution"], "photos_per_class": 1}


class Listed(Schema):
    slug: str
    name: str
    kind: str
    status: str
    is_simulated: bool
    created_at: datetime
    opened_at: datetime | None
    closed_at: datetime | None


class Draft(Schema):
    slug: str
    differences: list[str]


class NewStatus(Schema):
    status: Literal["open", "paused", "closed"]


@router.get("/studies", response=list[Listed])
def list_studies(request: HttpRequest) -> QuerySet[Study]:
    """Those that you own or are a member of. An admin gets all."""
    return studies_for(request.user)


@router.post("/studies", response={201: Draft})
def create_study(request: HttpRequest, design: dict[str, Any] = Body(..., examples=[EXAMPLE])) -> Status[Draft]:  # noqa: B008
    """Makes a draft from a design, which has the keys of a study's file. What it leaves out is as in a new draft.

    `differences` says how the draft's classes and photos differ from those in the design's `fingerprint`."""
    draft = draft_from(design, request.user)
    return Status(201, Draft(slug=draft.slug, differences=designs.differences(draft, design)))


@router.get("/studies/{slug:slug}", response=dict[str, Any])
def study_status(request: HttpRequest, slug: str) -> dict[str, Any]:
    """Its `status` and `links`, a draft's `obstacles`, and how far its `participants` and `machines` have come."""
    return _status(request, visible_study(request, slug))


@router.delete("/studies/{slug:slug}", response={204: None})
def delete_study(request: HttpRequest, slug: str) -> Status[None]:
    """For its owner. A study that has been opened to people is kept."""
    if not owns(request.user, study := visible_study(request, slug)):
        raise PermissionDenied("Only the study's owner can do this.")
    studies.delete_study(study)
    return Status(204, None)


@router.get("/studies/{slug:slug}/design", response=dict[str, Any])
def study_design(request: HttpRequest, slug: str) -> dict[str, Any]:
    """Its whole design but the completion codes, as `POST /studies` takes it."""
    studies.follow_classes(study := visible_study(request, slug))
    return designs.design_of(study)


@router.post("/studies/{slug:slug}/status", response=dict[str, Any])
def set_status(request: HttpRequest, slug: str, change: NewStatus) -> dict[str, Any]:
    """Opens, pauses or closes it. Opening a draft freezes its design."""
    study = visible_study(request, slug)
    if study.is_draft and change.status == Study.Status.OPEN:
        studies.open_study(study)
    elif study.status != change.status:
        studies.set_status(study, change.status)
    return _status(request, study)


@router.post("/studies/{slug:slug}/retry", response=dict[str, Any])
def retry_jobs(request: HttpRequest, slug: str) -> dict[str, Any]:
    """Queues its failed and cancelled jobs again."""
    study = visible_study(request, slug)
    jobs.retry(study.jobs.filter(kind__in=[*MACHINE_JOBS, Job.Kind.RESULTS, Job.Kind.CROSS]))
    return _status(request, study)


def _status(request: HttpRequest, study: Study) -> dict[str, Any]:
    return status_of(study, request.build_absolute_uri("/").rstrip("/"))
