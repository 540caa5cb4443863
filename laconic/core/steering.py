"""Steered trials: the person picks which side to widen, or more sharpness or colour."""

from laconic.core.reductions import BUILT_IN, EDGES, Point, Setting, Size, original
from laconic.core.reductions.axial import Axial

# What each move changes.
MOVES = {**{edge: edge for edge in EDGES}, "sharpness": "scale", "colour": "levels"}


def can_steer(reduction: str) -> bool:
    """A graded reduction has one way to go, so its trials climb the ladder even in a steered study."""
    return isinstance(BUILT_IN.get(reduction), Axial)


def open_moves(size: Size, setting: Setting) -> list[str]:
    whole = original(size)
    return [move for move, axis in MOVES.items() if getattr(setting, axis) != getattr(whole, axis)]


def steer(size: Size, reduction: str, steps: int, setting: Setting, move: str, focus: Point | None = None) -> Setting:
    """The setting after one of the open moves."""
    stops, void = _stops(size, reduction, steps, focus), _axial(reduction).void(size, focus)
    if setting == void:
        # One move alone would leave a line of single pixels, or flat grey: the first lifts everything off the void.
        setting = setting._replace(**{axis: values[0] for axis, values in stops.items()})
        if len(stops) == 1 and setting != void:
            return setting
    axis = MOVES[move]
    later = stops[axis][stops[axis].index(getattr(setting, axis)) + 1 :]
    return setting._replace(**{axis: later[0]}) if later else setting


def most_moves(size: Size, reduction: str, steps: int, focus: Point | None = None) -> int:
    """How many moves lead from the void to the original."""
    stops, void = _stops(size, reduction, steps, focus), _axial(reduction).void(size, focus)
    # The first move may do no more than lift off the void: so it does where its own axis ends with the lift.
    ends_at_once = (len(values) == 1 and values[0] != getattr(void, axis) for axis, values in stops.items())
    only_lifts = len(stops) == 1 or any(ends_at_once)
    return max(1, sum(len(values) - 1 for values in stops.values()) + only_lifts)


def _axial(name: str) -> Axial:
    reduction = BUILT_IN[name]
    assert isinstance(reduction, Axial)
    return reduction


def _stops(size: Size, reduction: str, steps: int, focus: Point | None) -> dict[str, list[int]]:
    """The values that each axis passes through: the ladder's, thinned where several axes share the person's clicks."""
    axes = _axial(reduction).axes
    settings = _axial(reduction).rungs(size, steps if len(axes) == 1 else max(2, steps * 2 // 5), focus)
    return {axis: list(dict.fromkeys(getattr(setting, axis) for setting in settings)) for axis in axes}
