"""From some trials of one reduction against one machine, the width of the factor's interval at any size of study.

A width is the log of the interval's upper end over its lower. Each trial moves the log factor in two ways: directly,
and through the gap in accuracy, which moves the machine's caution. The variance of both is split by its source, and
put together again for other numbers of photos, people and trials, as `intervals.resample` would find it.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import special

from laconic.analysis.equal_accuracy import Attempts, log_need
from laconic.analysis.intervals import Floats
from laconic.analysis.levels.thresholds import Scale, threshold
from laconic.analysis.planning.components import shared_by_versions, split, unexplained
from laconic.analysis.terms import SEED
from laconic.core.errors import LaconicError
from laconic.core.matched import Climbs, least_as_accurate

RESAMPLES = 100
# The changes in people's accuracy at which the machine's need is worked out.
CHANGES = np.linspace(-0.5, 0.5, 51)
# Over a smaller change in accuracy, the slope of the machine's need would rest on a photo or two.
LEAST_CHANGE = 0.02
# Student's t as a table, since a plan looks it up millions of times.
_INVERSE_FREEDOMS = np.linspace(1e-6, 1, 200)
_REACHES = special.stdtrit(1 / _INVERSE_FREEDOMS, 0.975)


class NoForecast(LaconicError):
    """Such a study is not expected to give a factor with an interval. The message says why."""


class Sizes(NamedTuple):
    """Of one reduction. Each field is a number, or an array with one for each design."""

    items: Any  # as many as photos, unless some are versions of one item
    photos: Any
    people: Any
    trials: Any


class Forecast(NamedTuple):
    # Covariance matrices of a trial's direct effect on the log factor, and of its effect on the gap in accuracy.
    photos: Floats
    people: Floats
    trials: Floats
    items: Floats  # the part of the photos' that versions of one item share
    rises: Floats  # in the log of the machine's need, at each of CHANGES
    headroom: float  # how much more accurate than people the machine can be
    rise_beyond: float  # when it waits for the original, as it does once an accuracy beyond that is in doubt

    def widths(self, sizes: Sizes) -> Floats:
        """That of a typical study: half get a narrower interval."""
        items, photos, people, trials = sizes._replace(people=np.minimum(sizes.people, sizes.trials))
        parts = self.photos, self.people, self.trials, self.items
        weights = 1 / photos, 1 / people, 1 / trials, 1 / items - 1 / photos
        gap_error = np.sqrt(sum(part[1, 1] * weight for part, weight in zip(parts, weights, strict=True)))
        change = np.maximum(1.5 * gap_error, LEAST_CHANGE)
        slope = (self._rise(change) - self._rise(-change)) / (2 * change)
        of_photos, of_people, of_trials, of_items = (
            part[0, 0] + slope * (2 * part[0, 1] + slope * part[1, 1]) for part in parts
        )
        from_photos = of_photos / photos + of_items * (1 / items - 1 / photos)
        variance = from_photos + of_people / people + of_trials / trials + 1e-12
        by_item = from_photos + (of_people + of_trials) / trials
        by_person = of_people / people + (of_photos + of_trials) / trials
        freedom = variance**2 / (by_item**2 / (items - 1) + by_person**2 / (people - 1) + 1e-30)
        reach = np.interp(1 / np.maximum(freedom, np.minimum(items, people) - 1), _INVERSE_FREEDOMS, _REACHES)
        half, doubt = reach * np.sqrt(variance), reach * gap_error
        # As in equal_accuracy.compare, the interval also holds the factor at every accuracy that is still in doubt.
        above = np.where(doubt > self.headroom, self.rise_beyond, self._rise(doubt))
        return np.maximum(half, above) + np.maximum(half, -self._rise(-doubt))

    def _rise(self, change: Floats) -> Floats:
        return np.interp(change, CHANGES, self.rises)

    def as_lists(self) -> list[Any]:
        return [np.round(value, 5).tolist() for value in self]

    @classmethod
    def from_lists(cls, stored: list[Any]) -> "Forecast":
        return cls._make(map(np.array, stored))


def at_equal_accuracy(climbs: Climbs, values: Floats, attempts: Attempts, disagreement: float) -> Forecast:
    """Takes what `equal_accuracy.compare` does.

    `disagreement` is a guess at the share of people's unexplained variance that lies within photos."""
    right, ladders = attempts.recognised.astype(bool), len(values)
    if not right.any():
        raise NoForecast("nothing was recognised")
    counts, accuracy = np.bincount(attempts.ladders, minlength=ladders), right.mean()
    machine_logs = np.where(climbs.right, np.log(values[np.arange(ladders), climbs.steps]), 0)
    hits, logs = climbs.right @ counts, machine_logs @ counts
    if hits.max() < right.sum():
        raise NoForecast("the classifier is never as accurate, so there would be no factor")
    place = int(least_as_accurate(hits, right.sum()))
    machine_right = climbs.right[place, attempts.ladders]
    of_machine = _effects(machine_right, machine_logs[place, attempts.ladders])
    of_people = -_effects(right, np.log(attempts.values, where=right, out=np.zeros(len(right))))
    guess = disagreement * unexplained(of_people, of_machine)
    parts = split(of_machine + of_people, attempts.ladders, attempts.people, guess)
    items = attempts.ladders if attempts.items is None else attempts.items
    shared = shared_by_versions(of_machine + of_people, attempts.ladders, items)

    # One sample's curve of need against accuracy is ragged, and people's place on it is uncertain. So the curve is
    # averaged over resamples of the photos, and over the accuracies that people may really have.
    luck = np.random.default_rng(SEED)
    drawn = luck.dirichlet(np.ones(ladders), RESAMPLES) * ladders * counts
    errors = special.ndtri((np.arange(RESAMPLES) + 0.5) / RESAMPLES) * np.sqrt(accuracy * (1 - accuracy) / len(right))
    accuracies = (accuracy + errors + CHANGES[:, None]).clip(0.01, 1)
    shape = (len(CHANGES), RESAMPLES, len(hits))
    drawn_hits, drawn_logs = (np.broadcast_to(drawn @ each.T, shape) for each in (climbs.right, machine_logs))
    needs = log_need(drawn_hits, drawn_logs, accuracies * drawn.sum(axis=1)).mean(axis=1)
    need = needs[len(CHANGES) // 2]
    beyond = logs[-1] / hits[-1] - need if hits[-1] else 0
    return Forecast(*parts, shared, needs - need, float(hits.max() / len(right) - accuracy), float(beyond))


def _effects(right: np.ndarray, logs: Floats) -> Floats:
    """Each trial's effect on the mean log at right guesses, and on the share that is missed."""
    return np.column_stack([right * (logs - logs[right].mean()) / right.mean(), -1.0 * right])


class Answers(NamedTuple):
    """Of one observer to fixed levels of one reduction. Each field has a value for each answer."""

    photos: np.ndarray
    amounts: Floats
    right: np.ndarray
    people: np.ndarray  # a machine is one person
    items: np.ndarray


def at_fixed_levels(scale: Scale, machine: Answers, trials: Answers, disagreement: float) -> Forecast:
    """`machine` has answered every level of each photo that is in the `trials`."""
    photos, place = np.unique(machine.photos, return_inverse=True)
    # A study shows all of a photo's levels equally often, so the machine's answers count by their mean.
    by_photo = np.bincount(place, _effects_on_threshold(scale, machine)) / np.bincount(place)
    of_machine, of_people = by_photo[np.searchsorted(photos, trials.photos)], -_effects_on_threshold(scale, trials)
    no_gap = np.zeros(len(trials.right))  # nobody chooses a caution here
    of_machine, of_people = (np.column_stack([each, no_gap]) for each in (of_machine, of_people))
    parts = split(
        of_machine + of_people, trials.photos, trials.people, disagreement * unexplained(of_people, of_machine)
    )
    shared = shared_by_versions(of_machine + of_people, trials.photos, trials.items)
    return Forecast(*parts, shared, np.zeros(len(CHANGES)), 1, 0)


def _effects_on_threshold(scale: Scale, answers: Answers) -> Floats:
    """Each answer's effect on the log threshold, from the fit's score and Fisher information."""
    features = scale.features(answers.amounts, answers.right)
    found = threshold(scale, features, np.zeros(len(answers.right)), None)
    if found.bound or found.curve is None:
        raise NoForecast("a threshold lies outside the levels, so the factor would be only a bound")
    midpoint, slope, ceiling = (each.item() for each in found.curve)
    logs = np.log(answers.amounts)
    rise = special.expit(slope * (logs - midpoint))
    accuracy = (scale.chance + (ceiling - scale.chance) * rise).clip(max=0.995)
    steepness = (ceiling - scale.chance) * rise * (1 - rise)
    change = np.column_stack([-slope * steepness, (logs - midpoint) * steepness, rise])
    weighted = change / (accuracy * (1 - accuracy))[:, None]
    information = weighted.T @ change / len(logs)
    effects = weighted @ np.linalg.pinv(information)[0] * (answers.right - accuracy)
    return np.asarray(effects)
