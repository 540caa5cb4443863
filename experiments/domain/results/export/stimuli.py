"""The rows of the tables about photos and images, in the codebook's columns."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any

from django.db.models import Case, F, Value, When

from experiments.domain.results.export.machines import scores_of
from experiments.domain.results.export.measures import measures
from experiments.domain.results.minimal_images import ListedImage, minimal_images
from experiments.models import Cell, CrossVerdict, Study
from experiments.models.studies import CellQuerySet
from laconic.bundle.codebook.stimuli import PHOTOS
from laconic.core.reductions import setting_from

SHOWN = "shown"  # the kind of a cross-test's images
IMAGES_AT_ONCE = 2000


def photos(study: Study) -> Iterator[tuple[Any, ...]]:
    details = ("name", "width", "height", "digest", "author", "licence", "url", "changes")
    # A photo has one row, although only some of its cells may have been erased.
    role = Case(When(role=Cell.Role.ERASED, then=Value(Cell.Role.MAIN)), default="role")
    named = {name: F(f"photo__{name}") for name in details}
    rows = study.cells.order_by("photo").values("photo", "label", "focus_x", "focus_y", photo_role=role, **named)
    row: Any
    for row in rows.distinct().iterator():
        yield PHOTOS.row(file=f"photos/{row['photo']}.png", role=row.pop("photo_role"), **row)


def frames(study: Study) -> Iterator[tuple[Any, ...]]:
    for cell in _rendered(study).iterator(500):
        for step, (setting, size) in enumerate(cell.frames or []):
            shape = measures(cell.photo.size, setting_from(setting), size, cell.original_bytes)
            yield cell.photo_id, cell.role, cell.reduction, cell.origin, step, *shape


def images(study: Study) -> Iterator[tuple[Any, ...]]:
    for file, image in _named_images(study):
        cell, human = image.cell, image.human
        yield (
            *(file, image.observer, image.kind, cell.photo_id, cell.label, cell.reduction),
            *measures(cell.photo.size, image.setting, image.bytes, cell.original_bytes),
            *(image.blank_like, human and human.right_guesses, human and human.is_provisional, image.is_blank),
        )


def verdicts(study: Study) -> Iterator[tuple[Any, ...]]:
    remaining = _named_images(study)
    while batch := list(islice(remaining, IMAGES_AT_ONCE)):
        cells, said = {image.cell.pk for _, image in batch}, defaultdict(list)
        if not study.traits.makes_minimal_images:
            settings = {image.cell.pk: str(image.setting) for _, image in batch}
            results = scores_of(study).filter(cell__in=cells).values_list("cell", "observer__name", "last_frame_answer")
            found = [(cell, settings[cell], *verdict) for cell, *verdict in results]
        else:
            stored = CrossVerdict.objects.filter(observer__study=study, cell__in=cells).order_by("observer")
            found = list(stored.values_list("cell", "setting", "observer__name", "answer"))
        for cell, setting, *verdict in found:
            said[cell, setting].append(verdict)
        for file, image in batch:
            for observer, answer in said[image.cell.pk, str(image.setting)]:
                yield file, observer, answer, answer == image.cell.label


def _named_images(study: Study) -> Iterator[tuple[str, ListedImage]]:
    if study.traits.makes_minimal_images:
        yield from ((f"images/{image.file_name}", image) for image in minimal_images(study, with_blanks=True))
        return
    for cell in _rendered(study).main().iterator(500):
        for setting, size in cell.frames or []:
            file = f"images/{SHOWN}/{cell.reduction}/{cell.photo_id}-{cell.pk}.png"
            yield file, ListedImage(cell, cell.origin, SHOWN, setting_from(setting), size)


def _rendered(study: Study) -> CellQuerySet:
    return study.cells.filter(frames__isnull=False).select_related("photo").order_by("photo", "pk")
