"""Error consistency: Cohen's κ on right and wrong, between observers who judged the same images."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse, special

from laconic.analysis import intervals
from laconic.analysis.intervals import Estimate, Floats
from laconic.analysis.terms import FEWEST


def kappa(both: Floats, first: Floats, second: Floats, images: Floats) -> Floats:
    """κ from the counts of images that both, the first and the second got right. 0/0 is NaN."""
    chance_disagreement = first * (images - second) + second * (images - first)
    beyond_chance = 2 * (both * images - first * second)
    return beyond_chance / np.where(chance_disagreement > 0, chance_disagreement, np.nan)


def error_consistency(
    first: ArrayLike, second: ArrayLike, photos: ArrayLike, people: ArrayLike | None = None, judges: float = 2
) -> Estimate:
    """κ between two observers' rights and wrongs, with an interval if each has a few of both.

    `judges` is how many answers an image has, if more than these two: κ cannot fall below −1 / (judges − 1).
    """
    a, b = np.asarray(first, dtype=float), np.asarray(second, dtype=float)
    features = np.column_stack([a * b, a, b, np.ones_like(a)])
    value = kappa(*features.sum(axis=0)).item()
    if min(a.sum(), b.sum(), (1 - a).sum(), (1 - b).sum()) < FEWEST:
        return Estimate(value, np.nan, np.nan)
    spread = intervals.resample(features, lambda sums: kappa(*np.split(sums, 4, axis=-1)), photos, people)
    # On Fisher's z for an intraclass correlation, since κ varies less as it nears either end of its range.
    above, below = max(value + 1 / (judges - 1), 1e-9), max(1 - value, 1e-9)
    half = (intervals.symmetric_limits(spread)[1].item() - value) * (1 / above + 1 / below)
    limits = 1 - (above + below) * special.expit(np.log(below / above) + np.array([half, -half]))
    return Estimate(value, *limits.tolist())


def among_people(trials: pd.DataFrame) -> tuple[Estimate, int]:
    """κ between one person and another on the same image, and the number of trials that it rests on.

    In a crowd no two people share enough images for a κ of their own, so each trial (person, photo, image, right)
    is set against the mean of everyone else's on its image.
    """
    by_image = trials.groupby("image")["right"]
    others = (by_image.transform("sum") - trials["right"]) / (by_image.transform("size") - 1)
    paired = trials[others.notna()]
    judges = len(paired) / max(paired["image"].nunique(), 1)
    return error_consistency(
        paired["right"], others.dropna(), intervals.items_of(paired), paired["person"], judges
    ), len(paired)


def accuracy(trials: pd.DataFrame) -> pd.DataFrame:
    """Each observer's accuracy, from trials with the columns observer, image and right."""
    rows = [
        (observer, len(own), *intervals.share(own["right"], own["image"]))
        for observer, own in trials.groupby("observer")
    ]
    return pd.DataFrame(rows, columns=["observer", "trials", "accuracy", "low", "high"])


def pairwise_kappa(trials: pd.DataFrame) -> pd.DataFrame:
    """κ in each condition for each pair of observers, over the images that both saw."""
    return pd.concat(
        [_pairs(own).assign(condition=condition) for condition, own in trials.groupby("condition", observed=True)],
        ignore_index=True,
    )[["a", "b", "condition", "images", "value"]]


def _pairs(trials: pd.DataFrame) -> pd.DataFrame:
    # An image that an observer saw more than once counts once, with their mean.
    judged = trials.groupby(["observer", "image"], as_index=False)["right"].mean()
    rows, observers = pd.factorize(judged["observer"], sort=True)
    places = rows, pd.factorize(judged["image"])[0]
    seen = sparse.csr_array((np.ones(len(judged)), places))
    right = sparse.csr_array((judged["right"].to_numpy(dtype=float), places))
    shared = sparse.triu(seen @ seen.T, k=1).tocsr().sorted_indices().tocoo()
    a, b = shared.coords
    both, right_where_shared = right @ right.T, right @ seen.T
    value: ArrayLike = (
        kappa(both[a, b], right_where_shared[a, b], right_where_shared[b, a], shared.data) if shared.nnz else []
    )
    return pd.DataFrame({"a": observers[a], "b": observers[b], "images": shared.data.astype(int), "value": value})
