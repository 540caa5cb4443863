"""The images that a cross-test can show: its source's minimal images, as they stand now, and the originals.

For the recognition gap, it shows their descendants too."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from django.db.models import QuerySet

from experiments.domain.results.human_images import representatives
from experiments.models import Cell, MachineResult, Study
from experiments.models.studies import CONFIDENT_SUFFIX, ORIGINAL, PEOPLE, UNREDUCED
from laconic.core.descendants import descendant_origin, descendants
from laconic.core.reductions import Size, is_blank, original, parse_setting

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
    for name, readable in source.classifier_names.items():
        origins |= {name + suffix: f"{readable}: {kind} images" for kind, suffix in SUFFIXES.items()}
    return origins


def photos_with_images(study: Study) -> set[int]:
    cells = _source_cells(study)
    if ORIGINAL in study.origins:
        return set(cells.values_list("photo", flat=True))
    return set(images_of(study, list(cells.values_list("photo", flat=True).distinct())))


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
    by_id = cells.select_related("photo").defer("frames").in_bulk()
    for cell_id, origin, setting, size in found:
        cell = by_id[cell_id]
        if not is_blank(cell.photo.size, parse_setting(setting)):  # as an earlier search may have stored
            images[cell.photo_id].append(Stimulus(cell.reduction, origin, setting, size, cell.original_bytes))
    return images


def with_descendants(size: Size, images: list[Stimulus]) -> list[Stimulus]:
    """Each of a photo's images, followed by its five descendants if it has any. A worker renders those later."""
    shown = []
    for image in images:
        five = descendants(size, parse_setting(image.setting) if image.setting else original(size))
        shown += [image, *(Stimulus(image.reduction, descendant_origin(image.origin, name)) for name in five)]
    return shown


def _source_cells(study: Study) -> QuerySet[Cell]:
    return Cell.objects.main().filter(study=study.source_id, reduction__in=study.reductions)


def _machine_results(study: Study, cells: QuerySet[Cell]) -> Iterator[tuple[str, QuerySet[MachineResult]]]:
    """For each kind of minimal image, the results that have one and whose classifier is chosen."""
    for kind, suffix in SUFFIXES.items():
        names = [origin.removesuffix(suffix) for origin in study.origins if origin.endswith(suffix)]
        results = MachineResult.objects.filter(cell__in=cells, observer__name__in=names)
        yield kind, results.exclude(**{f"{kind}_setting": ""})
