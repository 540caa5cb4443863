"""Simulated participants who see as a study's classifiers do, for planning a study that has no pilot.

A machine is compared with stand-ins made from the other classifiers: against a copy of itself it would find exactly
the same photos hard, and the interval would seem far narrower than against anybody else.
"""

from collections.abc import Sequence

import numpy as np

from laconic.analysis.equal_accuracy import Attempts
from laconic.analysis.intervals import Floats
from laconic.analysis.planning.forecast import Answers
from laconic.analysis.terms import SEED
from laconic.core.matched import Climbs, least_as_accurate

PEOPLE = 100  # each meets every photo
ACCURACY, CARE_SD = 0.85, 0.05  # what they aim for on a ladder, and how much that differs between them
HEADROOM = 0.06  # they aim at least this far below their classifier's best
MOOD_SD = 6  # how far their caution wanders from trial to trial, in places among the 51 cautions
SLIPS = 0.1  # the share of a ladder's right guesses that they get wrong all the same
# How much sooner or later than its classifier one sees, as a share of the ladder: between people, and between trials.
PERSON_SD, TRIAL_SD = 0.05, 0.08
# A classifier stands in only if its best accuracy is within this much of the best classifier's.
MOST_BEHIND = 0.15


def on_ladders(climbs: Sequence[Climbs], machine: int, values: Floats) -> Attempts:
    """Trials to compare the classifier in the place `machine` with. `values` is shaped (ladders, frames)."""
    luck, count = np.random.default_rng(SEED), len(values)
    accuracies = [each.right.mean(axis=1) for each in climbs]
    models, seen_as = _cast([each.max() for each in accuracies], machine, count, luck)
    steps, right = np.empty((2, PEOPLE, count), dtype=int)
    care = luck.normal(0, CARE_SD, PEOPLE)
    drawn = luck.choice(models, (PEOPLE, count))
    for model in models:
        aims = min(ACCURACY, accuracies[model].max() - HEADROOM) + care
        cautions = least_as_accurate(accuracies[model], aims)[:, None] + luck.normal(0, MOOD_SD, drawn.shape)
        guess, own = (np.rint(cautions).clip(0, len(accuracies[model]) - 1).astype(int), seen_as), drawn == model
        steps[own], right[own] = climbs[model].steps[guess][own], climbs[model].right[guess][own]
    right[luck.random(right.shape) < SLIPS] = False
    last = climbs[machine].last_steps
    steps = np.rint(steps + _lateness(count, luck) * last).clip(1, None).clip(None, last).astype(int)
    people, ladders = np.indices(steps.shape).reshape(2, -1)
    return Attempts(ladders, people, right.ravel().astype(bool), values[ladders, steps.ravel()])


def at_levels(right: Sequence[np.ndarray], machine: int, amounts: Floats) -> tuple[Answers, np.ndarray]:
    """Their answers, and who gave each. Each classifier's `right`, and `amounts`, are shaped (photos, levels)."""
    luck, (count, levels) = np.random.default_rng(SEED), amounts.shape
    models, seen_as = _cast([each.mean(axis=0).max() for each in right], machine, count, luck)
    people, photos = np.indices((PEOPLE, count))
    shown = (people + photos) % levels
    seen = np.rint(shown - _lateness(count, luck) * levels).clip(0, levels - 1).astype(int)
    hits = np.array(right)[luck.choice(models, shown.shape), seen_as[photos], seen]
    return Answers(photos.ravel(), amounts[photos, shown].ravel(), hits.ravel()), people.ravel()


def _cast(best: list[float], machine: int, photos: int, luck: np.random.Generator) -> tuple[list[int], np.ndarray]:
    """Which classifiers stand in, and for each photo the one whose answers they give."""
    seen_as = np.arange(photos)
    if others := [place for place, own in enumerate(best) if place != machine and own >= max(best) - MOST_BEHIND]:
        return others, seen_as
    # With nobody else fit to, the machine stands in itself, but finds only half of the same photos hard.
    swapped = luck.permutation(photos)[: photos // 2]
    seen_as[swapped] = np.roll(swapped, 1)
    return [machine], seen_as


def _lateness(photos: int, luck: np.random.Generator) -> Floats:
    return luck.normal(0, PERSON_SD, (PEOPLE, 1)) + luck.normal(0, TRIAL_SD, (PEOPLE, photos))
