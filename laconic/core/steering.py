"""Steered trials: the person picks which side to widen, or more sharpness or colour."""

from laconic.core.ladder import rungs, void
from laconic.core.reductions import AXES, EDGES, Setting, Size, original

# What each move changes.
MOVES = {**{edge: edge for edge in EDGES}, "sharpness": "scale", "colour": "levels"}


def open_moves(size: Size, setting: Setting) -> list[str]:
    whole = original(size)
    return [move for move, axis in MOVES.items() if getattr(setting, axis) != getattr(whole, axis)]


def steer(size: Size, reduction: str, steps: int, setting: Setting, move: str) -> Setting:
    """The setting after one of the open moves."""
    stops = _stops(size, reduction, steps)
    if setting == void(size, reduction):
        # One move alone would leave a line of single pixels, or flat grey: the first lifts everything off the void.
        setting = setting._replace(**{axis: values[0] for axis, values in stops.items()})
        if len(stops) == 1 and setting != void(size, reduction):
            return setting
    axis = MOVES[move]
    later = stops[axis][stops[axis].index(getattr(setting, axis)) + 1 :]
    return setting._replace(**{axis: later[0]}) if later else setting


def most_moves(size: Size, reduction: str, steps: int) -> int:
    """How many moves lead from the void to the original."""
    stops = _stops(size, reduction, steps)
    return max(1, sum(len(values) - 1 for values in stops.values()) + (len(stops) == 1))


def _stops(size: Size, reduction: str, steps: int) -> dict[str, list[int]]:
    """The values that each axis passes through: the ladder's, thinned where several axes share the person's clicks."""
    axes = AXES[reduction]
    settings = rungs(size, reduction, steps if len(axes) == 1 else max(2, steps * 2 // 5))
    return {axis: list(dict.fromkeys(getattr(setting, axis) for setting in settings)) for axis in axes}
