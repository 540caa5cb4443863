"""The contrast of one condition with the baseline, in each kind of study. docs/statistics.md has the rules."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse, special

from laconic.analysis import intervals
from laconic.analysis.contrasts.terms import Finding
from laconic.analysis.equal_accuracy import log_need
from laconic.analysis.intervals import UNDEFINED, Estimate, Floats, Spread
from laconic.analysis.levels import thresholds
from laconic.analysis.levels.thresholds import Bound, Scale
from laconic.analysis.terms import FEWEST
from laconic.core.matched import Climbs

# Right guesses are summed in this many bins of their amount, so that a resample can drop the costliest.
BINS = 32
# Waiting longer buys accuracy. A unit of log odds is allowed to cost this many standard deviations of the log amount.
PRICE_OF_CARE = 1


class Sides(NamedTuple):
    """Each field has a value for each trial of the two conditions."""

    is_compared: np.ndarray  # otherwise it is the baseline's
    items: np.ndarray
    people: np.ndarray | None = None

    @classmethod
    def of(cls, trials: pd.DataFrame, compared: str) -> "Sides":
        people = trials["person"].to_numpy() if trials["person"].notna().any() else None
        return cls((trials["value"] == compared).to_numpy(), trials["item"].to_numpy(), people)

    def resample(self, features: Floats | sparse.sparray, statistic: intervals.Statistic) -> list[Spread]:
        """`statistic` gets the sums of the features as (..., side, feature), with the baseline's side first."""
        masks = (sparse.diags_array(mask.astype(float)) for mask in (~self.is_compared, self.is_compared))
        both = sparse.hstack([mask @ sparse.csr_array(features) for mask in masks], format="csr")
        spread = intervals.resample(
            both, lambda sums: statistic(sums.reshape(*sums.shape[:-1], 2, -1)), self.items, self.people
        )
        spread = spread._replace(reach=spread.reach * self.stretch())
        return [spread.part(slice(place, place + 1)) for place in range(len(spread.value))]

    def stretch(self) -> float:
        """How much wider an interval must be, as one side has fewer people or items than both. NaN for too few."""
        clusters = [ids for ids in (self.items, self.people) if ids is not None]
        fewest = min(len(np.unique(ids[side])) for ids in clusters for side in (self.is_compared, ~self.is_compared))
        if fewest < FEWEST:
            return np.nan
        counts = np.array([fewest, min(len(np.unique(ids)) for ids in clusters)])
        reaches = special.stdtrit(counts - 1, 0.975) * np.sqrt(counts / (counts - 1))
        return float(reaches[0] / reaches[1])


class Contrast(NamedTuple):
    estimate: Estimate
    finding: Finding
    accuracy_difference: Estimate = UNDEFINED
    matched_accuracy: float = np.nan  # at which a machine on ladders played both sides
    bound: Bound = Bound.NONE


NOT_COMPARABLE = Contrast(UNDEFINED, Finding.NOT_COMPARABLE)


def people_on_ladders(sides: Sides, recognised: np.ndarray, amounts: Floats) -> Contrast:
    """The ratio of the geometric means at right guesses.

    The less accurate side's extra misses may be slips, which leave that ratio fair. Or they may be its hardest trials,
    and then the other side's costliest right guesses must go too. The interval holds the ratio on both readings."""
    if not (recognised[sides.is_compared].any() and recognised[~sides.is_compared].any()):
        return NOT_COMPARABLE
    logs = np.log(amounts[recognised])
    logs -= logs.mean()  # resamples are summed in float32, which small numbers suit
    bins = np.searchsorted(np.quantile(logs, np.arange(1, BINS) / BINS), logs)
    rows, shape = np.flatnonzero(recognised), (len(recognised), BINS)
    binned = [sparse.csr_array((values, (rows, bins)), shape=shape) for values in (np.ones(len(rows)), logs)]

    def statistic(sums: Floats) -> Floats:
        hits, logs = np.split(sums[..., 1:] / sums[..., :1], 2, axis=-1)
        accuracy = hits.sum(axis=-1)
        common = accuracy.min(axis=-1, keepdims=True)
        kept = ((common[..., None] - hits.cumsum(axis=-1) + hits) / np.maximum(hits, 1e-12)).clip(0, 1)
        means = logs.sum(axis=-1) / accuracy, (kept * logs).sum(axis=-1) / common
        return np.concatenate([*map(np.diff, means), _shares(accuracy)], axis=-1)

    plain, trimmed, *shares = sides.resample(sparse.hstack([np.ones((shape[0], 1)), *binned]), statistic)
    estimate, gain = _holding_both(_symmetric(plain), _symmetric(trimmed)), _difference(*shares)
    finding = _finding(estimate)
    bought = _cost_of_care(sides.is_compared, recognised, logs)
    if (finding == Finding.HIGHER and estimate.low < bought) or (finding == Finding.LOWER and estimate.high > bought):
        finding = Finding.MAY_BE_CARE
    return Contrast(_from_logs(estimate), finding, gain)


