"""The one listing of a study's minimal images: people's representatives, and what each machine's search found."""

import builtins
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from operator import itemgetter
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils.text import slugify

from experiments.domain.base import store
from experiments.domain.results.human_images import HumanImage, representatives
from experiments.models import Cell, MachineResult, Study
from laconic.analysis.terms import CONFIDENT, MINIMAL, PEOPLE
from laconic.core.reductions import AnySetting, is_blank, parse_setting

HUMAN = "human"
CELLS_AT_ONCE = 500
IMAGE_PARTS = ("setting", "bytes", "blank_like")
IMAGE_OF = {kind: itemgetter(*(f"{kind}_{part}" for part in IMAGE_PARTS)) for kind in (MINIMAL, CONFIDENT)}
_slug = lru_cache(slugify)  # a few classifiers name very many files


class ListedImage(NamedTuple):
    cell: Cell  # with its photo loaded
    observer: str  # PEOPLE, or a classifier's name
    kind: str  # HUMAN, MINIMAL or CONFIDENT
    setting: AnySetting
    bytes: int
    blank_like: bool | None = None  # a machine's
    observer_id: int | None = None  # a machine's
    human: HumanImage | None = None  # people's: the trial, and how many right guesses it stands for

    @property
    def ratio(self) -> float | None:
        return self.bytes / self.cell.original_bytes if self.cell.original_bytes else None

    @property
    def is_blank(self) -> bool:
        return is_blank(self.cell.photo.size, self.setting)

    @property
    def file_name(self) -> str:
        """A relative path that is safe in a zip, and that no other image of the study has."""
        folder = PEOPLE if self.human else f"{_slug(self.observer)[-60:]}-{self.observer_id}/{self.kind}"
        return f"{folder}/{self.cell.reduction}/{self.cell.photo_id}.png"

    def png(self) -> builtins.bytes:
        return store.frame_png(self.cell.photo.digest, self.setting)


def minimal_images(
    study: Study, cells: QuerySet[Cell] | None = None, with_blanks: bool = False
) -> Iterator[ListedImage]:
    """Cell by cell: people's image, then each classifier's two. A cross-test makes none, as it only shows them.

    A blank is no minimal image. Searches once stored some, and only an export has them."""
    if not study.traits.makes_minimal_images:
        return
    chosen = study.cells.main()
    if cells is not None:
        chosen = chosen.filter(pk__in=cells.values("pk"))
    ids = iter(chosen.order_by("photo_id", "pk").values_list("pk", flat=True))
    while batch := list(islice(ids, CELLS_AT_ONCE)):
        # Not sorted again by the database, for which SQLite would go through every cell.
        loaded = Cell.objects.select_related("photo").defer("frames").in_bulk(batch)
        images = _of_cells(study, [loaded[pk] for pk in batch if pk in loaded])
        yield from (image for image in images if with_blanks or not image.is_blank)


def _of_cells(study: Study, cells: list[Cell]) -> Iterator[ListedImage]:
    people, machines = representatives(study, cells), defaultdict(list)
    # Rows, since a large study has too many results to make a model of each.
    results = MachineResult.objects.filter(cell__in=cells).order_by("observer_id")
    parts = [f"{kind}_{part}" for kind in IMAGE_OF for part in IMAGE_PARTS]
    for result in results.values("cell", "observer", "observer__name", *parts):
        machines[result["cell"]].append(result)
    for cell in cells:
        if human := people.get(cell.pk):
            yield ListedImage(cell, PEOPLE, HUMAN, parse_setting(human.setting), human.bytes, human=human)
        for result in machines[cell.pk]:
            name, observer_id = result["observer__name"], result["observer"]
            for kind, image_of in IMAGE_OF.items():
                setting, size, blank_like = image_of(result)
                if setting:
                    yield ListedImage(cell, name, kind, parse_setting(setting), size, blank_like, observer_id)
