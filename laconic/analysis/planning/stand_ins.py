"""Simulated participants who see as a study's classifiers do, for planning a study that has no pilot.

Nobody knows how the real participants will behave, so there are many crowds of stand-ins, each with other habits.
A machine is compared with stand-ins made from the other classifiers: against a copy of itself it would find exactly
the same photos hard, and the interval would seem far narrower than against anybody else.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from laconic.analysis.equal_accuracy import Attempts
from laconic.analysis.intervals import Floats
from laconic.analysis.planning.forecast import Answers
from laconic.analysis.terms import SEED
from laconic.core.matched import Climbs, least_as_accurate

CROWDS, PEOPLE = 20, 48  # each person meets every photo
# A classifier stands in only if its best accuracy is within this much of the best classifier's.
MOST_BEHIND = 0.15


class Habits(NamedTuple):
    """Of one crowd."""

    haste: float  # how far below their classifier's best accuracy they aim on a ladder
    care_sd: float  # how much that aim differs between them
    mood_sd: float  # how far their caution wanders from trial to trial, in places among the 51 cautions
    slips: float  # the share of a ladder's right guesses that they get wrong all the same
    # How much sooner or later than its classifier one sees, as a share of the ladder: between people, and trials.
    person_sd: float
    trial_sd: float
    unlikeness: float  # the share of photos that they find as hard as their classifier finds some other photo


# Each habit ranges from none to this.
MOST = Habits(haste=0.2, care_sd=0.1, mood_sd=12, slips=0.1, person_sd=0.1, trial_sd=0.16, unlikeness=1)


def on_ladders(climbs: Sequence[Climbs], machine: int, values: Floats, items: np.ndarray) -> Iterator[Attempts]:
    """Each crowd's trials, to compare the classifier in the place `machine` with. `values` is (ladders, frames)."""
    luck, (people, ladders) = np.random.default_rng(SEED), np.indices((PEOPLE, len(values)))
    accuracies, last = [each.right.mean(axis=1) for each in climbs], climbs[machine].last_steps
    models = _cast([each.max() for each in accuracies], machine)
    all_steps, all_right = np.array([each.steps for each in climbs]), np.array([each.right for each in climbs])
    for habits in _crowds(luck):
        shortfalls = habits.haste + luck.normal(0, habits.care_sd, PEOPLE)
        usual = np.array([least_as_accurate(each, each.max() - shortfalls) for each in accuracies])
        model = luck.choice(models, people.shape)
        caution = np.rint(luck.normal(usual[model, people], habits.mood_sd)).clip(0, all_steps.shape[1] - 1).astype(int)
        guess = model, caution, _seen_as(len(values), habits, models == [machine], luck)
        right = all_right[guess] & (luck.random(people.shape) >= habits.slips)
        steps = np.rint(all_steps[guess] + _lateness(len(values), habits, luck) * last).clip(1).clip(max=last)
        columns = ladders, people, right, values[ladders, steps.astype(int)], items[ladders]
        yield Attempts._make(map(np.ravel, columns))


def at_levels(right: Sequence[np.ndarray], machine: int, amounts: Floats, items: np.ndarray) -> Iterator[Answers]:
    """Each crowd's answers. Each classifier's `right`, and `amounts`, are shaped (photos, levels)."""
    luck, (count, levels) = np.random.default_rng(SEED), amounts.shape
    models = _cast([each.mean(axis=0).max() for each in right], machine)
    people, photos = np.indices((PEOPLE, count))
    shown = (people + photos) % levels
    for habits in _crowds(luck):
        seen = np.rint(shown - _lateness(count, habits, luck) * levels).clip(0, levels - 1).astype(int)
        hits = np.array(right)[
            luck.choice(models, shown.shape), _seen_as(count, habits, models == [machine], luck), seen
        ]
        yield Answers._make(map(np.ravel, (photos, amounts[photos, shown], hits, people, items[photos])))


def _crowds(luck: np.random.Generator) -> Iterator[Habits]:
    """First the middling one. Among the rest, each habit is spread evenly over its range."""
    evenly = (np.arange(CROWDS) + 0.5) / CROWDS
    shares = np.vstack([np.full(len(MOST), 0.5), np.transpose([luck.permutation(evenly) for _ in MOST])])
    return map(Habits._make, shares * MOST)


def _cast(best: list[float], machine: int) -> list[int]:
    """Which classifiers stand in. With nobody else fit to, the machine does itself."""
    return [place for place, own in enumerate(best) if place != machine and own >= max(best) - MOST_BEHIND] or [machine]


def _seen_as(photos: int, habits: Habits, is_machine_itself: bool, luck: np.random.Generator) -> np.ndarray:
    """For each photo, the one whose answers they give. Another classifier is partly unlike the machine already."""
    seen_as, share = np.arange(photos), habits.unlikeness * (1 if is_machine_itself else 0.5)
    swapped = luck.permutation(photos)[: round(photos * share)]
    seen_as[swapped] = np.roll(swapped, 1)
    return seen_as


def _lateness(photos: int, habits: Habits, luck: np.random.Generator) -> Floats:
    return luck.normal(0, habits.person_sd, (PEOPLE, 1)) + luck.normal(0, habits.trial_sd, (PEOPLE, photos))
