"""Has networks name whole photos, to point at labels that are likely wrong."""

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from experiments.domain.base import jobs
from experiments.models import Collection, Job, Photo, Verdict


@transaction.atomic
def start_screening(collection: Collection) -> None:
    collection.class_set.mapping().member_indices()  # says which class the networks cannot name
    if not screening_jobs(collection).filter(status__in=jobs.UNFINISHED).exists():
        queue_screening(collection)


def queue_screening(collection: Collection) -> None:
    jobs.enqueue([Job(kind=Job.Kind.SCREEN, payload={"collection": collection.pk})])


def screening_jobs(collection: Collection) -> QuerySet[Job]:
    return Job.objects.filter(kind=Job.Kind.SCREEN, study=None, payload__collection=collection.pk)


def unscreened(collection: Collection) -> QuerySet[Photo]:
    # A photo gets the verdicts of all the networks together.
    return collection.photos.filter(~Exists(_verdicts()), is_retired=False)


def doubted(photos: QuerySet[Photo]) -> QuerySet[Photo]:
    """Those that some network gets wrong."""
    return photos.filter(Exists(_verdicts().exclude(answer=OuterRef("label"))))


def likely_mislabelled(photos: QuerySet[Photo]) -> QuerySet[Photo]:
    """Those that every network gets wrong."""
    return photos.filter(Exists(_verdicts()), ~Exists(_verdicts().filter(answer=OuterRef("label"))))


def _verdicts() -> QuerySet[Verdict]:
    return Verdict.objects.filter(photo=OuterRef("pk"))
