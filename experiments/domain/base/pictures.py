"""Takes pictures that no photo uses out of the store: those of deleted photos, and what a broken import left."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta

from django.core.files.storage import default_storage
from django.db import DatabaseError, connection, transaction
from django.utils import timezone

from experiments.domain.base import jobs, store
from experiments.models import Job, Photo

AT_ONCE = 100  # on SQLite, players wait while this many files are deleted
STORE_LOCK = 0x4C41434F  # any number that nothing else in the database locks
IMPORT_SILENCE = timedelta(minutes=10)
CLOCK_SLACK = timedelta(minutes=1)  # a bucket dates its files by its own clock


def lock() -> None:
    """Until the transaction ends, nobody else removes a picture or commits a photo."""
    if connection.vendor == "postgresql":  # SQLite's transactions lock everything
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [STORE_LOCK])


def missing(digests: Iterable[str]) -> set[str]:
    """The pictures that the store lacks. The others cannot be removed until the caller's transaction ends."""
    lock()
    return {digest for digest in digests if not default_storage.exists(store.source_name(digest))}


def are_all_missing() -> bool:
    """As when the store's disk is not mounted. A few are tried, so that one lost file does not pass for that."""
    digests = list(Photo.objects.order_by("pk").values_list("digest", flat=True)[:3])
    return bool(digests) and not any(default_storage.exists(store.source_name(digest)) for digest in digests)


def remove_after_commit(digests: list[str]) -> None:
    """Call in the transaction that deletes their photos. Should this process die, a worker finishes the job."""
    (job,) = jobs.enqueue([Job(kind=Job.Kind.TIDY, payload={"digests": digests}, due_at=timezone.now() + jobs.LEASE)])

    def remove() -> None:
        remove_unused(digests)
        job.delete()

    transaction.on_commit(remove)


def remove_unused(digests: list[str]) -> None:
    """Another collection may hold the same picture, which then stays."""
    for start in range(0, len(digests), AT_ONCE):
        with transaction.atomic():
            lock()
            unused = _unused(digests[start : start + AT_ONCE])
            for digest in unused:
                default_storage.delete(store.source_name(digest))
        for digest in unused:
            store.remove_frames(digest)


def strays(since: datetime | None = None) -> list[str]:
    """Stored pictures with no photo. With a time, only those written since, as older ones may be another site's."""
    found = []
    for folder in store.listing("photos")[0]:
        names = store.listing(f"photos/{folder}")[1]
        for digest in _unused([name.removesuffix(".png") for name in names if not name.startswith(".")]):
            with suppress(FileNotFoundError):
                if since is None or default_storage.get_modified_time(store.source_name(digest)) >= since:
                    found.append(digest)
    return found


class ImportWatch:
    """A job that clears up after an import. The import keeps putting it off, so it runs only if the import dies."""

    def __init__(self) -> None:
        now = timezone.now()
        self.since = now - CLOCK_SLACK
        payload = {"strays_since": self.since.isoformat()}
        job = Job.objects.create(kind=Job.Kind.TIDY, payload=payload, due_at=now + IMPORT_SILENCE)
        self.job = Job.objects.filter(pk=job.pk)

    def put_off(self) -> None:
        self.job.update(status=Job.Status.QUEUED, due_at=timezone.now() + IMPORT_SILENCE)


@contextmanager
def watching_import() -> Iterator[ImportWatch]:
    """An import stores pictures before it commits their photos, so one that is cut short leaves some behind."""
    watch = ImportWatch()
    try:
        yield watch
    except BaseException:
        with suppress(DatabaseError, OSError):  # the job is still there, and the import's own error matters more
            remove_unused(strays(watch.since))
            watch.job.delete()
        raise
    watch.job.delete()


def _unused(digests: list[str]) -> set[str]:
    return set(digests) - set(Photo.objects.filter(digest__in=digests).values_list("digest", flat=True))
