"""The job queue: rows that are claimed under a lease, and committed once."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone

from experiments.models import Cell, Job

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=30)
RETRY_DELAY = timedelta(seconds=5)
MAX_FAILURES = 3
UNFINISHED = (Job.Status.QUEUED, Job.Status.RUNNING)


class LeaseLost(Exception):
    """The job was cancelled, or another worker has it now."""


def enqueue(jobs: Iterable[Job]) -> list[Job]:
    created = Job.objects.bulk_create(jobs, batch_size=500)
    transaction.on_commit(wake_a_worker)
    return created


def wake_a_worker() -> None:
    if not settings.REDIS_URL:
        return  # the plain worker looks for itself
    from kombu.exceptions import OperationalError

    from laconic.celery import WORK_TASK, app

    try:
        app.send_task(WORK_TASK, expires=60)
    except OperationalError as error:
        logger.warning("Redis is not answering, so jobs will wait for it: %s", error)


def waiting() -> QuerySet[Job]:
    """Jobs that can be claimed now, most urgent first. Photos that people have met come before the rest."""
    met = Cell.objects.filter(study=OuterRef("study"), photo=OuterRef("photo"), taken__gt=0)
    due = Job.objects.filter(status=Job.Status.QUEUED, due_at__lte=timezone.now())
    return due.alias(met=Exists(met)).order_by("priority", "-met", "observer_id", "pk")


def claim(candidates: Iterable[Job]) -> list[Job]:
    """Take those of the candidates that no other worker has taken since they were read."""
    claimed, now = [], timezone.now()
    for job in candidates:
        unchanged = Job.objects.filter(pk=job.pk, status=Job.Status.QUEUED, attempt=job.attempt)
        if unchanged.update(status=Job.Status.RUNNING, attempt=job.attempt + 1, due_at=now + LEASE, started_at=now):
            job.status, job.attempt = Job.Status.RUNNING, job.attempt + 1
            claimed.append(job)
    return claimed


def _held(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, status=Job.Status.RUNNING, attempt=job.attempt)


def renew(job: Job) -> None:
    _held(job).update(due_at=timezone.now() + LEASE)


def report_progress(job: Job, share: float) -> None:
    if not _held(job).update(progress=share):
        raise LeaseLost


@contextmanager
def finishing(job: Job) -> Iterator[None]:
    """A transaction for the job's results, which commits only if this worker still holds the job."""
    with transaction.atomic():
        if not _held(job).update(status=Job.Status.DONE, progress=1, error="", finished_at=timezone.now()):
            raise LeaseLost
        yield


def fail(job: Job, reason: str, for_good: bool = False) -> None:
    _record_failure(_held(job), job, reason, for_good)


def release(job: Job) -> None:
    """Hand a job back unharmed, when its worker is asked to stop."""
    _held(job).update(status=Job.Status.QUEUED, due_at=timezone.now())


def take_back_expired() -> None:
    expired = Job.objects.filter(status=Job.Status.RUNNING, due_at__lt=timezone.now())
    for job in expired:
        # Still filtered on the lease, which its worker may have renewed just now.
        _record_failure(expired & _held(job), job, "Its worker stopped without a word: killed, or out of memory.")


def _record_failure(row: QuerySet[Job], job: Job, reason: str, for_good: bool = False) -> None:
    now = timezone.now()
    fields: dict[str, Any] = {"status": Job.Status.QUEUED, "due_at": now + RETRY_DELAY * job.failures}
    if for_good or job.failures + 1 >= MAX_FAILURES:
        fields = {"status": Job.Status.FAILED, "finished_at": now}
    row.update(failures=F("failures") + 1, error=reason, **fields)


def retry(jobs: QuerySet[Job]) -> int:
    stopped = jobs.filter(status__in=[Job.Status.FAILED, Job.Status.CANCELLED])
    count = stopped.update(status=Job.Status.QUEUED, failures=0, progress=0, error="", due_at=timezone.now())
    transaction.on_commit(wake_a_worker)
    return count


def cancel(jobs: QuerySet[Job]) -> int:
    return jobs.filter(status__in=UNFINISHED).update(status=Job.Status.CANCELLED, finished_at=timezone.now())
