"""Shrinks an image with the box filter of Pillow 13.1, whichever Pillow is installed.

Frames that people saw are rendered again from their settings, so they must not change with an upgrade. Pillow is
faster than the arithmetic here, and is used for as long as the two agree.
"""

import hashlib
from functools import cache

import numpy as np
from PIL import Image

from laconic.core.reductions.settings import Size

_PRECISION = 22  # bits of a weight


def shrink(image: Image.Image, size: Size) -> Image.Image:
    """One direction at a time. Each is rounded to 8 bits, so their order matters, and Pillow has changed its own."""
    one_way = _by_pillow if pillow_agrees() else _by_hand
    rows_first = image.height - size[1] > 2 * (image.width - size[0])
    halfway = (image.width, size[1]) if rows_first else (size[0], image.height)
    return one_way(one_way(image, halfway), size)


def _by_pillow(image: Image.Image, size: Size) -> Image.Image:
    return image if size == image.size else image.resize(size, Image.Resampling.BOX)


def _by_hand(image: Image.Image, size: Size) -> Image.Image:
    axis, length = (1, size[0]) if size[1] == image.height else (0, size[1])
    pixels = np.asarray(image, float)
    sums = np.tensordot(_weights(pixels.shape[axis], length), pixels, (1, axis))  # of whole numbers, so exact
    means = (sums.astype(np.int64) + 2 ** (_PRECISION - 1)) >> _PRECISION
    return Image.fromarray(np.moveaxis(means, 0, axis).clip(0, 255).astype(np.uint8))


@cache
def pillow_agrees() -> bool:
    """Tried on noise, at sizes where an edge falls on a pixel's centre and a mean on a half, and at others."""
    probe = Image.frombytes("RGB", (60, 42), hashlib.shake_128(b"probe").digest(60 * 42 * 3))
    sizes = [(width, 42) for width in (1, 7, 8, 24, 30, 40, 59)] + [(60, height) for height in (1, 4, 5, 12, 21, 28)]
    return all(_by_pillow(probe, size) == _by_hand(probe, size) for size in sizes)


def _weights(before: int, after: int) -> np.ndarray:
    """Shaped (after, before). Each new pixel is the mean of the old ones whose centres lie in it."""
    scale = before / after
    centres, old = (np.arange(after)[:, None] + 0.5) * scale, np.arange(before)
    offsets = (old - centres + 0.5) * (1 / scale)
    near = (old >= (centres - scale / 2 + 0.5).astype(int)) & (old < (centres + scale / 2 + 0.5).astype(int))
    inside = near & (offsets > -0.5) & (offsets <= 0.5)
    return np.floor(inside / inside.sum(axis=1, keepdims=True).clip(1) * 2**_PRECISION + 0.5)
