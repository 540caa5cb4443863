"""Renders a cell's frames ahead of need, and counts their bytes."""

from experiments.domain.base import store
from experiments.models import Cell
from experiments.models.studies import UNREDUCED
from laconic.core.reductions import AnySetting, original, setting_from


def ensure_frames(cell: Cell) -> list[tuple[AnySetting, int]]:
    """The cell's frames with their bytes. Rendering is repeatable, so it is harmless when two do it at once."""
    if cell.frames is None:
        cell.study.check_encoder()
        photo = cell.photo
        settings: list[AnySetting] = [original(photo.size)]
        if cell.reduction != UNREDUCED:
            reduction = cell.study.reduction(cell.reduction)
            settings = reduction.ladder(store.source(photo.digest), cell.study.ladder_steps, cell.focus)
        cell.frames = [[list(s), len(store.frame_png(photo.digest, s, keep=True))] for s in settings]
        cell.original_bytes = cell.frames[-1][1]
        Cell.objects.filter(pk=cell.pk).update(frames=cell.frames, original_bytes=cell.original_bytes)
    return [(setting_from(setting), size) for setting, size in cell.frames]
