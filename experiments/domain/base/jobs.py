"""The job queue: rows that are claimed under a lease, and committed once."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone

from experiments.models import Cell, Job
from experiments.models.jobs import QUEUE_ORDER

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=30)
RETRY_DELAY = timedelta(seconds=5)
MAX_FAILURES = 3
UNFINISHED = (Job.Status.QUEUED, Job.Status.RUNNING)
WORKER_DIED = "Its worker stopped without a word: killed, or out of memory."
LONGEST_ERROR = 2000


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
    """Jobs that can be claimed now, most urgent first. An index has this order, so a long queue costs no more."""
    return Job.objects.filter(status=Job.Status.QUEUED, due_at__lte=timezone.now()).order_by(*QUEUE_ORDER)


def waiting_with(claimed: Job) -> QuerySet[Job]:
    """Those that stood beside this job in the queue, and can run in one batch with it."""
    place = {"priority": claimed.priority, "attempt": claimed.attempt - 1, "observer": claimed.observer_id}
    # SQLite uses the index for a truth value only if it is compared with something.
    return waiting().filter(**place, is_photo_met__in=[claimed.is_photo_met], kind=claimed.kind, failures=0)


def note_met_photos() -> None:
    """Moves up the jobs of photos that people have met. It reads the whole queue, so it is not for every claim."""
    met = Cell.objects.filter(study=OuterRef("study"), photo=OuterRef("photo"), taken__gt=0)
    newly_met = Job.objects.filter(Exists(met), status=Job.Status.QUEUED, is_photo_met=False)
    if found := list(newly_met.values_list("pk", flat=True)[:10_000]):  # read first, to keep the write short
        Job.objects.filter(pk__in=found).update(is_photo_met=True)


def claim(candidates: Iterable[Job]) -> list[Job]:
    """Take those of the candidates that no other worker has taken since they were read."""
    claimed, now = [], timezone.now()
    for job in candidates:
        unchanged = Job.objects.filter(pk=job.pk, status=Job.Status.QUEUED, attempt=job.attempt)
        times = {"due_at": now + LEASE, "started_at": now, "unanswered_since": None}
        if unchanged.update(status=Job.Status.RUNNING, attempt=job.attempt + 1, **times):
            job.status, job.attempt = Job.Status.RUNNING, job.attempt + 1
            claimed.append(job)
    return claimed


def _held(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, status=Job.Status.RUNNING, attempt=job.attempt)


def renew(job: Job, unanswered_since: datetime | None) -> bool:
    """False if this worker no longer holds the job."""
    return bool(_held(job).update(due_at=timezone.now() + LEASE, unanswered_since=unanswered_since))


def is_done(job: Job) -> bool:
    """Whether this very attempt finished it."""
    return Job.objects.filter(pk=job.pk, status=Job.Status.DONE, attempt=job.attempt).exists()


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


@contextmanager
def holding(job: Job) -> Iterator[None]:
    """A transaction for something that the job stores on its way. Nobody can take the job away until it ends."""
    with transaction.atomic():
        if not _held(job).update(attempt=job.attempt):
            raise LeaseLost
        yield


def fail(job: Job, reason: str, for_good: bool = False) -> None:
    _record_failure(_held(job), job, reason, for_good)


@transaction.atomic
def give_up_on_classifier(batch: list[Job], reason: str) -> None:
    """Fails the batch and all that waits for the same classifier, each of which could hold a worker as long again."""
    first = batch[0]
    if first.observer_id and any(_held(job).exists() for job in batch):
        others = Job.objects.filter(observer=first.observer_id, status=Job.Status.QUEUED)
        others.update(status=Job.Status.FAILED, error=reason, finished_at=timezone.now())
    for job in batch:
        fail(job, reason, for_good=True)


def release(job: Job) -> None:
    """Hand a job back unharmed, when its worker is asked to stop."""
    _held(job).update(status=Job.Status.QUEUED, due_at=timezone.now())


def take_back_expired() -> None:
    expired = Job.objects.filter(status=Job.Status.RUNNING, due_at__lt=timezone.now())
    for job in expired:
        # Still filtered on the lease, which its worker may have renewed just now.
        _record_failure(expired & _held(job), job, WORKER_DIED)


def _record_failure(row: QuerySet[Job], job: Job, reason: str, for_good: bool = False) -> None:
    now = timezone.now()
    fields: dict[str, Any] = {"status": Job.Status.QUEUED, "due_at": now + RETRY_DELAY * job.failures}
    if for_good or job.failures + 1 >= MAX_FAILURES:
        fields = {"status": Job.Status.FAILED, "finished_at": now}
    # An error may quote anything, and a database stores neither a NUL nor half of a surrogate pair.
    storable = reason[:LONGEST_ERROR].replace("\0", "\\0").encode(errors="backslashreplace").decode()
    row.update(failures=F("failures") + 1, error=storable, **fields)


def retry(jobs: QuerySet[Job]) -> int:
    stopped = jobs.filter(status__in=[Job.Status.FAILED, Job.Status.CANCELLED])
    count = stopped.update(status=Job.Status.QUEUED, failures=0, progress=0, error="", due_at=timezone.now())
    transaction.on_commit(wake_a_worker)
    return count


def cancel(jobs: QuerySet[Job]) -> int:
    return jobs.filter(status__in=UNFINISHED).update(status=Job.Status.CANCELLED, finished_at=timezone.now())
