"""How far a study's machines have come."""

from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from django.db.models import Count, Min, Q, QuerySet
from django.utils import timezone

from classifiers.names import readable_names
from experiments.domain.base import jobs
from experiments.models import Job, Study

MACHINE_JOBS = (Job.Kind.LADDERS, Job.Kind.PREPARE, Job.Kind.SCORE, Job.Kind.SEARCH)
PACE_WINDOW = timedelta(minutes=15)
STALLED_AFTER = timedelta(minutes=1)
FAILURES_SHOWN = 10


@dataclass
class Work:
    """One classifier's jobs, or with no classifier the rendering of the ladders."""

    observer_id: int | None
    name: str
    done: int = 0  # these four count photos, so they leave out the job that loads the classifier
    total: int = 0
    searched: int = 0
    searches: int = 0
    unfinished: int = 0
    running: int = 0
    failed: int = 0
    cancelled: int = 0
    seconds_left: float | None = None
    devices: list[str] = field(default_factory=list)
    failures: list[dict[str, Any]] = field(default_factory=list)


def machine_jobs(study: Study) -> QuerySet[Job]:
    return study.jobs.filter(kind__in=MACHINE_JOBS)


def machine_work(study: Study) -> list[Work]:
    status = Job.Status
    done, search = Q(status=status.DONE), Q(kind=Job.Kind.SEARCH)
    frames = Q(kind__in=[Job.Kind.LADDERS, Job.Kind.SCORE])  # rendered, or scored
    tallies: QuerySet[Any, Any] = (
        machine_jobs(study)
        .values("observer")
        .annotate(
            done=Count("pk", filter=frames & done),
            total=Count("pk", filter=frames),
            searched=Count("pk", filter=search & done),
            searches=Count("pk", filter=search),
            unfinished=Count("pk", filter=Q(status__in=jobs.UNFINISHED)),
            running=Count("pk", filter=Q(status=status.RUNNING)),
            failed=Count("pk", filter=Q(status=status.FAILED)),
            cancelled=Count("pk", filter=Q(status=status.CANCELLED)),
        )
    )
    observers = study.observers.in_bulk()
    readable = readable_names(each.name for each in observers.values())
    names = {None: "Frames for people"} | {pk: readable[each.name] for pk, each in observers.items()}
    found = {}
    for tally in tallies:
        observer = tally.pop("observer")
        devices = observers[observer].devices if observer in observers else []
        found[observer] = Work(observer, names.get(observer, ""), devices=devices, **tally)
    for observer, seconds in _seconds_left(study).items():
        if observer in found:
            found[observer].seconds_left = seconds
    failed: QuerySet[Any, Any] = machine_jobs(study).filter(status=status.FAILED).values("observer", "error")
    for failure in failed.annotate(count=Count("pk"), photo_name=Min("photo__name")).order_by("-count"):
        if (owner := found.get(failure["observer"])) and len(owner.failures) < FAILURES_SHOWN:
            owner.failures.append(failure)
    return [found[observer] for observer in names if observer in found]


def _seconds_left(study: Study) -> dict[int | None, float]:
    """By classifier, for the kind of job that it is at: a search takes far longer than scoring a photo."""
    now = timezone.now()
    lately = Q(status=Job.Status.DONE, finished_at__gte=now - PACE_WINDOW)
    paces: QuerySet[Any, Any] = (
        machine_jobs(study)
        .values("observer", "kind")
        .annotate(
            lately=Count("pk", filter=lately),
            since=Min("started_at", filter=lately),
            unfinished=Count("pk", filter=Q(status__in=jobs.UNFINISHED)),
        )
    )
    # By the clock, so it allows for several workers, and for the other jobs that share them.
    return {
        pace["observer"]: (now - pace["since"]).total_seconds() / pace["lately"] * pace["unfinished"]
        for pace in paces
        if pace["since"] and pace["unfinished"]
    }


def is_stalled(study: Study) -> bool:
    """Whether its jobs have been waiting while no worker has done anything, for this study or another."""
    now = timezone.now()
    busy = Q(status=Job.Status.RUNNING, due_at__gte=now) | Q(
        status=Job.Status.DONE, finished_at__gte=now - STALLED_AFTER
    )
    overdue = machine_jobs(study).filter(status__in=jobs.UNFINISHED, due_at__lt=now - STALLED_AFTER)
    return overdue.exists() and not Job.objects.filter(busy).exists()
