"""Reductions along the axes of a Setting: any mix of cropping, lower resolution and fewer colour levels."""

import math
from functools import cache
from typing import ClassVar

import numpy as np
from PIL import Image

from laconic.core.reductions import box_filter
from laconic.core.reductions.base import DEFAULT_STEPS, Reduction, evenly
from laconic.core.reductions.measures import BYTES, RATIO, RAW_BITS
from laconic.core.reductions.settings import ALL_LEVELS, EDGES, Point, Setting, Size, is_valid, original, rendered_size

# How a quantity grows from the first enhancement (0) to the last (1): geometrically between these knots.
# A knot gives it as a power of its full value, so that small photos get the same shape of ladder.
Knots = dict[float, float]
_GLUE = "\N{NO-BREAK SPACE}"


class Axial(Reduction):
    """A subclass gives knots for the quantities that it reduces. The others stay as in the original."""

    measures = (BYTES, RATIO, RAW_BITS)
    window: ClassVar[Knots] = {}  # the crop's long side
    scale: ClassVar[Knots] = {}
    levels: ClassVar[Knots] = {}

    def __init__(self) -> None:
        self.axes = self.axes or (
            EDGES * bool(self.window) + ("scale",) * bool(self.scale) + ("levels",) * bool(self.levels)
        )

    def void(self, size: Size, focus: Point | None = None) -> Setting:
        least = _cropped(size, 1, focus)._replace(scale=1, levels=1)
        return original(size)._replace(**{axis: getattr(least, axis) for axis in self.axes})

    def original(self, size: Size) -> Setting:
        return original(size)

    def rungs(self, size: Size, steps: int = DEFAULT_STEPS, focus: Point | None = None) -> list[Setting]:
        long_side = max(size)
        return [
            _cropped(size, _grown(self.window, long_side, along), focus)._replace(
                scale=_grown(self.scale, long_side, along), levels=_grown(self.levels, ALL_LEVELS, along)
            )
            for along in evenly(steps)
        ]

    def unit_steps(self, size: Size, setting: Setting) -> list[Setting]:
        return [step for axis in self.axes if (step := unit_step(size, setting, axis))]

    def render(self, source: Image.Image, setting: Setting) -> Image.Image:
        return render_setting(source, setting)

    def describe(self, size: Size, setting: Setting) -> str:
        width, height = rendered_size(size, setting)
        levels = "" if setting.levels == ALL_LEVELS else f", {setting.levels}{_GLUE}level{'s' * (setting.levels > 1)}"
        return f"{width}{_GLUE}×{_GLUE}{height}{_GLUE}px{levels}"


def render_setting(source: Image.Image, setting: Setting) -> Image.Image:
    """Crop, then lower the resolution, then the colour."""
    box = setting.left, setting.top, setting.right, setting.bottom
    image = box_filter.shrink(source.crop(box), rendered_size(source.size, setting))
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


def _grown(knots: Knots, full: int, along: float) -> int:
    return round(full ** float(np.interp(along, list(knots), list(knots.values())))) if knots else full


def _cropped(size: Size, window: int, focus: Point | None) -> Setting:
    """The original, cropped in its own proportions to a long side of `window`, and shifted to stay inside the photo."""
    width, height = (max(1, round(side * window / max(size))) for side in size)
    x, y = (focus[0] + 0.5, focus[1] + 0.5) if focus else (size[0] / 2, size[1] / 2)
    left = min(max(0, math.floor(x - width / 2 + 0.5)), size[0] - width)
    top = min(max(0, math.floor(y - height / 2 + 0.5)), size[1] - height)
    return original(size)._replace(left=left, top=top, right=left + width, bottom=top + height)


@cache
def _colour_table(levels: int) -> list[int]:
    """Each 8-bit value's nearest level, once for each channel."""
    if levels == 1:
        return [128] * 256 * 3
    gaps = levels - 1
    nearest = (2 * np.arange(256) * gaps + 255) // 510
    return ((510 * nearest + gaps) // (2 * gaps)).tolist() * 3
