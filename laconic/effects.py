"""A known effect for bots: in some conditions or groups they need more information, by a stated ratio."""

import math
import random
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

PERSON_SD = 0.1  # of the log of the amount needed, between bots
STEEPNESS = 12  # of accuracy's rise from the lowest fixed level to the highest


class Shown(NamedTuple):
    """One cell."""

    reduction: str
    level: str  # empty unless it is a fixed one
    values: Collection[str]  # of its factors, each as "attribute:value"
    amounts: Sequence[float]  # in the default measure: of each frame after the void, or of its only frame


class Effect:
    def __init__(self, ratios: Mapping[str, float], cells: Mapping[int, Shown]) -> None:
        """`ratios` is by a factor's value or a group, named as in `Shown.values`. `cells` is by id."""
        self.ratios, self.cells = ratios, cells
        logs = [math.log(ratio) for ratio in ratios.values()]
        self._least, self._most = sum(min(log, 0) for log in logs), sum(max(log, 0) for log in logs)
        by_reduction = defaultdict(list)
        for shown in cells.values():
            by_reduction[shown.reduction].append(shown)
        # One span for all conditions, or their photos' own sizes would add to the effect.
        self._spans = {reduction: _span(own) for reduction, own in by_reduction.items()}

    def ratio(self, cell: int, groups: Collection[str]) -> float:
        return math.prod(self.ratios.get(name, 1) for name in (*self.cells[cell].values, *groups))

    def need(self, cell: int, groups: Collection[str], keenness: float, height: float) -> float:
        """The amount at which a bot sees. `height` runs from 0 to 1, and leaves room for the effect at both ends."""
        least, most = self._spans[self.cells[cell].reduction]
        least, most = least - self._least, most - self._most
        return math.exp(least + height * (most - least) + keenness) * self.ratio(cell, groups)

    def step_for(self, cell: int, need: float) -> int:
        """The nearest frame, since the first that is enough would add more on a ladder's coarser stretches."""
        return 1 + int(np.abs(np.log(np.array(self.cells[cell].amounts) / need)).argmin())

    def sees(self, cell: int, threshold: float, luck: random.Random) -> bool:
        """At a fixed level."""
        shown = self.cells[cell]
        least, most = self._spans[shown.reduction]
        return luck.random() < 1 / (1 + (threshold / shown.amounts[0]) ** (STEEPNESS / (most - least)))


def _span(cells: Sequence[Shown]) -> tuple[float, float]:
    """The logs of the least and the greatest amount that nearly every photo reaches."""
    if cells[0].level:
        by_level = defaultdict(list)
        for shown in cells:
            by_level[shown.level].append(math.log(shown.amounts[0]))
        means = list(map(fmean, by_level.values()))
        return min(means), max(means)
    firsts, lasts = np.log([(shown.amounts[0], shown.amounts[-1]) for shown in cells]).T
    return float(np.quantile(firsts, 0.9)), float(np.quantile(lasts, 0.1))
