"""Renders a cell's frames ahead of need, and counts their bytes."""

from typing import Any

from experiments.domain.base import store
from experiments.models import Cell
from experiments.models.studies import UNREDUCED
from laconic.core.fixed_levels import level_number, offered
from laconic.core.reductions import AnySetting, original, setting_from


def first_setting(cell: Cell) -> AnySetting:
    """Of a reduced cell whose frames are yet to be rendered."""
    reduction = cell.study.reduction(cell.reduction)
    if cell.study.traits.has_fixed_levels:
        return offered(reduction, cell.photo.size, cell.focus)[level_number(cell.origin)]
    return reduction.void(cell.photo.size, cell.focus)


def ensure_frames(cell: Cell) -> list[tuple[AnySetting, int]]:
    """The cell's frames with their bytes. Rendering is repeatable, so it is harmless when two do it at once."""
    if cell.frames is None:
        cell.study.check_encoder()
        photo = cell.photo
        settings: list[AnySetting] = [original(photo.size)]
        if is_fixed_level := cell.reduction != UNREDUCED and cell.study.traits.has_fixed_levels:
            settings.insert(0, first_setting(cell))  # the original is rendered only to be counted
        elif cell.reduction != UNREDUCED:
            reduction = cell.study.reduction(cell.reduction)
            settings = reduction.ladder(store.source(photo.digest), cell.study.ladder_steps, cell.focus)
        frames: list[Any] = [[list(s), len(store.frame_png(photo.digest, s, keep=True))] for s in settings]
        cell.frames, cell.original_bytes = frames[:1] if is_fixed_level else frames, frames[-1][1]
        Cell.objects.filter(pk=cell.pk).update(frames=cell.frames, original_bytes=cell.original_bytes)
    return [(setting_from(setting), size) for setting, size in cell.frames]
