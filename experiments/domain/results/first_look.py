"""Minimal images side by side, for a study that has too few participants for statistics."""

from collections import Counter
from typing import NamedTuple

from django.db.models import Count, Exists, OuterRef

from experiments.domain.results.human_images import recognitions
from experiments.domain.results.minimal_images import HUMAN, ListedImage, minimal_images
from experiments.models import Cell, MachineResult, Study, Trial
from laconic.analysis.terms import FEWEST, MINIMAL, PEOPLE
from laconic.core.reductions.measures import BYTES

PHOTOS_SHOWN = 6


class Place(NamedTuple):
    observer: str  # PEOPLE, or a classifier's name
    image: ListedImage | None
    is_pending: bool  # its search is still to come


class Strip(NamedTuple):
    cell: Cell
    places: list[Place]
    counts_bytes: bool  # whether they are one of the reduction's measures


def first_look(study: Study) -> list[Strip]:
    """Photos that somebody has recognised. There are none once the study has enough participants for intervals."""
    if study.is_draft or not study.traits.makes_minimal_images or _has_enough_people(study):
        return []
    recognised = study.cells.filter(pk__in=recognitions(study).values("cell"))
    searched = set(MachineResult.objects.filter(cell__in=recognised).values_list("cell", "observer__name"))
    fullest_first = recognised.alias(searches=Count("machine_results")).order_by("-searches", "photo_id", "pk")
    cells = _varied(list(fullest_first.select_related("photo").defer("frames")))
    images = {
        (image.cell.pk, image.observer): image
        for image in minimal_images(study, study.cells.filter(pk__in=[cell.pk for cell in cells]))
        if image.kind in (HUMAN, MINIMAL)
    }
    machines = [observer.name for observer in study.observers.all() if observer.searches]

    def strip(cell: Cell) -> Strip:
        places = [Place(PEOPLE, images.get((cell.pk, PEOPLE)), is_pending=False)]
        places += [Place(name, images.get((cell.pk, name)), (cell.pk, name) not in searched) for name in machines]
        return Strip(cell, places, BYTES in study.reduction(cell.reduction).measures)

    return [strip(cell) for cell in cells]


def _has_enough_people(study: Study) -> bool:
    has_played = Exists(Trial.objects.attempts().filter(session=OuterRef("pk")))
    return study.sessions.filter(has_played)[:FEWEST].count() == FEWEST


def _varied(cells: list[Cell]) -> list[Cell]:
    """One of each reduction, before a second of any."""
    turns: dict[int, int] = {}
    taken: Counter[str] = Counter()
    for cell in cells:
        turns[cell.pk] = taken[cell.reduction]
        taken[cell.reduction] += 1
    return sorted(cells, key=lambda cell: turns[cell.pk])[:PHOTOS_SHOWN]
