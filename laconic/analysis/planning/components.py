"""Splits the variance of trials into the parts that come from photos, from people, and from the trials themselves."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from laconic.analysis.intervals import Floats

# Only a photo that was judged twice shows how far people disagree about one photo, and a small pilot may have none.
# So a guess at it is added, which counts for as much as this many repeated judgements.
GUESS_WORTH = 5


class Components(NamedTuple):
    """Each is a covariance matrix. A mean over a study varies by each, divided by how many of those it has."""

    photos: Floats
    people: Floats
    trials: Floats


def unexplained(of_people: Floats, of_machine: Floats) -> Floats:
    """People's covariance, less what the machine's values predict. That part must come from the photos."""
    facts = np.column_stack([np.ones(len(of_people)), of_machine])
    weights, _, rank, _ = np.linalg.lstsq(facts, of_people, rcond=None)
    left = of_people - facts @ weights
    return np.asarray(left.T @ left / max(1, len(left) - rank))


def split(values: Floats, photos: ArrayLike, people: ArrayLike, guess: Floats) -> Components:
    """`values` is shaped (trials, quantities), and `guess` is at their covariance within a photo.

    This is the method of moments for crossed effects, which needs no balance: the squares within photos, within people
    and in all give three equations for the three parts."""
    count = len(values)
    photo, person = (np.unique(ids, return_inverse=True)[1] for ids in (photos, people))
    squares = _squares_within(values, np.zeros(count, dtype=int))
    repeats = count - (photo.max() + 1)
    within_photos = (_squares_within(values, photo) + GUESS_WORTH * guess) / (repeats + GUESS_WORTH)
    within_people = (_squares_within(values, person) + squares / count) / (count - person.max())
    photo_weight, person_weight = (count - (np.bincount(ids) ** 2).sum() / count for ids in (photo, person))
    overlap = photo_weight + person_weight - (count - 1)
    trials = (photo_weight * within_people + person_weight * within_photos - squares) / overlap
    of_persons = _not_negative(within_photos - trials)
    return Components(_not_negative(within_people - trials), of_persons, _not_negative(within_photos - of_persons))


def shared_by_versions(values: Floats, photos: np.ndarray, items: np.ndarray) -> Floats:
    """The part of the photos' covariance that the versions of one item have in common. Zero without versions."""
    _, first_trial, photo = np.unique(photos, return_index=True, return_inverse=True)
    item = np.unique(items[first_trial], return_inverse=True)[1]
    of_photos, versions = _means(values - values.mean(axis=0), photo), np.bincount(item)
    sums = _means(of_photos, item) * versions[:, None]
    return _not_negative((sums.T @ sums - of_photos.T @ of_photos) / max(1, int(versions @ (versions - 1))))


def _means(values: Floats, groups: np.ndarray) -> Floats:
    return np.column_stack([np.bincount(groups, column) for column in values.T]) / np.bincount(groups)[:, None]


def _squares_within(values: Floats, groups: np.ndarray) -> Floats:
    deviations = values - _means(values, groups)[groups]
    return deviations.T @ deviations


def _not_negative(covariance: Floats) -> Floats:
    """The nearest matrix that gives no variance below zero."""
    sizes, directions = np.linalg.eigh(covariance)
    return (directions * sizes.clip(min=0)) @ directions.T
