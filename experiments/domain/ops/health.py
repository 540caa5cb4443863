"""Whether the parts that the site rests on are working, as seen from this process."""

import logging
import shutil
from collections.abc import Callable
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from experiments.domain.base import pictures
from experiments.models import Job

logger = logging.getLogger(__name__)

OK = "ok"
NEEDED_TO_PLAY = ("database", "store")
LOW_DISK_BYTES = 2**30
LONGEST_WAIT = timedelta(minutes=2)


def check_health() -> dict[str, str]:
    """For each part, OK or what is wrong, in words that anybody may read. Details go to the log."""
    parts = {"database": _ask(_database), "disk": _ask(_disk)}
    if settings.REDIS_URL:
        parts["redis"] = _ask(_redis)
    if parts["database"] == OK:
        parts |= {"store": _ask(_store), "workers": _ask(_workers)}
    return parts


def _ask(check: Callable[[], str]) -> str:
    try:
        return check()
    except Exception as error:  # each client library has errors of its own
        logger.warning("Health check of the %s: %s", check.__name__.lstrip("_"), error)
        return "not answering"


def _database() -> str:
    Job.objects.exists()
    return OK


def _store() -> str:
    return "photos are missing" if pictures.are_all_missing() else OK


def _disk() -> str:
    return OK if shutil.disk_usage(settings.DATA_DIR).free > LOW_DISK_BYTES else "less than 1 GB is free"


def _redis() -> str:
    from redis import Redis

    with Redis.from_url(settings.REDIS_URL, socket_connect_timeout=1, socket_timeout=1) as redis:
        redis.ping()
    return OK


def _workers() -> str:
    long_ago = timezone.now() - LONGEST_WAIT
    if Job.objects.filter(status=Job.Status.RUNNING, due_at__gte=long_ago, unanswered_since__lt=long_ago).exists():
        return "a worker has waited over two minutes for a classifier"
    overdue = Job.objects.filter(status__in=[Job.Status.QUEUED, Job.Status.RUNNING], due_at__lt=long_ago)
    lately_held = Job.objects.filter(attempt__gt=0, due_at__gte=long_ago)
    return "jobs are waiting, and no worker takes them" if overdue.exists() and not lately_held.exists() else OK
