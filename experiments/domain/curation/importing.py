"""Brings a plan's photos into a collection, and records what became of each file."""

import hashlib
import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from itertools import islice
from typing import TypeVar

from django.core.files.storage import default_storage
from django.utils import timezone

from experiments.domain.base import pictures, store
from experiments.domain.curation import classes
from experiments.domain.curation.intake import Decoded, Intake
from experiments.domain.curation.plans import Plan
from experiments.models import ClassSet, Import, ImportLine
from laconic.core.errors import LaconicError
from laconic.core.likeness import likeness_of
from laconic.core.source import digest
from laconic.files.datasets import Found, Listing, Loader
from laconic.files.datasets.focus import source_and_point
from laconic.files.quick_png import quick_png

T = TypeVar("T")
Outcome = ImportLine.Outcome
Progress = Callable[[int, int], None]  # photos done, of how many

THREADS = min(os.cpu_count() or 1, 8)  # Pillow decodes, resizes and compresses without the interpreter's lock
BATCH = 100
MAX_DRAWS = 20  # each draw after the first replaces bad files, and reads through the archives again


def import_photos(photo_import: Import, plan: Plan, progress: Progress = lambda done, total: None) -> None:
    """Commits as it goes. A picture is stored once, so an import that was cut short is resumed by running it again."""
    if plan.obstacle:
        raise LaconicError(plan.obstacle)
    if plan.changes_classes:
        _save_classes(photo_import.collection.class_set, plan)
    photo_import.lines.all().delete()
    _record(
        ImportLine(photo_import=photo_import, name=skipped.name, outcome=outcome, detail=skipped.reason)
        for outcome, skipped in plan.left_out()
    )
    intake = Intake(photo_import, plan.mapping, plan.choices.overwrite)
    waiting = {label: list(photos) for label, photos in plan.by_class.items()}
    if photo_import.per_class:
        for photos in waiting.values():
            photos.sort(key=lambda photo: _lottery(photo, photo_import.seed))
    done = 0
    for _ in range(MAX_DRAWS):
        drawn = []
        for label, photos in waiting.items():
            wanted = photo_import.per_class - intake.kept[label] if photo_import.per_class else len(photos)
            drawn += photos[:wanted]
            del photos[:wanted]
        if not drawn:
            break
        total = done + len(drawn)
        progress(done, total)
        with pictures.watching_import() as watch, closing(_decode_all(plan.listing.read(drawn))) as decoded:
            for batch in _batches(decoded):
                _commit(intake, batch, plan.listing)
                watch.put_off()
                progress(done := done + len(batch), total)
    photo_import.not_drawn, photo_import.finished_at = sum(map(len, waiting.values())), timezone.now()
    photo_import.save(update_fields=["not_drawn", "finished_at"])


def _commit(intake: Intake, batch: list[Decoded], listing: Listing) -> None:
    while gone := intake.commit(batch):
        again = {each.found.name: each for each in _decode_all(listing.read(gone))}
        batch = [again.get(each.found.name, each) for each in batch]


def _save_classes(class_set: ClassSet, plan: Plan) -> None:
    seen, present = classes.fingerprint(class_set), classes.entries_of(class_set)
    if class_set.mapping() != plan.classes_before:
        raise LaconicError("The classes were edited during the import. Import again.")
    # The classes are new, or the present ones with members added.
    entries = [replace(entry, members=members) for entry, members in zip(present, plan.mapping.members, strict=False)]
    classes.save_edit(class_set, entries or classes.entries_from(plan.mapping), seen)


def _lottery(photo: Found, seed: int) -> tuple[bytes, str]:
    """By the file's own name, so that a seed draws the same photos from a folder, a zip, Kaggle or the devkit.

    The versions of an item share a ticket, and are drawn together."""
    name = photo.item or photo.name.rpartition("/")[2].lower().replace(".gz#", "#")
    return hashlib.sha256(f"{seed}/{name}".encode()).digest(), photo.name


def _decode_all(photos: Iterable[tuple[Found, Loader]]) -> Generator[Decoded]:
    """In order, and only a few files ahead, so that memory stays flat."""
    with ThreadPoolExecutor(THREADS) as pool:
        ahead: deque[Future[Decoded]] = deque()
        for found, load in photos:
            ahead.append(pool.submit(_decode, found, load))
            if len(ahead) > 3 * THREADS:
                yield ahead.popleft().result()
        yield from (future.result() for future in ahead)


def _decode(found: Found, load: Loader) -> Decoded:
    try:
        source, point = source_and_point(load.file, found.focus) if found.focus and load.file else (load(), None)
    except LaconicError as error:
        return Decoded(found, error=str(error))
    decoded = Decoded(found, digest(source), source.size, likeness_of(source), point)
    if not default_storage.exists(name := store.source_name(decoded.digest)):
        store.write(name, quick_png(source))
    return decoded


def _record(lines: Iterable[ImportLine]) -> None:
    for batch in _batches(lines, 2000):
        ImportLine.objects.bulk_create(batch)


def _batches(items: Iterable[T], size: int = BATCH) -> Iterator[list[T]]:
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch
