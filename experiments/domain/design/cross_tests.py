"""The images that a cross-test can show: its source's minimal images, as they stand now, and the originals."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from django.db.models import QuerySet

from experiments.domain.results.human_images import recognitions, representatives
from experiments.models import Cell, MachineResult, Study
from experiments.models.studies import CONFIDENT_SUFFIX, ORIGINAL, PEOPLE, UNREDUCED

SUFFIXES = {"minimal": "", "confident": CONFIDENT_SUFFIX}


class Stimulus(NamedTuple):
    """What one cell shows of a photo. Without a setting, its frames are left to the worker."""

    reduction: str
    origin: str = ""
    setting: str = ""
    bytes: int = 0
    original_bytes: int | None = None


def origins_of(source: Study) -> dict[str, str]:
    """What a cross-test of this study can show, with a description of each."""
    origins = {PEOPLE: "People’s minimal images", ORIGINAL: "The originals"}
    for name in source.observers.values_list("name", flat=True):
        origins |= {name + suffix: f"{name}: {kind} images" for kind, suffix in SUFFIXES.items()}
    return origins


def photos_with_images(study: Study) -> set[int]:
    cells = _source_cells(study)
    if ORIGINAL in study.origins:
        return set(cells.values_list("photo", flat=True))
    photos = set()
    if PEOPLE in study.origins and study.source:
        photos = set(recognitions(study.source).filter(cell__in=cells).values_list("photo", flat=True).distinct())
    for _, results in _machine_results(study, cells):
        photos.update(results.values_list("cell__photo", flat=True).distinct())
    return photos


def images_of(study: Study, photos: list[int]) -> dict[int, list[Stimulus]]:
    cells = _source_cells(study).filter(photo__in=photos)
    found = []
    if PEOPLE in study.origins and study.source:
        people = representatives(study.source, cells)
        found += [(cell, PEOPLE, image.setting, image.bytes) for cell, image in people.items()]
    for kind, results in _machine_results(study, cells):
        rows = results.order_by("cell", "observer").values_list(
            "cell", "observer__name", f"{kind}_setting", f"{kind}_bytes"
        )
        found += [(cell, name + SUFFIXES[kind], setting, size) for cell, name, setting, size in rows]
    images: dict[int, list[Stimulus]] = defaultdict(list)
    if ORIGINAL in study.origins:
        images.update({photo: [Stimulus(UNREDUCED, ORIGINAL)] for photo in photos})
    facts = {row[0]: row[1:] for row in cells.values_list("pk", "photo", "reduction", "original_bytes")}
    for cell, origin, setting, size in found:
        photo, reduction, original_bytes = facts[cell]
        images[photo].append(Stimulus(reduction, origin, setting, size, original_bytes))
    return images


def _source_cells(study: Study) -> QuerySet[Cell]:
    return Cell.objects.main().filter(study=study.source_id, reduction__in=study.reductions)


def _machine_results(study: Study, cells: QuerySet[Cell]) -> Iterator[tuple[str, QuerySet[MachineResult]]]:
    """For each kind of minimal image, the results that have one and whose classifier is chosen."""
    for kind, suffix in SUFFIXES.items():
        names = [origin.removesuffix(suffix) for origin in study.origins if origin.endswith(suffix)]
        results = MachineResult.objects.filter(cell__in=cells, observer__name__in=names)
        yield kind, results.exclude(**{f"{kind}_setting": ""})
