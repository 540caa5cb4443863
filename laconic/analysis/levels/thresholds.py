"""Thresholds and their ratios, with intervals over people and photos.

A `Scale` turns any subset of trials into features, and any weighted sum of those into a log threshold. That is the
form that `intervals.resample` takes, so a contrast of any two sets of trials is `ratio` of their features.
"""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse, special

from laconic.analysis import intervals
from laconic.analysis.intervals import UNDEFINED, Estimate, Floats
from laconic.analysis.levels import psychometric
from laconic.analysis.terms import FIT_RESAMPLES
from laconic.core.fixed_levels import FEWEST_LEVELS

# Bytes differ from frame to frame. Beyond this number of amounts, near ones share their mean.
MOST_AMOUNTS = 32
# An observer whom guessing would match more often than this has no threshold among the levels.
GUESSING = 0.01


class Bound(StrEnum):
    NONE = ""
    AT_MOST = "at_most"
    AT_LEAST = "at_least"


class Threshold(NamedTuple):
    estimate: Estimate  # a bound is the least or greatest level, and has no interval
    bound: Bound
    curve: psychometric.Curve | None  # on the log of the amount; None if there is nothing above chance to fit


class Ratio(NamedTuple):
    estimate: Estimate  # a bound's interval is that of the bound itself
    bound: Bound


@dataclass(frozen=True)
class Scale:
    """The amounts of one reduction in one measure, as logs. Accuracy rises with them."""

    points: Floats
    shown: tuple[float, float]  # the least and the greatest level
    chance: float

    @classmethod
    def of(cls, amounts: ArrayLike, levels: ArrayLike, chance: float) -> "Scale":
        """From each trial's amount and the name of its level. A level stands at its amounts' geometric mean."""
        logs, level = np.log(np.asarray(amounts, dtype=float)), np.unique(levels, return_inverse=True)[1]
        means = np.bincount(level, logs) / np.bincount(level)
        points = np.unique(logs)
        if len(points) > MOST_AMOUNTS:
            bins = np.unique(((logs - points[0]) / np.ptp(points) * (MOST_AMOUNTS - 1)).round(), return_inverse=True)[1]
            points = np.bincount(bins, logs) / np.bincount(bins)
        return cls(points, (means.min(), means.max()), chance)

    def features(self, amounts: ArrayLike, right: ArrayLike, included: ArrayLike = True) -> sparse.csr_array:
        """A row for each trial, which counts it and its hit at its amount. One that is not `included` has zeros."""
        place = np.searchsorted((self.points[1:] + self.points[:-1]) / 2, np.log(np.asarray(amounts, dtype=float)))
        rows, counted = np.arange(len(place)), np.broadcast_to(np.asarray(included, dtype=float), place.shape)
        values = np.concatenate([counted * np.asarray(right, dtype=float), counted])
        places = np.tile(rows, 2), np.concatenate([place, place + len(self.points)])
        return sparse.csr_array((values, places), shape=(len(place), 2 * len(self.points)))

    def curve(self, sums: Floats) -> psychometric.Curve:
        hits, trials = np.split(sums, 2, axis=-1)
        return psychometric.fit(self.points, hits, trials, self.chance, self.shown)

    def log_threshold(self, sums: Floats) -> Floats:
        """From sums of features (..., features) to (..., 1)."""
        return self.curve(sums).midpoint[..., None]


def threshold(scale: Scale, features: sparse.csr_array, photos: ArrayLike, people: ArrayLike | None) -> Threshold:
    found = _point(scale, features)
    if found.bound or found.curve is None:
        return found
    spread = intervals.resample(features, scale.log_threshold, photos, people, FIT_RESAMPLES)
    return found._replace(estimate=_estimate(spread))


def ratio(
    scale: Scale, above: sparse.csr_array, below: sparse.csr_array, photos: ArrayLike, people: ArrayLike | None
) -> Ratio:
    """One threshold over another. Both sets of features have a row for each trial, and are resampled together."""
    top, bottom = _point(scale, above), _point(scale, below)
    if np.isnan(top.estimate.value / bottom.estimate.value) or (top.bound and top.bound == bottom.bound):
        return Ratio(UNDEFINED, Bound.NONE)
    opposite = {Bound.AT_MOST: Bound.AT_LEAST, Bound.AT_LEAST: Bound.AT_MOST}

    def log_of(found: Threshold, sums: Floats) -> Floats:
        if found.curve is None:
            return np.full((*sums.shape[:-1], 1), np.log(found.estimate.value))
        return scale.log_threshold(sums).clip(*scale.shown) if found.bound else scale.log_threshold(sums)

    def difference(sums: Floats) -> Floats:
        first, second = np.split(sums, 2, axis=-1)
        return log_of(top, first) - log_of(bottom, second)

    spread = intervals.resample(sparse.hstack([above, below], format="csr"), difference, photos, people, FIT_RESAMPLES)
    return Ratio(_estimate(spread), top.bound or opposite.get(bottom.bound, Bound.NONE))


def _point(scale: Scale, features: sparse.csr_array) -> Threshold:
    """Without its interval."""
    sums, (least, most) = np.asarray(features.sum(axis=0), dtype=float), scale.shown
    hits, trials = np.split(sums, 2)
    if np.count_nonzero(trials) < FEWEST_LEVELS or least == most:
        return Threshold(UNDEFINED, Bound.NONE, None)
    # Counted from each amount upwards, since only the last levels may show anything.
    hits, trials = (counts[::-1].cumsum().round().astype(int) for counts in (hits, trials))
    by_luck = special.bdtrc(hits - 1, trials, scale.chance).min()  # the binomial's tail; scipy.stats is slow to import
    curve = scale.curve(sums) if by_luck < GUESSING / FEWEST_LEVELS else None
    midpoint = np.inf if curve is None else curve.midpoint.item()
    bound = Bound.AT_MOST if midpoint < least else Bound.AT_LEAST if midpoint > most else Bound.NONE
    return Threshold(UNDEFINED._replace(value=float(np.exp(np.clip(midpoint, least, most)))), bound, curve)


def _estimate(spread: intervals.Spread) -> Estimate:
    return Estimate(*(float(np.exp(each.item())) for each in (spread.value, *intervals.symmetric_limits(spread))))
