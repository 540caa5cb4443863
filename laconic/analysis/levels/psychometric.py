"""The maximum-likelihood logistic from chance to a free ceiling, fitted to many sets of counts at once.

Inside this file x is scaled so that the levels run from 0 to 1.
"""

from itertools import product
from typing import NamedTuple

import numpy as np
from scipy import special

from laconic.analysis.intervals import Floats

# Limits that keep a fit finite. A flat line has no midpoint, and a clean step between two levels has no slope.
MIDPOINTS = (-0.5, 1.5)
LEAST_SLOPE = 2
# Over the usual gap between levels. This rises from 5% to 95% within one gap, and the data can show nothing steeper.
MOST_SLOPE = 6
LEAST_HEIGHT = 0.01


class Effort(NamedTuple):
    rounds: int
    settled: float  # a gain in log likelihood that is too small to go on for


# With few trials the peak is a long, nearly flat ridge, on which a quick fit can stop well short. That
# does no harm to the spread of many resamples, but a single fit is the one that is reported.
FOR_ONE, FOR_MANY = Effort(rounds=500, settled=1e-14), Effort(rounds=25, settled=1e-4)

# Each fit starts from the best of these, since the likelihood may have more than one peak.
_STARTS = np.array(
    list(product(np.linspace(-0.3, 1.3, 17), np.log([3, 6, 12, 25, 50]), (0.1, 0.3, 0.5, 0.7, 0.85, 0.97)))
)
_LEAST = np.array([MIDPOINTS[0], np.log(LEAST_SLOPE), LEAST_HEIGHT])


class Curve(NamedTuple):
    """Each field has one value for each set of counts."""

    midpoint: Floats
    slope: Floats
    ceiling: Floats


def accuracy_at(x: Floats, curve: Curve, chance: float) -> Floats:
    return chance + (curve.ceiling - chance) * special.expit(curve.slope * (x - curve.midpoint))


def fit(x: Floats, hits: Floats, trials: Floats, chance: float, shown: tuple[float, float]) -> Curve:
    """`hits` and `trials` are shaped (..., len(x)), and need not be whole. `shown` is the least and greatest level."""
    shape, span = hits.shape[:-1], shown[1] - shown[0]
    hits = hits.reshape(-1, len(x)).astype(float)
    misses = trials.reshape(-1, len(x)) - hits
    x = (x - shown[0]) / span
    most = np.array([MIDPOINTS[1], np.log(MOST_SLOPE / np.median(np.diff(np.unique(x)))), 1 - 1e-6])
    starts = _STARTS.clip(_LEAST, most)
    p = _accuracies(x, starts, chance)[0]
    best = starts[(np.hstack([hits, misses]) @ np.log(np.hstack([p, 1 - p])).T).argmax(axis=1)]
    midpoint, log_slope, height = (each.reshape(shape) for each in _climb(x, hits, misses, chance, best, most).T)
    return Curve(shown[0] + span * midpoint, np.exp(log_slope) / span, chance + (1 - chance) * height)


def _accuracies(x: Floats, fits: Floats, chance: float) -> tuple[Floats, Floats]:
    """And the logistic itself, from 0 to 1. A fit is a midpoint, a log slope, and a height as a share of the most."""
    rise = special.expit(np.exp(fits[:, 1:2]) * (x - fits[:, :1]))
    return chance + (1 - chance) * fits[:, 2:] * rise, rise


def _likelihood(accuracies: Floats, hits: Floats, misses: Floats) -> Floats:
    return (hits * np.log(accuracies) + misses * np.log1p(-accuracies)).sum(axis=1)


def _climb(x: Floats, hits: Floats, misses: Floats, chance: float, fits: Floats, most: Floats) -> Floats:
    """Damped Fisher scoring within the limits. scipy's optimisers take one fit at a time, which is far slower."""
    damping, going = np.full(len(fits), 0.01), np.arange(len(fits))
    effort = FOR_ONE if len(fits) == 1 else FOR_MANY
    for _ in range(effort.rounds):
        own, right, wrong = fits[going], hits[going], misses[going]
        p, rise = _accuracies(x, own, chance)
        steepness = (1 - chance) * own[:, 2:] * np.exp(own[:, 1:2]) * rise * (1 - rise)
        change = np.stack([-steepness, steepness * (x - own[:, :1]), (1 - chance) * rise], axis=1)
        gradient = (change @ (right / p - wrong / (1 - p))[..., None])[..., 0]
        # A parameter that presses against its limit stays there.
        is_free = ~(((own <= _LEAST) & (gradient < 0)) | ((own >= most) & (gradient > 0)))
        change *= is_free[..., None]
        information = (change * ((right + wrong) / (p * (1 - p)))[:, None]) @ change.transpose(0, 2, 1)
        information += np.eye(3) * (information * damping[going, None, None] + 1e-6)
        tried = (own + np.linalg.solve(information, (gradient * is_free)[..., None])[..., 0]).clip(_LEAST, most)
        gain = _likelihood(_accuracies(x, tried, chance)[0], right, wrong) - _likelihood(p, right, wrong)
        fits[going[gain > 0]] = tried[gain > 0]
        damping[going] *= np.where(gain > 0, 0.3, 10)
        if not (going := going[np.abs(gain) > effort.settled]).size:
            break
    return fits
