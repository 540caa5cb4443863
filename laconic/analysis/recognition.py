"""The share of trials recognised by each amount of information, for people and for a machine on the same ladders."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from laconic.analysis import intervals
from laconic.analysis.intervals import Estimate, Floats, Spread
from laconic.core.reductions.measures import LEVEL, RATIO

PER_DECADE = 20
# From 0.01% to 100%, and then the end of the ladder: a reduced image can have more bytes than its original.
RATIOS = np.append(10 ** (np.arange(-4 * PER_DECADE, 1) / PER_DECADE), np.inf)

RECOGNISED, COMPETED, CENSORED = range(3)


class Curve(NamedTuple):
    """A value at each point of a grid, with its pointwise 95% interval."""

    value: Floats
    low: Floats
    high: Floats

    def at(self, amount: float, grid: Floats = RATIOS) -> Estimate:
        return Estimate(*(float(part[_step(amount, grid)]) for part in self))

    def half_point(self, grid: Floats = RATIOS) -> Estimate:
        """The amount by which half of all trials are recognised. If that is in doubt, the interval has no upper end."""
        high = _crossing(self.low, grid)
        never = np.isnan(high) and not np.isnan(self.low[0])
        return Estimate(_crossing(self.value, grid), _crossing(self.high, grid), np.inf if never else high)


class Comparison(NamedTuple):
    machine: Curve
    difference: Curve  # people − machine


def is_recognised(trials: pd.DataFrame) -> pd.Series:
    return trials["outcome"] == "recognised"


def grid_for(measure: str, amounts: pd.Series) -> Floats:
    """The amounts at which a curve is given. The last is infinite, and stands for the end of the ladder."""
    known = amounts[amounts > 0].to_numpy(dtype=float)
    if measure == RATIO.name or not known.size:
        return RATIOS
    if measure == LEVEL.name:  # there are few, and a grid would only shift them
        return np.append(np.unique(known), np.inf)
    first, last = np.floor(np.log10(known.min()) * PER_DECADE), np.ceil(np.log10(known.max()) * PER_DECADE)
    return np.append(10 ** (np.arange(first, last + 1) / PER_DECADE), np.inf)


def curve(trials: pd.DataFrame, grid: Floats = RATIOS) -> Curve:
    """From trials with the columns outcome, amount, photo and, unless they are a machine's, person."""
    return _curve(
        intervals.resample(_endings(trials, grid), _incidence, intervals.items_of(trials), trials.get("person"))
    )


def compare(trials: pd.DataFrame, recognised_at: Floats, grid: Floats = RATIOS) -> Comparison:
    """People against a machine that was given exactly their trials.

    `recognised_at` holds for each trial the amount at which the machine guessed rightly, or NaN where it was wrong.
    """
    kinds = np.where(np.isnan(recognised_at), COMPETED, RECOGNISED)
    features = sparse.hstack([_endings(trials, grid), _one_hot(recognised_at, kinds, grid)], format="csr")

    def statistic(sums: Floats) -> Floats:
        people, machine = map(_incidence, np.split(sums, 2, axis=-1))
        return np.concatenate([people, machine, people - machine], axis=-1)

    spread = intervals.resample(features, statistic, intervals.items_of(trials), trials["person"])
    people, machine, difference = (spread.part(slice(i * len(grid), (i + 1) * len(grid))) for i in range(3))
    limits = intervals.difference_limits(people, machine, difference)
    return Comparison(_curve(machine), Curve(difference.value, *limits))


def _incidence(counts: Floats) -> Floats:
    """Aalen and Johansen's cumulative incidence, from the counts of each kind of ending at each step."""
    recognised, competed, censored = np.split(counts, 3, axis=-1)
    ending = recognised + competed + censored
    # Whoever walks away from a frame might yet have answered on it, so they leave before its answers are counted.
    at_risk = np.maximum(ending[..., ::-1].cumsum(axis=-1)[..., ::-1] - censored, 1)
    carrying_on = np.cumprod(1 - (recognised + competed) / at_risk, axis=-1)
    arriving = np.concatenate([np.ones_like(carrying_on[..., :1]), carrying_on[..., :-1]], axis=-1)
    return np.cumsum(arriving * recognised / at_risk, axis=-1)


def _endings(trials: pd.DataFrame, grid: Floats) -> sparse.csr_array:
    kinds = np.select([is_recognised(trials), trials["outcome"] == "abandoned"], [RECOGNISED, CENSORED], COMPETED)
    return _one_hot(trials["amount"].to_numpy(dtype=float), kinds, grid)


def _one_hot(amounts: Floats, kinds: np.ndarray, grid: Floats) -> sparse.csr_array:
    """An ending without an amount, as at the void, comes first."""
    rows, columns = np.arange(len(amounts)), kinds * len(grid) + _step(np.nan_to_num(amounts), grid)
    return sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=(len(rows), 3 * len(grid)))


def _step(amount: float | Floats, grid: Floats) -> np.ndarray:
    """The first point of the grid that is not below this amount, give or take rounding."""
    return np.asarray(np.searchsorted(grid * (1 + 1e-9), amount))


def _curve(spread: Spread) -> Curve:
    return Curve(spread.value, *intervals.share_limits(spread))


def _crossing(shares: Floats, grid: Floats) -> float:
    reached = np.flatnonzero(shares[:-1] >= 0.5 - 1e-9)
    if not reached.size:
        return np.nan
    around = slice(max(reached[0] - 1, 0), reached[0] + 1)
    return float(np.exp(np.interp(0.5, shares[around], np.log(grid[:-1][around]))))
