"""Simulated participants and machines for benchmarks/planner.py. None of them shares code with the planner."""

import os
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks import coverage, factor_coverage, threshold_coverage
from laconic.analysis import equal_accuracy
from laconic.analysis.equal_accuracy import Attempts
from laconic.analysis.intervals import Estimate
from laconic.analysis.levels.thresholds import Scale, ratio
from laconic.analysis.planning import outlook, stand_ins
from laconic.analysis.planning.forecast import Answers, Sizes
from laconic.analysis.planning.outlook import Outlook
from laconic.core.matched import Climbs, climb, confidences

SCORES = Path(os.environ.get("LACONIC_TEST_DATA", ""), "ladder-scores.npz")


class Size(NamedTuple):
    """Of one reduction."""

    people: int
    photos: int
    trials_each: int

    def deal(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each trial's person and photo, and how often that photo has been given out. The least judged go first."""
        taken, photos, turns = np.zeros(self.photos, dtype=int), [], []
        for _ in range(self.people):
            photos.append(own := np.argsort(taken + rng.random(self.photos))[: self.trials_each])
            turns.append(taken[own])
            taken[own] += 1
        return np.arange(self.people).repeat(self.trials_each), np.concatenate(photos), np.concatenate(turns)


def as_planned(sizes: list[Size]) -> Sizes:
    people, photos, trials_each = np.array(sizes).T
    return Sizes(photos, photos, people, people * trials_each)


class LadderWorld:
    def play(self, rng: np.random.Generator, size: Size) -> tuple:
        raise NotImplementedError

    def factor(self, rng: np.random.Generator, size: Size) -> Estimate:
        return equal_accuracy.compare(*self.play(rng, size)).factor

    def from_pilot(self, rng: np.random.Generator, size: Size) -> Outlook:
        climbs, sizes, attempts = self.play(rng, size)
        return outlook.on_ladders(climbs, sizes, [attempts])


def _with_stand_ins(climbs: list[Climbs], sizes: np.ndarray) -> Outlook:
    return outlook.on_ladders(climbs[0], sizes, list(stand_ins.on_ladders(climbs, 0, sizes, np.arange(len(sizes)))))


class MadeUp(LadderWorld):
    """The people and the machine of factor_coverage.py."""

    def __init__(self, person_sd: float = 0.5, photo_sd: float = 1, **machine: float) -> None:
        self.spreads, self.machine = (person_sd, photo_sd), machine

    def play(self, rng: np.random.Generator, size: Size) -> tuple:
        design = factor_coverage.Design(coverage.Design(*size, *self.spreads), **self.machine)
        world = factor_coverage.simulate(rng, design, *size.deal(rng)[:2])
        return climb(world.confidence, world.is_right), world.sizes, world.attempts

    def from_classifiers(self, rng: np.random.Generator, photos: int) -> Outlook:
        climbs, sizes, _ = self.play(rng, Size(1, photos, 1))
        return _with_stand_ins([climbs], sizes)


class Networks(LadderWorld):
    """Real networks on real photos, which are drawn with replacement.

    Participants see as one network does, through noise, each with a skill and a caution of their own. That network
    is not among the study's classifiers, so it never stands in for them."""

    def __init__(self, reduction: str, machine: str, people: str, caution: float) -> None:
        data = np.load(SCORES)
        place, networks = list(data["reductions"]).index(reduction), list(data["networks"])
        self.logs, self.labels, self.sizes = data["log_scores"][place], data["labels"], data["bytes"][place]
        self.people, self.caution = networks.index(people), caution
        in_study = [networks.index(machine), *(n for n, name in enumerate(networks) if name not in (machine, people))]
        self.confidence = confidences(np.exp(self.logs[in_study].astype(float)))
        self.is_right = self.logs[in_study].argmax(axis=-1) == self.labels[:, None]

    def play(self, rng: np.random.Generator, size: Size) -> tuple:
        drawn, (person, photo, _) = rng.integers(len(self.labels), size=size.photos), size.deal(rng)
        seen = self.logs[self.people, drawn[photo], 1:] + rng.normal(0, 0.5, (len(photo), 1, 20)).astype(np.float32)
        top = np.sort(seen, axis=-1)
        is_sure = top[..., -1] - top[..., -2] > self.caution * rng.lognormal(0, 0.25, size.people)[person, None]
        is_sure[:, -1] = True
        step = is_sure.argmax(axis=1)
        right = seen[np.arange(len(photo)), step].argmax(axis=-1) == self.labels[drawn[photo]]
        step = np.rint(1 + step + rng.normal(0, 0.7, size.people)[person]).clip(1, 20).astype(int)
        sizes = self.sizes[drawn].astype(float)
        climbs = climb(self.confidence[0, drawn], self.is_right[0, drawn])
        return climbs, sizes, Attempts(photo, person, right, sizes[photo, step])

    def from_classifiers(self, rng: np.random.Generator, photos: int) -> Outlook:
        drawn = rng.integers(len(self.labels), size=photos)
        climbs = [climb(*each) for each in zip(self.confidence[:, drawn], self.is_right[:, drawn], strict=True)]
        return _with_stand_ins(climbs, self.sizes[drawn].astype(float))


class Dice(Networks):
    """A real network against bots as `laconic bots` sends them: they guess on any frame, whatever the photo."""

    def __init__(self, reduction: str, machine: str, left_out: str, accuracy: float = 0.8) -> None:
        super().__init__(reduction, machine, left_out, caution=0)
        self.accuracy = accuracy

    def play(self, rng: np.random.Generator, size: Size) -> tuple:
        climbs, sizes, attempts = super().play(rng, size)
        photo = attempts.ladders
        step = np.rint(20 * rng.beta(3, 3, len(photo))).clip(1).astype(int)
        right = rng.random(len(photo)) < self.accuracy
        return climbs, sizes, attempts._replace(recognised=right, values=sizes[photo, step])


class Levels:
    """The people and the machine of threshold_coverage.py."""

    count = len(threshold_coverage.LEVELS)

    def __init__(self, **traits: float) -> None:
        self.design = threshold_coverage.Design(0, 0, 0, **traits)

    def play(self, rng: np.random.Generator, size: Size) -> tuple[Scale, Answers, Answers, np.ndarray]:
        """The last value is the machine's answer on each of people's trials."""
        person, photo, turn = size.deal(rng)
        level = rng.random((size.photos, self.count)).argsort(axis=1)[photo, turn % self.count]
        # Every frame is added as a trial, to learn the machine's answer to it.
        photos, levels = np.indices((size.photos, self.count)).reshape(2, -1)
        added = [np.concatenate(pair) for pair in ((0 * photos, person), (photos, photo), (levels, level))]
        amounts, people, machine = threshold_coverage.simulate(rng, self.design, *added)
        frames, trials = slice(len(photos)), slice(len(photos), None)
        scale = Scale.of(amounts[frames], levels, 1 / self.design.classes)
        of_machine = Answers(photos, amounts[frames], machine[frames], 0 * photos, photos)
        return scale, of_machine, Answers(photo, amounts[trials], people[trials], person, photo), machine[trials]

    def factor(self, rng: np.random.Generator, size: Size) -> Estimate:
        scale, _, trials, machine = self.play(rng, size)
        above, below = (scale.features(trials.amounts, right) for right in (machine, trials.right))
        return ratio(scale, above, below, trials.photos, trials.people).estimate

    def from_pilot(self, rng: np.random.Generator, size: Size) -> Outlook:
        scale, machine, trials, _ = self.play(rng, size)
        return outlook.at_levels(scale, machine, [trials])

    def from_classifiers(self, rng: np.random.Generator, photos: int) -> Outlook:
        scale, machine, *_ = self.play(rng, Size(1, photos, 1))
        right, amounts = (each.reshape(photos, -1) for each in (machine.right, machine.amounts))
        return outlook.at_levels(scale, machine, list(stand_ins.at_levels([right], 0, amounts, np.arange(photos))))
