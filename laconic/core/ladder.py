"""The ladder: the fixed run of frames from void to original."""

import numpy as np
from PIL import Image

from laconic.core.reductions import ALL_LEVELS, AXES, Setting, Size, original, render

DEFAULT_STEPS = 20
COLOUR_LEVELS = (2, 3, 4, 5, 6, 8, 12, 16, 32, ALL_LEVELS)

# How each quantity grows from the first enhancement (0) to the last (1): geometrically between these knots.
# A knot gives it as a power of its full value, so that small photos get the same shape of ladder. The last
# stretch is steep because nearly everyone has answered by then.
Knots = dict[float, float]
WINDOW: dict[str, Knots] = {"crop": {0: 0.47, 1: 1}, "combined": {0: 0.82, 0.8: 0.985, 1: 1}}
SCALE: dict[str, Knots] = {"resolution": {0: 0.2, 0.85: 0.7, 1: 1}, "combined": {0: 0.47, 0.85: 0.75, 1: 1}}
LEVELS: dict[str, Knots] = {"combined": {0: 0.25, 0.85: 0.55, 1: 1}}  # from four: three would turn mid-tones grey


def void(size: Size, reduction: str) -> Setting:
    least = _centred(size, 1)._replace(scale=1, levels=1)
    return original(size)._replace(**{axis: getattr(least, axis) for axis in AXES[reduction]})


def rungs(size: Size, reduction: str, steps: int = DEFAULT_STEPS) -> list[Setting]:
    """The settings of each enhancement, ending on the original. Some may render alike."""
    if reduction == "colour":
        return [original(size)._replace(levels=levels) for levels in colour_levels(steps)]
    long_side = max(size)
    return [
        _centred(size, _grown(WINDOW.get(reduction), long_side, along))._replace(
            scale=_grown(SCALE.get(reduction), long_side, along),
            levels=_grown(LEVELS.get(reduction), ALL_LEVELS, along),
        )
        for along in _evenly(steps)
    ]


def colour_levels(steps: int) -> list[int]:
    last = len(COLOUR_LEVELS) - 1
    return sorted({COLOUR_LEVELS[round(along * last)] for along in _evenly(steps)})


def ladder(source: Image.Image, reduction: str, steps: int = DEFAULT_STEPS) -> list[Setting]:
    """The void, then each rung that shows something new. The last is always the original's setting."""
    settings = [void(source.size, reduction)]
    shown = render(source, settings[0])
    for setting in rungs(source.size, reduction, steps):
        image = render(source, setting)
        if image != shown:
            settings.append(setting)
            shown = image
    settings[-1] = original(source.size)  # the same pixels, if the last rungs were dropped
    return settings


def _evenly(steps: int) -> list[float]:
    return np.linspace(1, 0, steps)[::-1].tolist()  # from 1, so that a single step is the original


def _grown(knots: Knots | None, full: int, along: float) -> int:
    return full if knots is None else round(full ** float(np.interp(along, list(knots), list(knots.values()))))


def _centred(size: Size, window: int) -> Setting:
    """The original, cropped about its centre in its own proportions, to a long side of `window`."""
    width, height = (max(1, round(side * window / max(size))) for side in size)
    left, top = (size[0] - width + 1) // 2, (size[1] - height + 1) // 2
    return original(size)._replace(left=left, top=top, right=left + width, bottom=top + height)
