"""Renders a cell's frames ahead of need, and counts their bytes."""

from typing import Any

from experiments.domain.base import store
from experiments.models import Cell
from experiments.models.studies import UNREDUCED
from laconic.core.descendants import descendant, is_descendant, split_origin
from laconic.core.fixed_levels import level_number, offered
from laconic.core.reductions import AnySetting, extent, original, setting_from


def first_setting(cell: Cell) -> AnySetting:
    """Of a reduced cell whose frames are yet to be rendered."""
    parent, name = split_origin(cell.origin)
    if name:
        image = Cell.objects.get(study=cell.study_id, photo=cell.photo_id, reduction=cell.reduction, origin=parent)
        [(setting, _)] = ensure_frames(image)
        return descendant(extent(cell.photo.size, setting), name)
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
        is_fixed_level = cell.reduction != UNREDUCED and cell.study.traits.has_fixed_levels
        if has_one_frame := is_fixed_level or is_descendant(cell.origin):
            settings.insert(0, first_setting(cell))  # the original is rendered only to be counted
        elif cell.reduction != UNREDUCED:
            reduction = cell.study.reduction(cell.reduction)
            settings = reduction.ladder(store.source(photo.digest), cell.study.ladder_steps, cell.focus)
        frames: list[Any] = [[list(s), len(store.frame_png(photo.digest, s, keep=True))] for s in settings]
        cell.frames, cell.original_bytes = frames[:1] if has_one_frame else frames, frames[-1][1]
        # Not over the void of a cell that was erased meanwhile.
        unrendered = Cell.objects.filter(pk=cell.pk).exclude(role=Cell.Role.ERASED)
        unrendered.update(frames=cell.frames, original_bytes=cell.original_bytes)
    return [(setting_from(setting), size) for setting, size in cell.frames]


def opening_frames(cell: Cell) -> list[tuple[AnySetting, int]]:
    """Enough to begin a trial on a cell that the worker has not come to. Others wait meanwhile, so usually one frame.

    A plug-in's ladder is rendered whole, since it could fail at any frame."""
    if cell.reduction == UNREDUCED or cell.reduction in cell.study.plugin_reductions:
        return ensure_frames(cell)
    setting = first_setting(cell)
    return [(setting, len(store.render_png(cell.photo.digest, setting)))]
