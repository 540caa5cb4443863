"""Takes fitted classifiers and challenges' zips out of the store, once no study has them."""

from collections.abc import Iterable
from datetime import timedelta

from django.core.files.storage import default_storage
from django.utils import timezone

from classifiers.catalogue import needs_training
from experiments.domain.base import jobs, store
from experiments.models import FrozenSet, Job, Observer

# These store a file, or find one, a while before they commit the row that names it.
WRITERS = (Job.Kind.PREPARE, Job.Kind.FREEZE)


def fitted_file(observer: Observer) -> str:
    """Where a fitted baseline or probe lies, in the photo store and in a bundle alike."""
    return store.baseline_name(observer.weights_hash) if observer.weights_hash and needs_training(observer.name) else ""


def remove_later(observers: Iterable[Observer], sets: Iterable[FrozenSet] = ()) -> None:
    """Call in the transaction that deletes or changes them. A file that another study has too will stay."""
    if names := sorted(_files_of(observers, sets)):
        _queue(names, timedelta(0))


def remove_unused(names: list[str]) -> None:
    if Job.objects.filter(kind__in=WRITERS, status=Job.Status.RUNNING).exists():
        _queue(names, jobs.LEASE)
        return
    for name in set(names) - _files_in_use():
        default_storage.delete(name)


def strays() -> list[str]:
    stored = {f"{folder}/{name}" for folder in ("baselines", "challenges") for name in store.listing(folder)[1]}
    return sorted(name for name in stored - _files_in_use() if "/." not in name)  # not those being written


def _queue(names: list[str], delay: timedelta) -> None:
    jobs.enqueue([Job(kind=Job.Kind.TIDY, payload={"files": names}, due_at=timezone.now() + delay)])


def _files_in_use() -> set[str]:
    return _files_of(Observer.objects.only("name", "weights_hash"), FrozenSet.objects.only("sha256"))


def _files_of(observers: Iterable[Observer], sets: Iterable[FrozenSet]) -> set[str]:
    return {*filter(None, map(fitted_file, observers)), *(each.zip_name for each in sets if each.sha256)}
