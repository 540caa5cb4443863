"""The share of trials recognised by each ratio, for people and for a machine on the same ladders."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from laconic.analysis import intervals
from laconic.analysis.intervals import Estimate, Floats, Spread

PER_DECADE = 20
# From 0.01% to 100%, and then the end of the ladder: a reduced image can have more bytes than its original.
RATIOS = np.append(10 ** (np.arange(-4 * PER_DECADE, 1) / PER_DECADE), np.inf)
STEPS = len(RATIOS)

RECOGNISED, COMPETED, CENSORED = range(3)


class Curve(NamedTuple):
    """A value at each of RATIOS, with its pointwise 95% interval."""

    value: Floats
    low: Floats
    high: Floats

    def at(self, ratio: float) -> Estimate:
        return Estimate(*(float(part[_step(ratio)]) for part in self))

    def half_point(self) -> Estimate:
        """The ratio by which half of all trials are recognised. The interval has no upper end if that is in doubt."""
        high = _crossing(self.low)
        never = np.isnan(high) and not np.isnan(self.low[0])
        return Estimate(_crossing(self.value), _crossing(self.high), np.inf if never else high)


class Comparison(NamedTuple):
    machine: Curve
    difference: Curve  # people − machine


def is_recognised(trials: pd.DataFrame) -> pd.Series:
    return trials["outcome"] == "recognised"


def curve(trials: pd.DataFrame) -> Curve:
    """From trials with the columns outcome, ratio, photo and, unless they are a machine's, person."""
    return _curve(intervals.resample(_endings(trials), _incidence, trials["photo"], trials.get("person")))


def compare(trials: pd.DataFrame, recognised_at: Floats) -> Comparison:
    """People against a machine that was given exactly their trials.

    `recognised_at` holds for each trial the ratio at which the machine guessed rightly, or NaN where it was wrong.
    """
    kinds = np.where(np.isnan(recognised_at), COMPETED, RECOGNISED)
    features = sparse.hstack([_endings(trials), _one_hot(_step(np.nan_to_num(recognised_at)), kinds)], format="csr")

    def statistic(sums: Floats) -> Floats:
        people, machine = map(_incidence, np.split(sums, 2, axis=-1))
        return np.concatenate([people, machine, people - machine], axis=-1)

    spread = intervals.resample(features, statistic, trials["photo"], trials["person"])
    people, machine, difference = (spread.part(slice(i * STEPS, (i + 1) * STEPS)) for i in range(3))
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


def _endings(trials: pd.DataFrame) -> sparse.csr_array:
    kinds = np.select([is_recognised(trials), trials["outcome"] == "abandoned"], [RECOGNISED, CENSORED], COMPETED)
    return _one_hot(_step(trials["ratio"].to_numpy(dtype=float)), kinds)


def _one_hot(steps: np.ndarray, kinds: np.ndarray) -> sparse.csr_array:
    rows = len(steps)
    return sparse.csr_array((np.ones(rows), (np.arange(rows), kinds * STEPS + steps)), shape=(rows, 3 * STEPS))


def _step(ratio: float | Floats) -> np.ndarray:
    """The first of RATIOS that is not below this one, give or take rounding."""
    return np.asarray(np.searchsorted(RATIOS * (1 + 1e-9), ratio))


def _curve(spread: Spread) -> Curve:
    return Curve(spread.value, *intervals.share_limits(spread))


def _crossing(shares: Floats) -> float:
    reached = np.flatnonzero(shares[:-1] >= 0.5 - 1e-9)
    if not reached.size:
        return np.nan
    around = slice(max(reached[0] - 1, 0), reached[0] + 1)
    return float(np.exp(np.interp(0.5, shares[around], np.log(RATIOS[:-1][around]))))
