"""Turns a draft's settings into its cells. The same photos and seed give the same cells."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from experiments.domain.base import store
from experiments.domain.base.access import why_source_is_barred
from experiments.domain.design import factors
from experiments.domain.design.cross_tests import Stimulus, images_of, photos_with_images, with_descendants
from experiments.models import Cell, Study
from experiments.models.photos import focus_at
from experiments.models.studies import UNREDUCED
from laconic.core.factors import condition_of
from laconic.core.fixed_levels import level_name
from laconic.core.reductions import original, parse_setting, refusal

# How far up the ladder or the levels a practice trial's one frame is: plainly reduced, yet easy to name.
PRACTICE_HEIGHT = 0.75


class Pick(NamedTuple):
    """A photo, with the label and facts that it will have in the study."""

    id: int
    label: str
    digest: str
    width: int
    height: int
    attributes: dict[str, str]
    item: str
    focus_x: int | None
    focus_y: int | None

    @property
    def met_as(self) -> str | int:
        """What a person meets only once."""
        return self.item or self.id


class Draw(NamedTuple):
    main: list[Pick]
    practice: list[Pick]
    catch: list[Pick]
    lacking_factors: int  # photos that could not be main ones, for want of a value

    @property
    def digests(self) -> set[str]:
        return {pick.digest for pick in self.main + self.practice + self.catch}


def digests_of(study: Study) -> set[str]:
    """The pictures that the study shows, or as a draft would show."""
    return draw_photos(study).digests if study.is_draft else set(study.cells.values_list("photo__digest", flat=True))


def draw_photos(study: Study) -> Draw:
    luck = random.Random(study.seed)
    if why_source_is_barred(study):
        return Draw(main=[], practice=[], catch=[], lacking_factors=0)
    if study.source:
        cells = study.source.cells.filter(photo__is_retired=False).order_by("photo__digest")
        rows = cells.values_list("photo", "label", "photo__digest", "photo__width", "photo__height", *Cell.FACTS)
        rows = rows.distinct()
        picks, usable = [Pick(*row) for row in rows], photos_with_images(study)
        by_class = _shuffled_by_class((pick for pick in picks if pick.id in usable), luck)
        spare = _shuffled_by_class((pick for pick in picks if pick.id not in usable), luck)
    else:
        photos = study.collection.photos.filter(is_retired=False, label__in=study.class_set.classes.values("name"))
        by_class = _shuffled_by_class(map(Pick._make, photos.order_by("digest").values_list(*Pick._fields)), luck)
        spare = {}
    lacking_factors = _move_lacking(study, by_class, spare)
    count = study.practice_trials + study.catch_trials
    in_use = {pick.item for picks in by_class.values() for pick in picks} - {""}
    spare = {label: [pick for pick in picks if pick.item not in in_use] for label, picks in spare.items()}
    aside = _set_aside(spare, count, luck)
    aside += _set_aside(by_class, count - len(aside), luck)
    main = [pick for picks in by_class.values() for pick in factors.sample(study, picks)]
    return Draw(main, aside[: study.practice_trials], aside[study.practice_trials :], lacking_factors)


def _move_lacking(study: Study, by_class: dict[str, list[Pick]], spare: dict[str, list[Pick]]) -> int:
    """A photo with no value for some factor is in no condition, which suits practice and catch trials."""
    moved, design = 0, study.design_factors
    for label, picks in by_class.items() if design else ():
        lacking = [pick for pick in picks if not condition_of(pick.attributes, design)]
        picks[:] = [pick for pick in picks if condition_of(pick.attributes, design)]
        spare[label] = spare.get(label, []) + lacking
        moved += len(lacking)
    return moved


def main_stimuli(study: Study, draw: Draw) -> dict[int, list[Stimulus]]:
    """By photo id."""
    photos = [pick.id for pick in draw.main]
    if study.source:
        images = images_of(study, photos)
        for pick in draw.main if study.shows_descendants else ():
            images[pick.id] = with_descendants((pick.width, pick.height), images[pick.id])
        return images
    if study.traits.has_fixed_levels:
        shown = [Stimulus(name, level_name(number)) for name, numbers in _levels(study).items() for number in numbers]
    else:
        shown = list(map(Stimulus, study.reductions))
    return dict.fromkeys(photos, shown)


def _levels(study: Study) -> dict[str, list[int]]:
    """Readiness tells of a reduction that is left out here."""
    return {name: study.levels_of(name) for name in study.reductions if not refusal(name)}


def plan_cells(study: Study) -> list[Cell]:
    """The study's cells, unsaved."""
    draw, luck = draw_photos(study), random.Random(study.seed)
    stimuli, design = main_stimuli(study, draw), study.design_factors

    def cell(pick: Pick, role: str, shown: Stimulus) -> Cell:
        return Cell(
            study=study,
            photo_id=pick.id,
            label=pick.label,
            role=role,
            reduction=shown.reduction,
            origin=shown.origin,
            condition=condition_of(pick.attributes, design) if role == Cell.Role.MAIN else "",
            frames=[[list(parse_setting(shown.setting)), shown.bytes]] if shown.setting else None,
            original_bytes=shown.original_bytes,
            lottery=luck.random(),
            **{fact: getattr(pick, fact) for fact in Cell.FACTS},
        )

    return [
        *(cell(pick, Cell.Role.MAIN, shown) for pick in draw.main for shown in stimuli[pick.id]),
        *(cell(pick, Cell.Role.PRACTICE, shown) for pick in draw.practice for shown in _practice(study, pick)),
        *(cell(pick, Cell.Role.CATCH, Stimulus(UNREDUCED)) for pick in draw.catch),
    ]


def _practice(study: Study, pick: Pick) -> Iterator[Stimulus]:
    if study.traits.has_fixed_levels:
        for name, numbers in _levels(study).items():
            yield Stimulus(name, level_name(numbers[int(PRACTICE_HEIGHT * len(numbers))]))
        return
    if not study.source:
        yield from map(Stimulus, study.reductions)
        return
    size = (pick.width, pick.height)
    original_bytes = len(store.frame_png(pick.digest, original(size), keep=True))
    focus = focus_at(pick.focus_x, pick.focus_y)
    for reduction in study.reductions:
        settings = study.reduction(reduction).rungs(size, study.source.ladder_steps, focus)
        setting = settings[int(PRACTICE_HEIGHT * len(settings))]
        yield Stimulus(
            reduction, "", str(setting), len(store.frame_png(pick.digest, setting, keep=True)), original_bytes
        )


def _shuffled_by_class(picks: Iterable[Pick], luck: random.Random) -> dict[str, list[Pick]]:
    by_class = defaultdict(list)
    for pick in picks:
        by_class[pick.label].append(pick)
    for photos in by_class.values():
        luck.shuffle(photos)
        # An item's versions come together, so that a sample takes whole items.
        places: dict[str | int, int] = {}
        photos.sort(key=lambda pick: places.setdefault(pick.met_as, len(places)))
    return by_class


def _set_aside(by_class: dict[str, list[Pick]], count: int, luck: random.Random) -> list[Pick]:
    """Takes photos out of the largest classes, one class after another, so that the rest stay balanced.

    Everybody meets these, so an item's other versions go with it. A photo without an item costs less, and goes first.
    """
    classes, aside = luck.sample(list(by_class.values()), len(by_class)), list[Pick]()
    while len(aside) < count and any(classes):
        largest = max(classes, key=len)
        aside.append(taken := next((pick for pick in reversed(largest) if not pick.item), largest[-1]))
        for picks in classes if taken.item else [largest]:
            picks[:] = [pick for pick in picks if pick.met_as != taken.met_as]
    return aside
