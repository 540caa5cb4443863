"""95% intervals that resample both people and photos.

Trials are not independent: some photos are hard and some people are careful. Drawing people and photos at once
counts the trials' own noise three times, and so covers far more than 95%. Here people, photos and trials are
drawn separately, and the variance is people's + photos' − trials', which counts everything once.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import sparse, special

from laconic.analysis.terms import FEWEST, RESAMPLES, SEED

# Beyond this number, trials are dealt into lots at random and the lots are drawn: the same variance for less work.
MOST_LOTS = 2000
# Likewise for people or photos beyond this number. Such a study's trials go into as many lots.
MOST_CLUSTERS = 500

Floats = NDArray[np.float64]
# From sums of features (..., features) to statistics (..., statistics).
Statistic = Callable[[Floats], Floats]


class Estimate(NamedTuple):
    """A value and its 95% interval. Whatever is undefined, or rests on too little data, is NaN."""

    value: float
    low: float
    high: float


UNDEFINED = Estimate(np.nan, np.nan, np.nan)


class Spread(NamedTuple):
    """Some statistics, and how much they vary from one resample to the next."""

    value: Floats
    variance: Floats
    reach: Floats  # standard errors from the value to either end of its interval: Student's t
    trials: int
    clusters: int  # people or photos, whichever are fewer

    def part(self, which: slice) -> "Spread":
        return self._replace(value=self.value[which], variance=self.variance[which], reach=self.reach[which])


def named(name: str, estimate: tuple[Any, Any, Any]) -> dict[str, Any]:
    """A value and its limits as three columns of a table."""
    return dict(zip((name, f"{name}_low", f"{name}_high"), estimate, strict=True))


def items_of(table: pd.DataFrame) -> pd.Series:
    """What to resample as photos. Versions of one item are as hard as each other, so they are drawn together."""
    return table["item" if "item" in table else "photo"]


def clusters_of(table: pd.DataFrame) -> tuple[pd.Series, pd.Series | None]:
    """One observer's photos and people, as the functions below take them. A machine has no people."""
    return items_of(table), table["person"] if table["person"].notna().any() else None


def share(hits: ArrayLike, photos: ArrayLike, people: ArrayLike | None = None) -> Estimate:
    """The share of `hits` that are true. `photos` and `people` say, for each, which photo and person it came from."""
    hits = np.asarray(hits, dtype=float)
    if not hits.size:
        return UNDEFINED
    spread = _resample_mean(hits, photos, people)
    low, high = share_limits(spread)
    return Estimate(float(hits.mean()), low.item(), high.item())


def mean(values: ArrayLike, photos: ArrayLike, people: ArrayLike | None = None) -> Estimate:
    values = np.asarray(values, dtype=float)
    if not values.size:
        return UNDEFINED
    low, high = symmetric_limits(_resample_mean(values, photos, people))
    return Estimate(float(values.mean()), low.item(), high.item())


def median(values: ArrayLike, photos: ArrayLike, people: ArrayLike | None = None) -> Estimate:
    """The median, with Woodruff's interval: that of the share below it, read back through the quantiles."""
    values = np.asarray(values, dtype=float)
    if not values.size:
        return UNDEFINED
    middle = float(np.median(values))
    spread = _resample_mean((1 + np.sign(middle - values)) / 2, photos, people)
    low, high = share_limits(spread._replace(value=np.array([0.5])))
    if np.isnan(low.item()):
        return Estimate(middle, np.nan, np.nan)
    return Estimate(middle, *np.quantile(values, [low.item(), high.item()], method="hazen").tolist())


def resample(
    features: Floats | sparse.sparray,
    statistic: Statistic,
    photos: ArrayLike,
    people: ArrayLike | None = None,
    resamples: int = RESAMPLES,
) -> Spread:
    """The spread of any statistic of the column sums of `features`, which has one row a trial."""
    trials = features.shape[0]
    groupings = [np.unique(ids, return_inverse=True)[1] for ids in (photos, people) if ids is not None]
    sizes = [int(groups.max()) + 1 for groups in groupings]
    with np.errstate(divide="ignore", invalid="ignore"):  # 0/0 is how a statistic says that it is undefined
        value = statistic(np.asarray(features.sum(axis=0), dtype=float))
        if min(sizes) < FEWEST:
            return Spread(value, value * np.nan, value * np.nan, trials, min(sizes))
        drawn = [min(size, MOST_CLUSTERS) for size in sizes]
        parts = [_variance(features, statistic, _in_lots(groups), resamples) for groups in groupings]
        variance = np.max(parts, axis=0)
        if people is not None:
            # Sorted first, so that the order of the rows makes no difference.
            lots = np.empty(trials, dtype=int)
            lot_count = MOST_LOTS if drawn == sizes else MOST_CLUSTERS
            lots[np.lexsort(groupings)] = np.random.default_rng(SEED).permutation(trials) % lot_count
            variance = np.maximum(variance, sum(parts) - _variance(features, statistic, lots, resamples))
        # Satterthwaite's degrees of freedom.
        freedom = variance**2 / sum(part**2 / (size - 1) for part, size in zip(parts, drawn, strict=True))
    return Spread(value, variance, special.stdtrit(np.fmax(freedom, min(drawn) - 1), 0.975), trials, min(sizes))


