"""The descent of a graded reduction. It has few levels and one way down, so every step is tried in turn."""

from laconic.core.reductions import AnySetting, Reduction, shows_nothing
from laconic.core.search.judge import Criterion, Judge


def step_down(judge: Judge, reduction: Reduction, start: AnySetting, criterion: Criterion) -> list[AnySetting]:
    """The path from `start` to the last level before the first that fails."""
    path = [start]
    while True:
        (lower,) = reduction.unit_steps(judge.source.size, path[-1])
        if not judge.meets(lower, criterion) or shows_nothing(judge.source, lower):
            return path
        path.append(lower)
