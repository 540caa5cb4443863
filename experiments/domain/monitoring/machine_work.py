"""How far a study's machines have come."""

from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from django.db.models import Count, Min, Q, QuerySet
from django.utils import timezone

from experiments.domain.base import jobs
from experiments.models import Job, Study

MACHINE_JOBS = (Job.Kind.LADDERS, Job.Kind.PREPARE, Job.Kind.SEARCH)
PACE_WINDOW = timedelta(minutes=15)
STALLED_AFTER = timedelta(minutes=1)
FAILURES_SHOWN = 10


@dataclass
class Work:
    """One classifier's jobs, or with no classifier the rendering of the ladders."""

    observer_id: int | None
    name: str
    done: int = 0  # these two count photos, so they leave out the job that loads the classifier
    total: int = 0
    unfinished: int = 0
    running: int = 0
    failed: int = 0
    cancelled: int = 0
    seconds_left: float | None = None
    failures: list[dict[str, Any]] = field(default_factory=list)


def machine_jobs(study: Study) -> QuerySet[Job]:
    return study.jobs.filter(kind__in=MACHINE_JOBS)


def machine_work(study: Study) -> list[Work]:
    now, status = timezone.now(), Job.Status
    done = Q(status=status.DONE) & ~Q(kind=Job.Kind.PREPARE)
    lately = done & Q(finished_at__gte=now - PACE_WINDOW)
    tallies: QuerySet[Any, Any] = (
        machine_jobs(study)
        .values("observer")
        .annotate(
            done=Count("pk", filter=done),
            total=Count("pk", filter=~Q(kind=Job.Kind.PREPARE)),
            unfinished=Count("pk", filter=Q(status__in=jobs.UNFINISHED)),
            running=Count("pk", filter=Q(status=status.RUNNING)),
            failed=Count("pk", filter=Q(status=status.FAILED)),
            cancelled=Count("pk", filter=Q(status=status.CANCELLED)),
            lately=Count("pk", filter=lately),
            since=Min("started_at", filter=lately),
        )
    )
    names: dict[int | None, str] = {None: "Frames for people"}
    names.update(study.observers.values_list("pk", "name"))
    found = {}
    for tally in tallies:
        observer, lately_done, since = tally.pop("observer"), tally.pop("lately"), tally.pop("since")
        work = found[observer] = Work(observer, names.get(observer, ""), **tally)
        if since and work.unfinished:
            # By the clock, so it allows for several workers, and for the other jobs that share them.
            work.seconds_left = (now - since).total_seconds() / lately_done * work.unfinished
    failed: QuerySet[Any, Any] = machine_jobs(study).filter(status=status.FAILED).values("observer", "error")
    for failure in failed.annotate(count=Count("pk"), photo_name=Min("photo__name")).order_by("-count"):
        if (owner := found.get(failure["observer"])) and len(owner.failures) < FAILURES_SHOWN:
            owner.failures.append(failure)
    return [found[observer] for observer in names if observer in found]


def is_stalled(study: Study) -> bool:
    """Whether its jobs have been waiting while no worker has done anything, for this study or another."""
    now = timezone.now()
    busy = Q(status=Job.Status.RUNNING, due_at__gte=now) | Q(
        status=Job.Status.DONE, finished_at__gte=now - STALLED_AFTER
    )
    overdue = machine_jobs(study).filter(status__in=jobs.UNFINISHED, due_at__lt=now - STALLED_AFTER)
    return overdue.exists() and not Job.objects.filter(busy).exists()
