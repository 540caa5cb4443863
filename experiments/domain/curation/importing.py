"""Brings a listing's photos into a collection, and records what became of each file."""

import hashlib
import io
import os
import zlib
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import NamedTuple, TypeVar

from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from classifiers.labelling import Labeller, mapping_from_labels
from experiments.domain.base import store
from experiments.domain.curation import classes
from experiments.models import ClassSet, Import, ImportLine, Photo
from laconic.core.errors import LaconicError
from laconic.core.source import digest
from laconic.files.datasets import Found, Listing, Loader

T = TypeVar("T")
Outcome = ImportLine.Outcome
Progress = Callable[[int, int], None]  # photos done, of how many

THREADS = min(os.cpu_count() or 1, 8)  # Pillow decodes, resizes and compresses without the interpreter's lock
BATCH = 100
MAX_DRAWS = 20  # each draw after the first replaces bad files, and reads through the archives again
CREDITS = ("author", "licence", "url", "changes")


class Decoded(NamedTuple):
    found: Found
    digest: str = ""
    size: tuple[int, int] = (0, 0)
    error: str = ""


def import_photos(photo_import: Import, listing: Listing, progress: Progress = lambda done, total: None) -> None:
    """Commits as it goes. A picture is stored once, so an import that was cut short is resumed by running it again."""
    if not listing.photos:
        reasons = "".join(f"\n{name}: {reason}" for name, reason in listing.skipped[:5])
        raise LaconicError(f"Found no photos.{reasons}")
    for photo in listing.photos:
        photo.label = photo.label or photo_import.label
    _ensure_classes(photo_import.collection.class_set, listing)
    photo_import.lines.all().delete()
    _record(
        ImportLine(photo_import=photo_import, name=name, outcome=Outcome.PASSED_OVER, detail=why)
        for name, why in listing.skipped
    )
    intake = _Intake(photo_import)
    waiting = intake.sort_into_classes(listing.photos)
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
        for batch in _batches(_decode_all(listing.read(drawn))):
            intake.commit(batch)
            progress(done := done + len(batch), total)
    photo_import.not_drawn, photo_import.finished_at = sum(map(len, waiting.values())), timezone.now()
    photo_import.save(update_fields=["not_drawn", "finished_at"])


def _ensure_classes(class_set: ClassSet, listing: Listing) -> None:
    if not class_set.classes.exists():
        try:
            entries = classes.entries_from(mapping_from_labels(listing.photos))
            classes.save_edit(class_set, entries, classes.fingerprint(class_set))
        except LaconicError as error:
            raise LaconicError(f"The labels do not make a class set: {error}") from error


def _lottery(photo: Found, seed: int) -> tuple[bytes, str]:
    """By the file's own name, so that a seed draws the same photos from a folder, a zip, Kaggle or the devkit."""
    name = photo.name.rpartition("/")[2].lower().replace(".gz#", "#")
    return hashlib.sha256(f"{seed}/{name}".encode()).digest(), photo.name


class _Intake:
    """Labels the photos of one import, and commits them."""

    def __init__(self, photo_import: Import) -> None:
        self.photo_import = photo_import
        self.mapping = photo_import.collection.class_set.mapping()
        self.kept: Counter[str] = Counter()  # different pictures of this import that the collection has, by class
        self._labeller = Labeller(self.mapping)
        self._counted: set[int] = set()

    def sort_into_classes(self, photos: list[Found]) -> dict[str, list[Found]]:
        by_class = defaultdict(list)

        def unlabelled() -> Iterator[ImportLine]:
            for photo in photos:
                try:
                    photo.label = self._labeller.class_of(photo)
                    by_class[photo.label].append(photo)
                except LaconicError as error:
                    yield ImportLine(
                        photo_import=self.photo_import, name=photo.name, outcome=Outcome.UNLABELLED, detail=str(error)
                    )

        _record(unlabelled())
        return by_class

    @transaction.atomic
    def commit(self, batch: list[Decoded]) -> None:
        # The lock keeps out other imports of the same pictures, and edits of the classes.
        ClassSet.objects.select_for_update(no_key=True).filter(collections=self.photo_import.collection_id).first()
        if ClassSet.objects.get(collections=self.photo_import.collection_id).mapping() != self.mapping:
            raise LaconicError("The classes were edited during the import. Import again to bring in the rest.")
        stored = Photo.objects.filter(
            collection=self.photo_import.collection_id, digest__in=[item.digest for item in batch]
        )
        by_digest = {photo.digest: photo for photo in stored}
        lines = [self._line(item, by_digest) for item in batch]
        Photo.objects.bulk_create(photo for photo in by_digest.values() if photo.pk is None)
        ImportLine.objects.bulk_create(lines)
        for line in lines:
            if line.photo and line.outcome != Outcome.CONFLICT and line.photo.pk not in self._counted:
                self._counted.add(line.photo.pk)
                self.kept[line.label] += 1

    def _line(self, item: Decoded, by_digest: dict[str, Photo]) -> ImportLine:
        found = item.found
        line = ImportLine(photo_import=self.photo_import, name=found.name, label=found.label)
        if item.error:
            line.outcome, line.detail = Outcome.UNREADABLE, item.error
            return line
        credits = {name: getattr(found, name) for name in CREDITS}
        if found.url and (len(found.url) > 1000 or not found.url.lower().startswith(("http://", "https://"))):
            credits["url"], line.detail = "", "its url is left out: it must start with http:// or https://"
        if (photo := by_digest.get(item.digest)) is None:
            photo = Photo(
                collection_id=self.photo_import.collection_id, name=found.name[-255:], label=found.label, **credits
            )
            photo.digest, (photo.width, photo.height) = item.digest, item.size
            by_digest[item.digest], line.outcome = photo, Outcome.ADDED
        elif photo.label != found.label:
            line.outcome = Outcome.CONFLICT
            line.detail = f"the same picture as {photo.name}, which stays “{photo.label}”"
        else:
            line.outcome = Outcome.PRESENT
            if photo.is_retired or photo.name != found.name:
                line.detail = f"the same picture as {photo.name}" + (
                    ", which stays retired" if photo.is_retired else ""
                )
            _fill_in(photo, credits)
        line.photo = photo
        return line


def _fill_in(photo: Photo, credits: dict[str, str]) -> None:
    """Importing again with a table adds the credits that were missing."""
    if missing := [name for name, text in credits.items() if text and not getattr(photo, name)]:
        for name in missing:
            setattr(photo, name, credits[name])
        if photo.pk:
            photo.save(update_fields=missing)


def _decode_all(photos: Iterable[tuple[Found, Loader]]) -> Iterator[Decoded]:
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
        source = load()
    except LaconicError as error:
        return Decoded(found, error=str(error))
    decoded = Decoded(found, digest(source), source.size)
    if not default_storage.exists(name := store.source_name(decoded.digest)):
        # This file is for keeping the pixels, not for counting bytes. A photo has few repeats for deflate to find,
        # so not looking for them nearly halves the time, for 2% more space.
        source.save(png := io.BytesIO(), "PNG", compress_type=zlib.Z_RLE)
        store.write(name, png.getvalue())
    return decoded


def _record(lines: Iterable[ImportLine]) -> None:
    for batch in _batches(lines, 2000):
        ImportLine.objects.bulk_create(batch)


def _batches(items: Iterable[T], size: int = BATCH) -> Iterator[list[T]]:
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch
