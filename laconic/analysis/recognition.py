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
# The headline is the mean share from 0.01% to 100%: whole ladders. The range is fixed, so nobody can pick it.
HEADLINE = slice(0, STEPS - 1)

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
    lead: list[Estimate]  # the mean difference over HEADLINE, at each threshold


def is_recognised(trials: pd.DataFrame) -> pd.Series:
    """A right guess at the void is luck."""
    return (trials["outcome"] == "right") & (trials["frame"] > 0)


def curve(trials: pd.DataFrame) -> Curve:
    """From trials with the columns outcome, frame, ratio, photo and, unless they are a machine's, person."""
    return _curve(intervals.resample(_endings(trials), _incidence, trials["photo"], trials.get("person")))


def compare(trials: pd.DataFrame, recognised_at: Floats, usual: int) -> Comparison:
    """People against a machine that was given exactly their trials.

    `recognised_at` is (trials, thresholds): the ratio at which the machine guessed rightly, or NaN where it was
    wrong. The curves are for the threshold in column `usual`.
    """
    right = ~np.isnan(recognised_at)
    steps = _step(np.nan_to_num(recognised_at))
    span = HEADLINE.stop - HEADLINE.start
    mean_share = right * (HEADLINE.stop - steps).clip(0, span) / span
    machine_endings = _one_hot(steps[:, usual], np.where(right[:, usual], RECOGNISED, COMPETED))
    features = sparse.hstack([_endings(trials), machine_endings, sparse.csr_array(mean_share)], format="csr")

    def statistic(sums: Floats) -> Floats:
        own, theirs, means = np.split(sums, [3 * STEPS, 6 * STEPS], axis=-1)
        people, machine = _incidence(own), _incidence(theirs)
        lead = people[..., HEADLINE].mean(axis=-1, keepdims=True) - means / own.sum(axis=-1, keepdims=True)
        return np.concatenate([people, machine, people - machine, lead], axis=-1)

    spread = intervals.resample(features, statistic, trials["photo"], trials["person"])
    people, machine, difference = (spread.part(slice(i * STEPS, (i + 1) * STEPS)) for i in range(3))
    lead = spread.part(slice(3 * STEPS, None))
    low, high = np.clip(intervals.symmetric_limits(lead), -1, 1)
    return Comparison(
        _curve(machine),
        Curve(difference.value, *intervals.difference_limits(people, machine, difference)),
        [Estimate(*map(float, parts)) for parts in zip(lead.value, low, high, strict=True)],
    )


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
