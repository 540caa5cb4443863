"""Forecasts without a pilot: the draft's classifiers judge a sample of its photos, and then stand in for people."""

from collections import defaultdict
from collections.abc import Callable
from copy import copy
from functools import partial
from itertools import groupby
from math import ceil
from operator import attrgetter

import numpy as np
import pandas as pd

from experiments.domain.design.layout import plan_cells
from experiments.domain.play.frames import ensure_frames
from experiments.models import Cell, LadderScores, Photo, Study
from experiments.worker.observers import load_afresh
from experiments.worker.planning.evidence import Evidence
from experiments.worker.scoring import score_photo
from laconic.analysis.levels.thresholds import Scale
from laconic.analysis.planning import outlook, stand_ins
from laconic.analysis.planning.forecast import Answers
from laconic.analysis.planning.outlook import Outlook
from laconic.core.matched import climb, padded
from laconic.core.reductions.measures import Frame

SAMPLE = 100  # photos

Scored = list[LadderScores]  # one classifier's, for the cells of one reduction


def from_classifiers(draft: Study, report_progress: Callable[[float], None]) -> Evidence:
    """Nothing is stored but frames, since a draft's cells belong to its previews."""
    photos = _sample(draft)
    evidence, everyone = Evidence(len(photos)), list(draft.observers.all())
    observers = [observer for observer in everyone if not observer.is_chat_model]
    scored: dict[str, list[Scored]] = defaultdict(lambda: [[] for _ in observers])
    for place, observer in enumerate(observers):
        classifier = load_afresh(observer)
        for done, cells in enumerate(photos):
            report_progress((place + done / len(photos)) / len(observers))
            for scores in score_photo(observer, cells, classifier.probabilities):
                scored[scores.cell.reduction][place].append(scores)
    make = _at_levels if draft.traits.has_fixed_levels else _on_ladders
    for reduction in draft.reductions:
        for observer in everyone:
            if observer in observers:
                evidence.add(reduction, observer.name, partial(make, scored[reduction], observers.index(observer)))
            else:
                evidence.leave_out(reduction, observer.name, "no photo is sent to a chat model for a draft")
    return evidence


def _sample(draft: Study) -> list[list[Cell]]:
    """Each photo's cells, unsaved. They are the photos that the draft takes first."""
    sampled = copy(draft)
    sampled.photos_per_class = ceil(SAMPLE / draft.class_set.classes.count())
    cells = [cell for cell in plan_cells(sampled) if cell.role == Cell.Role.MAIN]
    photos = Photo.objects.in_bulk({cell.photo_id for cell in cells})
    for cell in cells:
        cell.photo = photos[cell.photo_id]
    return [list(own) for _, own in groupby(cells, attrgetter("photo_id"))]


def _on_ladders(scored: list[Scored], machine: int) -> Outlook:
    climbs = [climb([each.confidences for each in own], _is_right(own)) for own in scored]
    amounts = padded([_amounts(each.cell) for each in scored[machine]])
    crowds = stand_ins.on_ladders(climbs, machine, amounts, _items([each.cell for each in scored[machine]]))
    return outlook.on_ladders(climbs[machine], amounts, list(crowds))


def _at_levels(scored: list[Scored], machine: int) -> Outlook:
    cells = [each.cell for each in scored[machine]]
    study = cells[0].study
    count = len(study.levels_of(cells[0].reduction))
    amounts = np.reshape([_amounts(cell) for cell in cells], (-1, count))
    right = [np.reshape(_is_right(own), amounts.shape) for own in scored]
    photos, levels = np.indices(amounts.shape).reshape(2, -1)
    scale = Scale.of(amounts.ravel(), levels, 1 / study.class_set.classes.count())
    items = _items(cells[::count])
    answers = Answers(photos, amounts.ravel(), right[machine].ravel(), np.zeros_like(photos), items[photos])
    return outlook.at_levels(scale, answers, list(stand_ins.at_levels(right, machine, amounts, items)))


def _items(cells: list[Cell]) -> np.ndarray:
    """A number for each, which versions of one item share."""
    return pd.factorize(pd.Series([cell.item or cell.photo_id for cell in cells]))[0]


def _is_right(scored: Scored) -> list[list[bool]]:
    names = scored[0].cell.study.class_set.mapping().names
    return [[answer == names.index(each.cell.label) for answer in each.answers] for each in scored]


def _amounts(cell: Cell) -> list[float]:
    """In the reduction's default measure. NaN for none at all, as at some voids."""
    measure = cell.study.reduction(cell.reduction).measures[0]
    return [measure.of(Frame(cell.photo.size, *frame, cell.original_bytes)) or np.nan for frame in ensure_frames(cell)]
