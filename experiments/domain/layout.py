"""Turns a draft's settings into its cells."""

import random
from collections import defaultdict
from itertools import chain

from experiments.models import Cell, Photo, Study
from experiments.models.studies import UNREDUCED


def plan_cells(study: Study) -> list[Cell]:
    """The cells that the study's settings give, unsaved. The same photos and seed give the same cells."""
    draw = random.Random(study.seed)
    by_class = _shuffled_by_class(study, draw)
    aside = _set_aside(by_class, study.practice_trials + study.catch_trials, draw)
    practice, catch = aside[: study.practice_trials], aside[study.practice_trials :]
    main = chain.from_iterable(photos[: study.photos_per_class] for photos in by_class.values())

    def cell(photo: Photo, reduction: str, role: str) -> Cell:
        return Cell(study=study, photo=photo, label=photo.label, reduction=reduction, role=role, lottery=draw.random())

    return [
        *(cell(photo, reduction, Cell.Role.MAIN) for photo in main for reduction in study.reductions),
        *(cell(photo, reduction, Cell.Role.PRACTICE) for photo in practice for reduction in study.reductions),
        *(cell(photo, UNREDUCED, Cell.Role.CATCH) for photo in catch),
    ]


def _shuffled_by_class(study: Study, draw: random.Random) -> dict[str, list[Photo]]:
    names = study.class_set.classes.values("name")
    by_class = defaultdict(list)
    for photo in study.collection.photos.filter(is_retired=False, label__in=names).only("label").order_by("digest"):
        by_class[photo.label].append(photo)
    for photos in by_class.values():
        draw.shuffle(photos)
    return by_class


def _set_aside(by_class: dict[str, list[Photo]], count: int, draw: random.Random) -> list[Photo]:
    """Takes photos out of the largest classes, one class after another, so that the rest stay balanced."""
    classes = draw.sample(list(by_class.values()), len(by_class))
    aside = []
    for _ in range(min(count, sum(map(len, classes)))):
        aside.append(max(classes, key=len).pop())
    return aside