def _cost_of_care(is_compared: np.ndarray, recognised: np.ndarray, logs: Floats) -> float:
    """The most that the compared side may have paid for its gain in accuracy, as a log ratio. Negative for a loss.

    `logs` has a value for each right guess."""
    sides = (~is_compared, is_compared)
    odds = [(recognised[side].sum() + 0.5) / ((~recognised[side]).sum() + 0.5) for side in sides]
    spread = np.sqrt(np.mean([logs[side[recognised]].var() for side in sides]))
    return float(PRICE_OF_CARE * spread * np.log(odds[1] / odds[0]))


def machine_on_ladders(sides: Sides, climbs: Climbs, amounts: Floats, wanted: float) -> Contrast:
    """The ratio of its geometric means when it is equally accurate on both sides: `wanted`, or as near as it gets.

    `sides` has a value for each ladder, and `amounts` is (ladders, frames)."""
    if sides.is_compared.all() or not sides.is_compared.any():
        return NOT_COMPARABLE
    logs = np.log(amounts[np.arange(len(amounts)), climbs.steps])
    logs = np.where(climbs.right, logs - logs.mean(), 0)

    def statistic(sums: Floats) -> Floats:
        hits, logs = np.split(sums[..., 1:], 2, axis=-1)
        accuracies = hits / sums[..., :1]
        least, most = accuracies[..., 0].max(axis=-1), accuracies.max(axis=-1).min(axis=-1)
        common = np.minimum(np.maximum(wanted, least), most)[..., None]
        # A hair less, or rounding could carry it past the first caution that reaches this accuracy.
        needs = log_need(hits, logs, common * sums[..., 0] * (1 - 1e-6))
        return np.concatenate([np.diff(needs), common, (most - least)[..., None]], axis=-1)

    features = np.concatenate([np.ones((1, len(amounts))), climbs.right, logs]).T
    ratio, accuracy, overlap = sides.resample(features, statistic)
    if overlap.value.item() < 0 or not accuracy.value.item():
        return NOT_COMPARABLE
    estimate = _symmetric(ratio)
    return Contrast(_from_logs(estimate), _finding(estimate), matched_accuracy=accuracy.value.item())


def at_fixed_levels(sides: Sides, scale: Scale, right: np.ndarray, amounts: Floats) -> Contrast:
    """The ratio of the thresholds. Each side's curve has its own ceiling, which takes up its slips."""
    above, below = (scale.features(amounts, right, side) for side in (sides.is_compared, ~sides.is_compared))
    found = thresholds.ratio(scale, above, below, sides.items, sides.people)
    if np.isnan(found.estimate.value):
        return NOT_COMPARABLE
    value, *limits = np.log(found.estimate)
    estimate = Estimate(value, *(value + (np.array(limits) - value) * sides.stretch()))
    finding = _finding(estimate)
    if (finding, found.bound) in ((Finding.HIGHER, Bound.AT_MOST), (Finding.LOWER, Bound.AT_LEAST)):
        finding = Finding.MAY_BE_CHANCE  # “at most 3×” leaves open which side needs more
    return Contrast(_from_logs(estimate), finding, bound=found.bound)


def on_finished_images(sides: Sides, right: np.ndarray, answered: np.ndarray) -> Contrast:
    """The difference of the accuracies. Its interval also holds the difference among the trials that got an answer,
    so that readiness to give up cannot make one."""

    def statistic(sums: Floats) -> Floats:
        return np.concatenate([_shares(sums[..., 0] / sums[..., 1]), _shares(sums[..., 0] / sums[..., 2])], axis=-1)

    shares = sides.resample(np.column_stack([right, np.ones(len(right)), answered]).astype(float), statistic)
    estimate = _holding_both(_difference(*shares[:3]), _difference(*shares[3:]))
    return Contrast(estimate, _finding(estimate))


def _shares(by_side: Floats) -> Floats:
    """What `_difference` needs: the compared side's, the baseline's, and the one less the other."""
    return np.concatenate([by_side[..., ::-1], np.diff(by_side)], axis=-1)


def _difference(first: Spread, second: Spread, difference: Spread) -> Estimate:
    return Estimate(
        *(each.item() for each in (difference.value, *intervals.difference_limits(first, second, difference)))
    )


def _symmetric(spread: Spread) -> Estimate:
    """A ratio that is the same in every resample, as for two versions with the same bytes, is its own interval."""
    half = spread.reach * np.sqrt(np.maximum(spread.variance, 1e-12))
    return Estimate(*(each.item() for each in (spread.value, spread.value - half, spread.value + half)))


def _holding_both(first: Estimate, second: Estimate) -> Estimate:
    return Estimate(first.value, float(np.minimum(first.low, second.low)), float(np.maximum(first.high, second.high)))


def _from_logs(estimate: Estimate) -> Estimate:
    return Estimate(*np.exp(estimate).tolist())


def _finding(difference: Estimate) -> Finding:
    if np.isnan(difference.low):
        return Finding.TOO_LITTLE_DATA
    return Finding.HIGHER if difference.low > 0 else Finding.LOWER if difference.high < 0 else Finding.MAY_BE_CHANCE