def share_limits(spread: Spread) -> tuple[Floats, Floats]:
    """Wilson's interval, for as many independent trials as would vary this much. It stays honest near 0 and 1."""
    value = spread.value.clip(0, 1)
    binomial = value * (1 - value)
    varies = (spread.variance > 1e-12) & (binomial > 1e-9)
    # A share that never varies says nothing of how alike its trials are, so each cluster counts once.
    effective = np.divide(binomial, spread.variance, out=np.full_like(value, spread.clusters), where=varies)
    pull = spread.reach**2 / np.minimum(effective, spread.trials)
    centre, half = value + pull / 2, np.sqrt(pull * binomial + pull**2 / 4)
    return np.clip((centre - half) / (1 + pull), 0, value), np.clip((centre + half) / (1 + pull), value, 1)


def difference_limits(first: Spread, second: Spread, difference: Spread) -> tuple[Floats, Floats]:
    """Newcombe's interval for the difference of two paired shares, built from their own intervals."""
    scale = 2 * np.sqrt(first.variance * second.variance)
    shared = first.variance + second.variance - difference.variance
    correlation = np.divide(shared, scale, out=np.zeros_like(scale), where=scale > 1e-12).clip(-1, 1)
    (first_low, first_high), (second_low, second_high) = share_limits(first), share_limits(second)

    def combined(a: Floats, b: Floats) -> Floats:
        return np.sqrt(np.maximum(a**2 + b**2 - 2 * correlation * a * b, 0))

    return (
        difference.value - combined(first.value - first_low, second_high - second.value),
        difference.value + combined(first_high - first.value, second.value - second_low),
    )


def symmetric_limits(spread: Spread) -> tuple[Floats, Floats]:
    """Student's interval. A value that never varies has none, rather than one of no width."""
    half = np.where(spread.variance > 1e-12, spread.reach * np.sqrt(spread.variance), np.nan)
    return spread.value - half, spread.value + half


def _resample_mean(values: Floats, photos: ArrayLike, people: ArrayLike | None) -> Spread:
    features = np.column_stack([values, np.ones_like(values)])
    return resample(features, lambda sums: sums[..., :1] / sums[..., 1:], photos, people)


def _in_lots(groups: NDArray[np.intp]) -> NDArray[np.intp]:
    size = int(groups.max()) + 1
    return groups if size <= MOST_CLUSTERS else np.random.default_rng(SEED).permutation(size)[groups] % MOST_CLUSTERS


def _variance(
    features: Floats | sparse.sparray, statistic: Statistic, groups: NDArray[np.intp], resamples: int
) -> Floats:
    """The statistic's variance when whole groups are drawn with replacement."""
    size, trials = int(groups.max()) + 1, len(groups)
    members = sparse.csc_array((np.ones(trials), groups, np.arange(trials + 1)))  # a column a trial, with one entry
    sums = members @ features
    sums = sums.toarray() if sparse.issparse(sums) else sums
    replicates = statistic(_draws(size)[:resamples] @ sums.astype(np.float32))
    defined = np.isfinite(replicates)
    count = defined.sum(axis=0)
    mean = replicates.sum(axis=0, where=defined, dtype=float) / count
    return ((replicates - mean) ** 2).sum(axis=0, where=defined) / count * size / (size - 1)


@lru_cache(maxsize=24)
def _draws(size: int) -> NDArray[np.float32]:
    """How often each of `size` groups is drawn in each resample: (RESAMPLES, size)."""
    picks = np.random.default_rng([SEED, size]).integers(size, size=(RESAMPLES, size), dtype=np.int32)
    places = picks + size * np.arange(RESAMPLES)[:, None]
    return np.bincount(places.ravel(), minlength=places.size).reshape(places.shape).astype(np.float32)
