"""The way down from a photo to its minimal images."""

from laconic.core.judge import Criterion, Judge
from laconic.core.reductions import Setting, rendered_size, unit_step

GRADUAL = 0.6


def descend(judge: Judge, start: Setting, axes: tuple[str, ...], criterion: Criterion) -> list[Setting]:
    """The settings after `start`, down to one from which no unit step meets the criterion."""
    size, path, cut = judge.source.size, [start], 0.32
    while True:
        here = path[-1]
        steps = [step for axis in axes if (step := _move(size, here, axis, cut))]
        steps.sort(key=lambda step: -judge.estimate(step, criterion))
        if step := next((step for step in steps if judge.meets(step, criterion)), None):
            path.append(step)
        elif cut:
            cut = cut / 2 if cut > 0.02 else 0
        else:
            return path[1:]


def _move(size: tuple[int, int], here: Setting, axis: str, cut: float) -> Setting | None:
    width, height = here.right - here.left, here.bottom - here.top
    extent = {"left": -width, "right": width, "top": -height, "bottom": height, "scale": here.scale / 2}
    step = here._replace(**{axis: getattr(here, axis) - int(cut * extent.get(axis, here.levels))})
    (a, b), (c, d) = rendered_size(size, here), rendered_size(size, step)
    return step if GRADUAL * a * b <= c * d < a * b or step.levels < here.levels else unit_step(size, here, axis)
