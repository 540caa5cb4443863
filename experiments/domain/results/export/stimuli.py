"""The rows of the tables about photos and images."""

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
from laconic.bundle.table import Row
from laconic.core.reductions import setting_from

SHOWN = "shown"  # the kind of a cross-test's images
IMAGES_AT_ONCE = 2000


def photos(study: Study) -> Iterator[Row]:
    details = ("name", "width", "height", "digest", "author", "licence", "url", "changes")
    # A photo has one row, although only some of its cells may have been erased.
    role = Case(When(role=Cell.Role.ERASED, then=Value(Cell.Role.MAIN)), default="role")
    named = {name: F(f"photo__{name}") for name in details}
    rows = study.cells.order_by("photo").values("photo", "label", "focus_x", "focus_y", photo_role=role, **named)
    row: Any
    for row in rows.distinct().iterator():
        yield {"file": f"photos/{row['photo']}.png", "role": row.pop("photo_role"), **row}


def frames(study: Study) -> Iterator[Row]:
    for cell in _rendered(study).iterator(500):
        key = {"photo": cell.photo_id, "role": cell.role, "reduction": cell.reduction, "origin": cell.origin}
        for step, (setting, size) in enumerate(cell.frames or []):
            yield key | {"step": step} | measures(cell.photo.size, setting_from(setting), size, cell.original_bytes)


def images(study: Study) -> Iterator[Row]:
    for file, image in _named_images(study):
        cell, human = image.cell, image.human
        yield measures(cell.photo.size, image.setting, image.bytes, cell.original_bytes) | {
            "file": file,
            "observer": image.observer,
            "kind": image.kind,
            "photo": cell.photo_id,
            "label": cell.label,
            "reduction": cell.reduction,
            "blank_like": image.blank_like,
            "right_guesses": human and human.right_guesses,
            "provisional": human and human.is_provisional,
            "blank": image.is_blank,
        }


def verdicts(study: Study) -> Iterator[Row]:
    remaining = _named_images(study)
    while batch := list(islice(remaining, IMAGES_AT_ONCE)):
        said = _answers(study, [image for _, image in batch])
        for file, image in batch:
            for observer, answer in said[image.cell.pk, str(image.setting)].items():
                yield {"file": file, "observer": observer, "answer": answer, "is_right": answer == image.cell.label}


def _answers(study: Study, images: list[ListedImage]) -> dict[tuple[int, str], dict[str, str]]:
    """By an image's cell and setting, each classifier's answer."""
    settings = {image.cell.pk: str(image.setting) for image in images}
    said: dict[tuple[int, str], dict[str, str]] = defaultdict(dict)
    if study.traits.makes_minimal_images:
        stored = CrossVerdict.objects.filter(observer__study=study, cell__in=settings).order_by("observer")
        for cell, setting, observer, answer in stored.values_list("cell", "setting", "observer__name", "answer"):
            said[cell, setting][observer] = answer
    else:  # each cell has one frame, and the classifiers have scored it
        scored = scores_of(study).filter(cell__in=settings)
        for cell, observer, answer in scored.values_list("cell", "observer__name", "last_frame_answer"):
            said[cell, settings[cell]][observer] = answer
    return said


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
