import math
from decimal import Decimal

import numpy as np
from PIL import Image

from laconic.core.reductions.base import gettext_noop
from laconic.core.reductions.graded import Graded
from laconic.core.reductions.measures import BYTES, LEVEL, RATIO

# A Gaussian halves the amplitude at a frequency of this much over its standard deviation: √(2 ln 2) / 2π.
HALF_AMPLITUDE = 0.18739
PEAK = 4096  # the kernel's middle weight


class Blur(Graded):
    """Pillow's own Gaussian is an approximation by boxes, which has changed between its releases."""

    name = "blur"
    title = gettext_noop("Focusing")
    description = "a Gaussian blur"
    unit = "cycles per long side"
    measures = (LEVEL, BYTES, RATIO)
    levels = (1, 1.5, 2, 2.5, 3, 3.6, 4.3, 5, 6, 7, 8.5, 10, 12, 15, 18, 23, 30, 42, 64, 256)

    def at_level(self, image: Image.Image, level: float, seed: int) -> Image.Image:
        kernel = _kernel(HALF_AMPLITUDE * max(image.size) / level, max(image.size))
        down, across = _weights(kernel, image.height), _weights(kernel, image.width)
        # All are whole numbers below 2**53, so these sums are exact in whatever order they are added up.
        sums = down @ np.asarray(image, float).transpose(2, 0, 1).copy() @ across.T
        totals = np.outer(down.sum(axis=1), across.sum(axis=1))
        return Image.fromarray(np.floor(sums / totals + 0.5).astype(np.uint8).transpose(1, 2, 0))


def _kernel(deviation: float, length: int) -> np.ndarray:
    """Whole weights by distance. Decimal's exp is correctly rounded, where the platform's need not be."""
    reach = min(length, math.ceil(min(4.5 * deviation, length)))
    weights = [round(PEAK * Decimal(-0.5 * (x / deviation) * (x / deviation)).exp()) for x in range(reach)]
    return np.array(weights + [0] * (length - reach), float)


def _weights(kernel: np.ndarray, side: int) -> np.ndarray:
    """Each pixel's weight in each other's mean. Nothing is assumed beyond the edge: the mean is of what is there."""
    places = np.arange(side)
    return kernel[abs(places[:, None] - places)]
