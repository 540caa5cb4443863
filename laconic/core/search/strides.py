"""The long moves open to a search, as arrays with one setting in each row."""

from enum import Enum
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from laconic.core.reductions import Setting

GRADUAL = 0.6  # the share of its pixels, and of its levels, that a move must keep


class _Limits(NamedTuple):
    pixels_kept: tuple[float, ...]
    levels_kept: tuple[float, ...]
    fewest_pixels: int
    shortest_side: int


class Reach(_Limits, Enum):
    """0.605 is as long as a move may be, and 0.67 serves where rounding takes that too far.

    Most strides stop well short of specks, which classifiers get right by fluke.
    """

    LONG = (0.605, 0.67), (GRADUAL,), 120, 7
    ANY = (0.605, 0.67, 0.8, 0.9, 0.96), (GRADUAL, 0.75, 0.88), 120, 7
    NEAR_SPECKS = (0.605, 0.67, 0.8), (GRADUAL, 0.75), 65, 3


# How a cut is shared between left, top, right and bottom: one edge, two, or all four.
_CROPS = [shares for shares in product((0, 1), repeat=4) if sum(shares) in (1, 2, 4)]


def strides(start: Setting, long_side: int, axes: tuple[str, ...], reach: Reach) -> np.ndarray:
    """Gradual moves in every direction."""
    width, height = start.right - start.left, start.bottom - start.top
    extents = np.array([width, height, -width, -height, -start.scale, -start.levels])
    ends = start + (_cuts(axes, reach) * extents).astype(int)
    before, after = sizes(np.array([start]), long_side), sizes(ends, long_side)
    pixels = after.prod(axis=1)
    smaller = (pixels < before.prod()) | (ends[:, 5] < start.levels)
    roomy = (after >= np.minimum(before, reach.shortest_side)).all(axis=1) & (
        pixels >= min(before.prod(), reach.fewest_pixels)
    )
    return ends[is_gradual(start, ends, long_side) & smaller & roomy]


def is_gradual(start: Setting, ends: np.ndarray, long_side: int) -> np.ndarray:
    """For each of some reductions of `start`, whether it keeps enough."""
    before, after = sizes(np.array([start]), long_side), sizes(ends, long_side)
    return (after.prod(axis=1) >= GRADUAL * before.prod()) & (ends[:, 5] >= GRADUAL * start.levels)


def sizes(settings: np.ndarray, long_side: int) -> np.ndarray:
    """The rendered widths and heights, shape (settings, 2)."""
    return np.maximum(1, (2 * (settings[:, 2:4] - settings[:, :2]) * settings[:, 4:5] + long_side) // (2 * long_side))


def log_bytes(settings: np.ndarray, long_side: int) -> np.ndarray:
    """A guess at the PNG's size that costs no encoding and, unlike the true size, falls with every move."""
    return np.log(100 + sizes(settings, long_side).prod(axis=1) * (settings[:, 5] ** 0.3 - 0.8) / 2)


@cache
def _cuts(axes: tuple[str, ...], reach: Reach) -> np.ndarray:
    """For each move, the share that it cuts from each field of a setting."""
    shapes: list[tuple[float, ...]] = []
    for kept in reach.pixels_kept:
        if "left" in axes:
            shapes += [(*_edge_cuts(shares, kept), 0.0) for shares in _CROPS]
        if "scale" in axes:
            shapes.append((0, 0, 0, 0, 1 - kept**0.5))
    cuts = [(*shape, 0.0) for shape in shapes]
    if "levels" in axes:
        cuts += [(0, 0, 0, 0, 0, 1 - kept) for kept in reach.levels_kept]
        # Levels can fall along with the longest moves, at no further evaluation.
        cuts += [(*shape, 1 - GRADUAL) for shape in shapes[: 2 * (len(_CROPS) + 1)]]
    return np.array(cuts)


def _edge_cuts(shares: tuple[int, ...], kept: float) -> list[float]:
    # An edge shares its dimension's cut with the edge opposite.
    across = [shares[edge] + shares[edge - 2] for edge in range(4)]
    return [share and (1 - kept ** (both / sum(shares))) / both for share, both in zip(shares, across, strict=True)]
