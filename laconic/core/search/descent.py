"""The way down from one setting to a minimal one.

A beam of long strides dives to about the right size. Shorter strides follow while one is expected to be worth an
evaluation. Unit steps from the smallest setting then either prove it minimal or open the way for more strides.
"""

import math

import numpy as np

from laconic.core.reductions import Setting, is_blank, rendered_size, unit_step
from laconic.core.search.forecast import chance_above_zero, forecast, tempered
from laconic.core.search.judge import Criterion, Judge
from laconic.core.search.strides import Reach, log_bytes, strides
from laconic.core.search.tree import Tree

BEAM = 5  # strides start from this many of the best settings
# Strides tried at each depth of the dive, by the number of axes. On a large image the choice matters less.
TRIES = {1: 2, 4: 7, 6: 6}
LARGE_BYTES = 15_000
WIDE_ENOUGH = (7, 7, 3)  # the margin that will do on a large image, after one, two and more tries
MARGIN_WORTH = 0.4  # in log bytes: margin buys later moves, and leads to the animal and not its background
DARING = 2  # in standard deviations: the dive tries unlike places, rather than near copies of a good one
LEAST_GAIN = 0.05  # in log bytes: what a short stride must be expected to save
UNIT_STEPS = 3  # or as much as this many rows or columns, if that is less
MEMORY = 48  # the forecast rests on this many of the latest evaluations
SPECK_PATIENCE = 50  # evaluations spent in looking for a minimal image that is no speck
NARROW = 0.4  # a margin that unit steps are likely to use up


def descend(judge: Judge, start: Setting, axes: tuple[str, ...], criterion: Criterion, dive: bool) -> list[Setting]:
    """The gradual path from `start`, which meets the criterion, to a setting from which no unit step does."""
    descent = _Descent(judge, start, axes, criterion)
    if dive:
        descent.dive()
    return descent.tree.path_to(descent.settle())


