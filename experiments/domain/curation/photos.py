"""Reviewing a collection: relabelling, retiring and deleting its photos."""

from functools import partial

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from experiments.domain.base import pictures
from experiments.domain.curation.classes import clear_previews
from experiments.domain.curation.uploads import discard_uploads
from experiments.models import Cell, Collection, ImageClass, Import, Job, Photo
from laconic.core.errors import LaconicError


def relabel(collection: Collection, photos: QuerySet[Photo], label: str) -> int:
    """Opened studies keep the labels that they opened with."""
    if label not in collection.class_set.mapping().names:
        raise LaconicError(f"“{label}” is not one of this collection's classes.")
    return photos.filter(collection=collection).update(label=label)


def retire(photos: QuerySet[Photo]) -> int:
    return photos.filter(is_retired=False).update(is_retired=True)


def restore(photos: QuerySet[Photo]) -> int:
    retired = photos.filter(is_retired=True)
    its_class = ImageClass.objects.filter(class_set__collections=OuterRef("collection"), name=OuterRef("label"))
    if photo := retired.filter(~Exists(its_class)).first():
        raise LaconicError(f"“{photo.label}” is no longer a class. Relabel its photos before restoring them.")
    return retired.update(is_retired=False)


def in_studies(photos: QuerySet[Photo]) -> QuerySet[Photo]:
    """Those that an opened study shows, and so every one that has trials. They can be retired but not deleted."""
    return photos.filter(Exists(Cell.objects.filter(photo=OuterRef("pk"), study__opened_at__isnull=False)))


@transaction.atomic
def delete(photos: QuerySet[Photo]) -> int:
    if used := in_studies(photos).count():
        raise LaconicError(
            f"Nothing was deleted, as an opened study uses {used:,} of these photos. Retire them instead."
        )
    digests = dict(photos.values_list("pk", "digest"))
    clear_previews(list(Cell.objects.filter(photo__in=photos).values_list("study", flat=True).distinct()))
    # A failed import keeps its uploads for another try, and these photos may be among them.
    stopped = Import.objects.filter(job__status__in=[Job.Status.FAILED, Job.Status.CANCELLED])
    for photo_import in stopped.filter(collection__in=photos.values("collection")):
        transaction.on_commit(partial(discard_uploads, photo_import))
    ids = list(digests)
    for start in range(0, len(ids), 500):
        Photo.objects.filter(pk__in=ids[start : start + 500]).delete()
    pictures.remove_after_commit(list(digests.values()))
    return len(ids)
