"""Which stored photos are the same picture, pixel for pixel or as a resized or recompressed copy."""

from collections.abc import Iterator
from contextlib import suppress

from django.db import transaction
from django.db.models import QuerySet

from experiments.domain.base import store
from experiments.models import Cell, ComparedStudy, NearCopy, Photo, Study
from laconic.core.likeness import Likenesses, likeness_of


def ensure_likenesses(photos: QuerySet[Photo]) -> None:
    """An import takes a photo's likeness. Photos that came in otherwise get theirs when it is first needed."""
    for digest in set(photos.filter(likeness=None).values_list("digest", flat=True)):
        likeness = ""
        with suppress(FileNotFoundError):  # it was deleted just now
            likeness = likeness_of(store.source(digest))
        Photo.objects.filter(digest=digest).update(likeness=likeness)


def count_shared(photos: QuerySet[Photo], others: QuerySet[Photo]) -> int:
    """How many of these pictures are among the others, or have a near copy there."""
    theirs = dict(_likenesses(others))
    index = Likenesses(theirs.items())
    return sum(1 for digest, likeness in _likenesses(photos) if digest in theirs or index.copies_of(likeness))


def link_opened_studies() -> None:
    """Records the near copies among the pictures of opened studies, so that a query can follow them.

    Each study is compared once, with all that were open by then. Mostly there is none to do.
    """
    opened = Study.objects.filter(opened_at__isnull=False)
    if not (new := list(opened.filter(compared=None).values_list("pk", flat=True))):
        return
    index = Likenesses(_likenesses(Photo.objects.filter(pk__in=Cell.objects.filter(study__in=opened).values("photo"))))
    pairs = {
        pair
        for digest, likeness in _likenesses(
            Photo.objects.filter(pk__in=Cell.objects.filter(study__in=new).values("photo"))
        )
        for other in index.copies_of(likeness)
        if other != digest
        for pair in ((digest, other), (other, digest))
    }
    with transaction.atomic():
        links = [NearCopy(digest=digest, other=other) for digest, other in sorted(pairs)]
        NearCopy.objects.bulk_create(links, batch_size=500, ignore_conflicts=True)
        ComparedStudy.objects.bulk_create([ComparedStudy(study_id=study) for study in new], ignore_conflicts=True)


def _likenesses(photos: QuerySet[Photo]) -> Iterator[tuple[str, str]]:
    ensure_likenesses(photos)
    for digest, likeness in dict(photos.values_list("digest", "likeness")).items():
        yield digest, likeness or ""
