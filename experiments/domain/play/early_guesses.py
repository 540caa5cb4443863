"""Tells somebody who knows the answers from somebody who sees them: they are right where others can see nothing yet."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from math import inf
from typing import NamedTuple

from experiments.domain.play.tallies import Tally

FEWEST_PEERS = 5


class Earliness(NamedTuple):
    right: int  # guesses on early frames
    wrong: int
    trials: int  # in the reductions that have early frames

    def beyond_luck(self, class_count: int) -> float:
        """For each lucky guess, a blind guesser makes one wrong guess for every other class."""
        return self.right - self.wrong / max(1, class_count - 1)


def early_steps(peers: Iterable[Tally], share: float) -> dict[str, int]:
    """By reduction, the last step by which most people have recognised no more than this share of their photos.

    It rests on the median person, so several who cheat do not hide one another. A reduction that people recognise at
    its first enhancement has no early step, and is left out."""
    beyond: dict[str, list[float]] = defaultdict(list)  # the step at which each person passes the share
    for peer in peers:
        for reduction, trials in peer.main.items():
            steps = [step for step in peer.right_steps.get(reduction, []) if step]
            allowed = int(share * trials)
            beyond[reduction].append(steps[allowed] if allowed < len(steps) else inf)
    medians = {
        name: sorted(steps)[(len(steps) - 1) // 2] for name, steps in beyond.items() if len(steps) >= FEWEST_PEERS
    }
    # Where most people recognise next to nothing, there is nothing to be earlier than.
    return {name: int(step) - 1 for name, step in medians.items() if 1 < step < inf}


def earliness(tally: Tally, early: dict[str, int]) -> Earliness:
    right = wrong = trials = 0
    for reduction, last in early.items():
        trials += tally.main.get(reduction, 0)
        right += _early(tally.right_steps.get(reduction, []), last)
        wrong += _early(tally.wrong_steps.get(reduction, []), last)
    return Earliness(right, wrong, trials)


def _early(steps: list[int], last: int) -> int:
    return bisect_right(steps, last) - bisect_right(steps, 0)  # a guess at the void has a flag of its own