class _Descent:
    def __init__(self, judge: Judge, root: Setting, axes: tuple[str, ...], criterion: Criterion) -> None:
        self.tree = Tree(judge, root, criterion)
        self._judge, self._axes, self._criterion = judge, axes, criterion
        self._size, self._long_side = judge.source.size, max(judge.source.size)
        self._margins = judge.margins[criterion]
        self._known_strides: dict[tuple[Setting, Reach], np.ndarray] = {}
        self._tried: set[Setting] = set()

    def dive(self) -> None:
        beam = list(self.tree.parents)
        while beam:
            reached = self._next_depth(beam)
            beam = sorted(reached, key=reached.__getitem__, reverse=True)[:BEAM]

    def settle(self) -> Setting:
        may_turn_back = True
        while True:
            while self._short_stride():
                pass
            end = self.tree.smallest()
            if may_turn_back and self._is_speck(end):
                may_turn_back = False
                if other := self._short_of_specks():
                    return other
            elif self._is_minimal(end):
                return end

    def _next_depth(self, beam: list[Setting]) -> dict[Setting, float]:
        """The settings that long strides from the beam reach, and what each is worth."""
        starts, ends = self._strides(beam, Reach.LONG)
        costs = log_bytes(ends, self._long_side)
        is_large = log_bytes(np.array(beam), self._long_side)[0] > math.log(LARGE_BYTES)
        reached = {}
        for tries in range(TRIES[len(self._axes)]):
            if not len(ends):
                break
            mean, deviation = self._forecast(ends)
            best = self._best_untried(ends, MARGIN_WORTH * (mean + DARING * deviation) - costs)
            if best is None or chance_above_zero(mean, deviation)[best] < 0.1:
                break
            if end := self._try(starts[best], ends[best]):
                reached[end] = MARGIN_WORTH * tempered(np.array(self._margins[end])) - costs[best]
            widest = max((self._margins[end] for end in reached), default=0)
            if (reached and len(self._axes) == 1) or (is_large and widest > WIDE_ENOUGH[min(tries, 2)]):
                break
        return reached

    def _short_stride(self) -> bool:
        """Try the stride that is expected to save the most, unless that is too little."""
        settings = list(self.tree.parents)
        costs = log_bytes(np.array(settings), self._long_side)
        starts, ends = self._strides([settings[i] for i in np.argsort(costs, kind="stable")[:BEAM]], Reach.ANY)
        savings = costs.min() - log_bytes(ends, self._long_side)
        # Where unit steps are tiny, even a slight stride beats walking.
        least_gain = min(LEAST_GAIN, UNIT_STEPS / min(rendered_size(self._size, settings[costs.argmin()])))
        if not len(useful := np.flatnonzero(savings >= least_gain)):
            return False
        mean, deviation = self._forecast(ends[useful])
        gains = savings[useful] * chance_above_zero(mean, deviation)
        best = self._best_untried(ends[useful], gains)
        if best is None or gains[best] < least_gain:
            return False
        self._try(starts[useful[best]], ends[useful[best]])
        return True

    def _is_minimal(self, setting: Setting) -> bool:
        """Try every unit step. One that succeeds is added to the tree, and a path that fails is cut from it."""
        steps = self._unit_steps(setting)
        # Estimates find a way on more cheaply, but only the true classifier can say that there is none.
        likely_goes_on = math.prod(1 - chance for chance in steps.values()) < 0.5
        if likely_goes_on and any(self.tree.grow(setting, step) for step in steps):
            return False
        if not self.tree.check(setting):
            return False
        for step in self._unit_steps(setting):
            if self._judge.truly_meets(step, self._criterion):
                self.tree.grow(setting, step)
                return False
        return True

    def _short_of_specks(self) -> Setting | None:
        """A minimal setting that is no speck. Only one of narrow margin is likely to be, so strides seek those."""
        limit, done = self._judge.evaluations + SPECK_PATIENCE, set()
        while self._judge.evaluations < limit:
            roomy = [each for each in self.tree.parents if not self._is_speck(each)]
            roomy.sort(key=self._margins.__getitem__)
            narrowest = next((each for each in roomy if each not in done), None)
            if (narrowest is None or self._margins[narrowest] > NARROW) and self._narrowing_stride(roomy[:BEAM]):
                continue
            if narrowest is None:
                break
            done.add(narrowest)
            if self._is_minimal(narrowest):
                return narrowest
        return None

    def _narrowing_stride(self, settings: list[Setting]) -> bool:
        """Try the stride that is likeliest to leave a narrow margin, unless that is unlikely."""
        starts, ends = self._strides(settings, Reach.NEAR_SPECKS)
        if not len(ends):
            return False
        mean, deviation = self._forecast(ends)
        chances = chance_above_zero(mean, deviation) - chance_above_zero(mean - NARROW, deviation)
        best = self._best_untried(ends, chances)
        if best is None or chances[best] < 0.02:
            return False
        self._try(starts[best], ends[best])
        return True

    def _is_speck(self, setting: Setting) -> bool:
        width, height = rendered_size(self._size, setting)
        return width * height < Reach.NEAR_SPECKS.fewest_pixels or min(width, height) < Reach.NEAR_SPECKS.shortest_side

    def _strides(self, settings: list[Setting], reach: Reach) -> tuple[list[Setting], np.ndarray]:
        """The start and the end of every stride from these settings."""
        for start in settings:
            if (start, reach) not in self._known_strides:
                self._known_strides[start, reach] = strides(start, self._long_side, self._axes, reach)
        ends = [self._known_strides[start, reach] for start in settings]
        starts = [start for start, own in zip(settings, ends, strict=True) for _ in range(len(own))]
        return starts, np.concatenate(ends) if ends else np.empty((0, 6), int)

    def _best_untried(self, ends: np.ndarray, merits: np.ndarray) -> int | None:
        ranking = np.argsort(-merits, kind="stable")
        return next((index for index in ranking if tuple(ends[index].tolist()) not in self._tried), None)

    def _try(self, start: Setting, row: np.ndarray) -> Setting | None:
        self._tried.add(end := Setting(*row.tolist()))
        return end if self.tree.grow(start, end) else None

    def _unit_steps(self, start: Setting) -> dict[Setting, float]:
        """Each with its chance of meeting the criterion, the likeliest first. Blanks, which never do, are left out."""
        steps = (unit_step(self._size, start, axis) for axis in self._axes)
        if not (ends := [end for end in steps if end and not is_blank(self._size, end)]):
            return {}
        mean, deviation = self._forecast(np.array(ends))
        chances = zip(ends, chance_above_zero(mean, deviation).tolist(), strict=True)
        return dict(sorted(chances, key=lambda pair: -pair[1]))

    def _forecast(self, settings: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        tried = list(self._margins)[-MEMORY:]
        margins = np.array([self._margins[setting] for setting in tried])
        return forecast(np.array(tried), margins, settings, self._long_side)
