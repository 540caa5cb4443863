"""Settings, and the reduced images that they name."""

from functools import cache
from typing import NamedTuple

import numpy as np
from PIL import Image

from laconic.core.errors import LaconicError

Size = tuple[int, int]
ALL_LEVELS = 256


class Setting(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int
    scale: int
    levels: int

    def __str__(self) -> str:
        return ",".join(map(str, self))


EDGES = ("left", "top", "right", "bottom")
# The fields of a setting that each reduction may change.
AXES: dict[str, tuple[str, ...]] = {
    "crop": EDGES,
    "colour": ("levels",),
    "resolution": ("scale",),
    "combined": (*EDGES, "scale", "levels"),
}
REDUCTIONS = tuple(AXES)


def parse_setting(text: str) -> Setting:
    try:
        return Setting(*map(int, text.split(",")))
    except (TypeError, ValueError):
        raise LaconicError(f"A setting is six whole numbers, L,T,R,B,SCALE,LEVELS, and {text!r} is not.") from None


def original(size: Size) -> Setting:
    """The setting that leaves a source of this size as it is."""
    return Setting(0, 0, *size, max(size), ALL_LEVELS)


def is_valid(size: Size, setting: Setting) -> bool:
    return (
        0 <= setting.left < setting.right <= size[0]
        and 0 <= setting.top < setting.bottom <= size[1]
        and 1 <= setting.scale <= max(size)
        and 1 <= setting.levels <= ALL_LEVELS
    )


def scaled(side: int, scale: int, long_side: int) -> int:
    """side × scale / long_side, rounded half up in integers, and at least one."""
    return max(1, (2 * side * scale + long_side) // (2 * long_side))


def rendered_size(size: Size, setting: Setting) -> Size:
    long_side = max(size)
    return (
        scaled(setting.right - setting.left, setting.scale, long_side),
        scaled(setting.bottom - setting.top, setting.scale, long_side),
    )


def is_blank(size: Size, setting: Setting) -> bool:
    """An image of one level or of one pixel. It shows nothing, so a right answer to it is luck."""
    return setting.levels == 1 or rendered_size(size, setting) == (1, 1)


def render(source: Image.Image, setting: Setting) -> Image.Image:
    """Crop, then lower the resolution, then the colour."""
    image = source.crop(setting[:4]).resize(rendered_size(source.size, setting), Image.Resampling.BOX)
    return image if setting.levels == ALL_LEVELS else image.point(_colour_table(setting.levels))


def unit_step(size: Size, setting: Setting, axis: str) -> Setting | None:
    """The smallest change of one field that takes away a level, row or column; None if nothing is left to take."""
    direction = 1 if axis in ("left", "top") else -1
    before = rendered_size(size, setting)
    step = setting
    while True:
        step = step._replace(**{axis: getattr(step, axis) + direction})
        if not is_valid(size, step):
            return None
        if axis == "levels" or rendered_size(size, step) != before:
            return step


@cache
def _colour_table(levels: int) -> list[int]:
    """Each 8-bit value's nearest level, once for each channel."""
    if levels == 1:
        return [128] * 256 * 3
    gaps = levels - 1
    nearest = (2 * np.arange(256) * gaps + 255) // 510
    return ((510 * nearest + gaps) // (2 * gaps)).tolist() * 3
