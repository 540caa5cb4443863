"""One photo's ladders, for the figure that shows a paper's readers what participants saw."""

from itertools import chain
from typing import Any

from django.core.files.storage import default_storage
from django.db.models import Count

from experiments.domain.base import store
from experiments.domain.play.frames import ensure_frames
from experiments.models import Cell, Study
from laconic.core.fixed_levels import level_number
from laconic.core.reductions import in_order, parse_setting


def example_ladders(study: Study) -> list[dict[str, Any]]:
    """A row for each frame. The photo is the first that has a licence, since the figure is meant for print."""
    if study.traits.draws_on_source:
        return []
    rendered = study.cells.main().filter(frames__isnull=False)
    photos = rendered.values("photo", "photo__digest").annotate(ladders=Count("pk")).order_by("-ladders", "photo")
    # No number needs a photo's file, so one that the store has lost must not cost the study its results.
    candidates = chain(photos.exclude(photo__licence=""), photos.filter(photo__licence=""))
    stored = (each for each in candidates if default_storage.exists(store.source_name(each["photo__digest"])))
    if not (chosen := next(stored, None)):
        return []
    cells = rendered.filter(photo=chosen["photo"]).select_related("photo").order_by("origin")
    return [
        {
            "reduction": cell.reduction,
            "step": step,
            "setting": str(setting),
            "description": study.reduction(cell.reduction).describe(cell.photo.size, setting),
            "bytes": size,
            "photo": cell.photo_id,
            "credit": cell.photo.credit,
            "digest": cell.photo.digest,
        }
        for name in in_order(cell.reduction for cell in cells)
        for cell in cells
        if cell.reduction == name
        for step, (setting, size) in enumerate(ensure_frames(cell), _first_step(study, cell))
    ]


def _first_step(study: Study, cell: Cell) -> int:
    return level_number(cell.origin) if study.traits.has_fixed_levels else 0


def with_images(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [row | {"image": store.frame(row["digest"], parse_setting(row["setting"]))} for row in rows]
