"""Renders a cell's frames ahead of need, and counts their bytes."""

from experiments.domain.base import store
from experiments.models import Cell
from experiments.models.studies import UNREDUCED
from laconic.core.ladder import ladder
from laconic.core.reductions import Setting, original


def ensure_frames(cell: Cell) -> list[tuple[Setting, int]]:
    """The cell's frames with their bytes. Rendering is repeatable, so it is harmless when two do it at once."""
    if cell.frames is None:
        cell.study.check_encoder()
        photo = cell.photo
        if cell.reduction == UNREDUCED:
            settings = [original(photo.size)]
        else:
            settings = ladder(store.source(photo.digest), cell.reduction, cell.study.ladder_steps)
        cell.frames = [[list(s), len(store.frame_png(photo.digest, s, keep=True))] for s in settings]
        cell.original_bytes = cell.frames[-1][1]
        Cell.objects.filter(pk=cell.pk).update(frames=cell.frames, original_bytes=cell.original_bytes)
    return [(Setting(*setting), size) for setting, size in cell.frames]
