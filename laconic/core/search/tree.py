"""The settings that a search has reached, and the gradual paths to them."""

import numpy as np

from laconic.core.reductions import Setting
from laconic.core.search.judge import Criterion, Judge
from laconic.core.search.strides import is_gradual, log_bytes


class Tree:
    """A setting joins on the strength of an estimate, and only a path that is to be used has its close calls checked.

    Once such a check has failed, every close call is checked before it joins.
    """

    def __init__(self, judge: Judge, root: Setting, criterion: Criterion) -> None:
        self._judge, self._criterion, self._long_side = judge, criterion, max(judge.source.size)
        self.parents: dict[Setting, Setting | None] = {root: None}
        self._was_misled = False

    def grow(self, start: Setting, end: Setting) -> bool:
        """Add a move's end if it is new and seems to meet the criterion."""
        if end in self.parents or self._judge.estimate(end, self._criterion) <= 0:
            return False
        # Where estimates run high, trusting them again would try every setting of a region that the classifier fails.
        if self._was_misled and not self._judge.meets(end, self._criterion):
            return False
        # The fewer settings on a path, the fewer to check.
        while (earlier := self.parents[start]) and is_gradual(earlier, np.array([end]), self._long_side)[0]:
            start = earlier
        self.parents[end] = start
        return True

    def smallest(self) -> Setting:
        settings = list(self.parents)
        return settings[log_bytes(np.array(settings), self._long_side).argmin()]

    def path_to(self, end: Setting) -> list[Setting]:
        path = [end]
        while parent := self.parents[path[-1]]:
            path.append(parent)
        return path[::-1]

    def check(self, end: Setting) -> bool:
        """Whether the whole path meets the criterion. If not, the tree is cut where it fails."""
        for setting in self.path_to(end)[1:]:
            meets = self._judge.truly_meets if setting == end else self._judge.meets
            if not meets(setting, self._criterion):
                self.parents = {each: up for each, up in self.parents.items() if setting not in self.path_to(each)}
                self._was_misled = True
                return False
        return True
