"""How bots see: they answer as some classifier did on each frame, with noise and with a care of their own."""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from laconic.core.matched import climb, least_as_accurate

CARE_SD = 0.03  # between the accuracies that different bots aim for
MOOD_SD = 0.1  # of the log of a bot's confidence, from one trial to the next
SLIPS = 0.01  # the share of answers that go to any class at all
# Bots aim this far below the classifier's best. At its best, more care only costs information.
HEADROOM = 0.06


class Seen(NamedTuple):
    """What the classifier made of each frame of one ladder."""

    reduction: str
    label: str
    answers: Sequence[str]  # empty for a tie
    confidences: Sequence[float]


class Plan(NamedTuple):
    step: int
    answer: str  # empty to give up
    enough_bytes: float = float("inf")  # in a steered trial, a frame of this size ends it sooner


class Sight:
    def __init__(self, ladders: Mapping[int, Seen]) -> None:
        """`ladders` is by the id of the cell."""
        self.ladders, by_reduction = ladders, defaultdict(list)
        for seen in ladders.values():
            by_reduction[seen.reduction].append(seen)
        self._climbs = {
            reduction: climb(
                [seen.confidences for seen in own], [[a == seen.label for a in seen.answers] for seen in own]
            )
            for reduction, own in by_reduction.items()
        }

    def care(self, accuracy: float, luck: random.Random) -> dict[str, float]:
        """One bot's caution in each reduction: the least that gives about this accuracy."""
        cautions, personal = {}, luck.gauss(0, CARE_SD)
        for reduction, climbs in self._climbs.items():
            accuracies = climbs.right.mean(axis=1)
            aim = min(accuracy, accuracies.max() - HEADROOM) + personal
            cautions[reduction] = float(climbs.cautions[least_as_accurate(accuracies, np.array(aim))])
        return cautions

    def plan(self, cell: int, care: Mapping[str, float], classes: Sequence[str], luck: random.Random) -> Plan:
        seen, mood = self.ladders[cell], luck.lognormvariate(0, MOOD_SD)
        last = len(seen.answers) - 1
        step = next((step for step in range(1, last) if seen.confidences[step] * mood > care[seen.reduction]), last)
        return Plan(step, luck.choice(classes) if luck.random() < SLIPS else seen.answers[step])
