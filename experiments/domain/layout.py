"""Turns a draft's settings into its cells. The same photos and seed give the same cells."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from experiments.domain import store
from experiments.domain.minimal_images import CONFIDENT, HUMAN, MinimalImage, minimal_images
from experiments.models import Cell, Study
from experiments.models.studies import CONFIDENT_SUFFIX, ORIGINAL, PEOPLE, UNREDUCED
from laconic.core.ladder import rungs
from laconic.core.reductions import original

# How far up the ladder a cross-test's practice image is: plainly reduced, yet easy to name.
PRACTICE_HEIGHT = 0.75


class Pick(NamedTuple):
    """A photo, under the label that it will have in the study."""

    id: int
    label: str
    digest: str
    width: int
    height: int


class Draw(NamedTuple):
    main: list[Pick]
    practice: list[Pick]
    catch: list[Pick]
    # In a cross-test, by photo id: the fields of each cell that the photo gives.
    images: dict[int, list[dict[str, Any]]]

    @property
    def digests(self) -> set[str]:
        return {pick.digest for pick in self.main + self.practice + self.catch}


def digests_of(study: Study) -> set[str]:
    """The pictures that the study shows, or as a draft would show."""
    return draw_photos(study).digests if study.is_draft else set(study.cells.values_list("photo__digest", flat=True))


def draw_photos(study: Study) -> Draw:
    luck = random.Random(study.seed)
    images: dict[int, list[dict[str, Any]]] = {}
    if study.kind == Study.Kind.CROSS_TEST and study.source:
        images = _cross_test_images(study, study.source)
        cells = study.source.cells.filter(photo__is_retired=False).order_by("photo__digest")
        rows = cells.values_list("photo", "label", "photo__digest", "photo__width", "photo__height").distinct()
        picks = [Pick(*row) for row in rows]
        by_class = _shuffled_by_class((pick for pick in picks if pick.id in images), luck)
        spare = _shuffled_by_class((pick for pick in picks if pick.id not in images), luck)
    else:
        photos = study.collection.photos.filter(is_retired=False, label__in=study.class_set.classes.values("name"))
        by_class = _shuffled_by_class(map(Pick._make, photos.order_by("digest").values_list(*Pick._fields)), luck)
        spare = {}
    count = study.practice_trials + study.catch_trials
    aside = _set_aside(spare, count, luck)
    aside += _set_aside(by_class, count - len(aside), luck)
    main = [pick for picks in by_class.values() for pick in picks[: study.photos_per_class]]
    return Draw(main, aside[: study.practice_trials], aside[study.practice_trials :], images)


def main_cells_of(study: Study, draw: Draw, pick: Pick) -> list[dict[str, Any]]:
    return draw.images.get(pick.id) or [{"reduction": reduction} for reduction in study.reductions]


def plan_cells(study: Study) -> list[Cell]:
    """The study's cells, unsaved."""
    draw, luck = draw_photos(study), random.Random(study.seed)

    def cell(pick: Pick, role: str, **fields: Any) -> Cell:
        return Cell(study=study, photo_id=pick.id, label=pick.label, role=role, lottery=luck.random(), **fields)

    return [
        *(cell(pick, Cell.Role.MAIN, **fields) for pick in draw.main for fields in main_cells_of(study, draw, pick)),
        *(cell(pick, Cell.Role.PRACTICE, **fields) for pick in draw.practice for fields in _practice(study, pick)),
        *(cell(pick, Cell.Role.CATCH, reduction=UNREDUCED) for pick in draw.catch),
    ]


def origins_of(source: Study) -> dict[str, str]:
    """What a cross-test of this study can show, with a description of each."""
    origins = {PEOPLE: "People’s minimal images", ORIGINAL: "The originals"}
    for name in source.observers.values_list("name", flat=True):
        origins |= {name: f"{name}: minimal images", name + CONFIDENT_SUFFIX: f"{name}: confident minimal images"}
    return origins


def _origin(image: MinimalImage) -> str:
    if image.kind == HUMAN:
        return PEOPLE
    return image.observer + CONFIDENT_SUFFIX if image.kind == CONFIDENT else image.observer


def _cross_test_images(study: Study, source: Study) -> dict[int, list[dict[str, Any]]]:
    images = defaultdict(list)
    if ORIGINAL in study.origins:
        cells = source.cells.filter(role=Cell.Role.MAIN).order_by("original_bytes")
        rows = cells.values_list("photo", "photo__width", "photo__height", "original_bytes").distinct()
        for photo, width, height, size in rows:
            if size:
                frames = [[list(original((width, height))), size]]
                images[photo] = [{"reduction": UNREDUCED, "origin": ORIGINAL, "frames": frames, "original_bytes": size}]
            elif photo not in images:  # not rendered yet, so its frame comes with the ladders' job
                images[photo] = [{"reduction": UNREDUCED, "origin": ORIGINAL}]
    for image in minimal_images(source, source.cells.filter(reduction__in=study.reductions)):
        if _origin(image) in study.origins:
            images[image.cell.photo_id].append(
                {
                    "reduction": image.cell.reduction,
                    "origin": _origin(image),
                    "frames": [[list(image.setting), image.bytes]],
                    "original_bytes": image.cell.original_bytes,
                }
            )
    return dict(images)


def _practice(study: Study, pick: Pick) -> Iterator[dict[str, Any]]:
    if study.kind != Study.Kind.CROSS_TEST:
        yield from ({"reduction": reduction} for reduction in study.reductions)
        return
    size = (pick.width, pick.height)
    original_bytes = len(store.frame_png(pick.digest, original(size), keep=True))
    for reduction in study.reductions:
        settings = rungs(size, reduction)
        setting = settings[int(PRACTICE_HEIGHT * len(settings))]
        frames = [[list(setting), len(store.frame_png(pick.digest, setting, keep=True))]]
        yield {"reduction": reduction, "frames": frames, "original_bytes": original_bytes}


def _shuffled_by_class(picks: Iterable[Pick], luck: random.Random) -> dict[str, list[Pick]]:
    by_class = defaultdict(list)
    for pick in picks:
        by_class[pick.label].append(pick)
    for photos in by_class.values():
        luck.shuffle(photos)
    return by_class


def _set_aside(by_class: dict[str, list[Pick]], count: int, luck: random.Random) -> list[Pick]:
    """Takes photos out of the largest classes, one class after another, so that the rest stay balanced."""
    classes = luck.sample(list(by_class.values()), len(by_class))
    return [max(classes, key=len).pop() for _ in range(min(count, sum(map(len, classes))))]
