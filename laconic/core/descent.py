"""The way down from one setting to a minimal one.

Strides grow a tree of settings that meet the criterion, each chosen for the bytes that it is expected to save. When
none is worth an evaluation, unit steps from the smallest either prove it minimal or open the way for more strides.
"""

from statistics import NormalDist

import numpy as np

from laconic.core.forecast import forecast, tempered
from laconic.core.judge import Criterion, Judge
from laconic.core.reductions import Setting, rendered_size, unit_step
from laconic.core.strides import log_bytes, strides

# Rounds of striding, as (what a unit of margin is worth, what an evaluation must be expected to gain), in log bytes.
# At first margin is prized, since it buys later moves and leads to the animal and not the background.
ROUNDS = {
    Criterion.CONFIDENT: ((0.6, 0.07), (0.3, 0.04), (0.0, 0.015)),
    Criterion.CORRECT: ((0.0, 0.025),),
}
BRANCHES = 4  # strides start from this many of the best settings
MEMORY = 48  # the forecast rests on this many of the latest evaluations
SPECK_PATIENCE = 40  # evaluations spent in looking for a minimal image that is no speck

_QUANTILES = np.array([NormalDist().inv_cdf((i + 0.5) / 32) for i in range(32)])


def descend(judge: Judge, start: Setting, axes: tuple[str, ...], criterion: Criterion) -> list[Setting]:
    """The gradual path from `start`, which meets the criterion, to a setting from which no unit step does."""
    tree = _Tree(judge, start, axes, criterion)
    for prize, least_gain in ROUNDS[criterion]:
        tree.stride(prize, least_gain)
    while tree.step(end := tree.smallest()):
        tree.stride(prize, least_gain)
    return tree.path_to(tree.short_of_specks() or end if tree.is_speck(end) else end)


class _Tree:
    def __init__(self, judge: Judge, root: Setting, axes: tuple[str, ...], criterion: Criterion) -> None:
        self._judge, self._axes, self._criterion = judge, axes, criterion
        self._size, self._long_side = judge.source.size, max(judge.source.size)
        self._margins = judge.margins[criterion]
        # The settings that are thought to meet the criterion. An estimate is checked once its branch is to be used.
        self._parents: dict[Setting, Setting | None] = {root: None}
        self._untried: dict[Setting, np.ndarray] = {}

    def stride(self, prize: float, least_gain: float) -> None:
        while move := self._best_stride(prize, least_gain):
            start, end = move
            for setting, ends in self._untried.items():
                self._untried[setting] = ends[(ends != end).any(axis=1)]
            if end not in self._parents and self._judge.estimate(end, self._criterion) > 0:
                self._parents[end] = start

    def step(self, start: Setting) -> bool:
        """Take a unit step that meets the criterion, if there is one."""
        for end in self._unit_steps(start):
            if self._judge.truly_meets(end, self._criterion):
                self._parents.setdefault(end, start)
                return True
        return False

    def smallest(self) -> Setting:
        """Of the settings whose whole path is sure to meet the criterion."""
        while True:
            settings = list(self._parents)
            setting = settings[log_bytes(np.array(settings), self._long_side).argmin()]
            if self._is_sound(setting):
                return setting

    def short_of_specks(self) -> Setting | None:
        """A minimal setting that is no speck. Those of narrowest margin are the likeliest, and lead to others."""
        limit, done = self._judge.evaluations + SPECK_PATIENCE, set()
        while self._judge.evaluations < limit:
            settings = [each for each in self._parents if each not in done and not self.is_speck(each)]
            if not settings:
                break
            done.add(start := min(settings, key=self._margins.__getitem__))
            if self._is_sound(start):
                ends = [end for end in self._unit_steps(start) if self._judge.truly_meets(end, self._criterion)]
                if not ends:
                    return start
                self._parents = self._parents | {end: start for end in ends if end not in self._parents}
        return None

    def is_speck(self, setting: Setting) -> bool:
        width, height = rendered_size(self._size, setting)
        return width * height <= 64 or min(width, height) < 3

    def path_to(self, end: Setting) -> list[Setting]:
        path = [end]
        while parent := self._parents[path[-1]]:
            path.append(parent)
        return path[::-1]

    def _is_sound(self, end: Setting) -> bool:
        """Check the path's close calls, and cut the tree where one fails."""
        for setting in self.path_to(end)[1:]:
            meets = self._judge.truly_meets if setting == end else self._judge.meets
            if not meets(setting, self._criterion):
                self._parents = {each: up for each, up in self._parents.items() if setting not in self.path_to(each)}
                return False
        return True

    def _best_stride(self, prize: float, least_gain: float) -> tuple[Setting, Setting] | None:
        """The start and end of the stride with the greatest expected improvement, unless that is too little."""
        settings = list(self._parents)
        worth = prize * tempered(np.array([self._margins[setting] for setting in settings]))
        worth -= log_bytes(np.array(settings), self._long_side)
        starts = [settings[index] for index in np.argsort(-worth, kind="stable")[:BRANCHES]]
        for start in starts:
            if start not in self._untried:
                self._untried[start] = strides(start, self._long_side, self._axes)
        ends = np.concatenate([self._untried[start] for start in starts])
        if not len(ends):
            return None
        mean, deviation = self._forecast(ends)
        margins = mean[:, None] + deviation[:, None] * _QUANTILES
        improvement = prize * margins - log_bytes(ends, self._long_side)[:, None] - worth.max()
        gains = (np.maximum(improvement, 0) * (margins > 0)).mean(axis=1)
        if gains[best := gains.argmax()] < least_gain:
            return None
        owners = [start for start in starts for _ in range(len(self._untried[start]))]
        return owners[best], Setting(*ends[best].tolist())

    def _unit_steps(self, start: Setting) -> list[Setting]:
        """The likeliest to meet the criterion first."""
        ends = [end for axis in self._axes if (end := unit_step(self._size, start, axis))]
        if len(ends) < 2:
            return ends
        mean, deviation = self._forecast(np.array(ends))
        return [ends[index] for index in np.argsort(-mean / deviation, kind="stable")]

    def _forecast(self, settings: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        tried = list(self._margins)[-MEMORY:]
        margins = np.array([self._margins[setting] for setting in tried])
        return forecast(np.array(tried), margins, settings, self._long_side)
