"""Fixed levels: frames of a reduction that are picked by their number, which means the same for every photo."""

from laconic.core.reductions import DEFAULT_STEPS, AnySetting, Graded, Point, Reduction, Size
from laconic.core.reductions.base import spread

USUAL_COUNT = 8
# A curve has three parameters.
FEWEST_LEVELS = 3
# A graded reduction offers all its levels, up to this number.
MOST_OFFERED = 50

MASK_MS = 200
# A catch trial tests attention and not speed of sight, so it is never shown for less.
CATCH_EXPOSURE_MS = 500
# A browser that paints more slowly than 30 times a second is struggling, and earns no more leeway for that.
LONGEST_DISPLAY_FRAME_MS = 34


def offered(reduction: Reduction, size: Size, focus: Point | None = None) -> dict[int, AnySetting]:
    """By number, from 1 to the original."""
    steps = MOST_OFFERED if isinstance(reduction, Graded) else DEFAULT_STEPS
    return dict(enumerate(reduction.rungs(size, steps, focus), 1))


def usual_levels(reduction: Reduction) -> list[int]:
    """Evenly spread from the first to the original."""
    return spread(list(offered(reduction, (1, 1))), USUAL_COUNT)


def level_name(number: int) -> str:
    """As a cell's origin holds it."""
    return f"level-{number:02}"


def is_level(origin: str) -> bool:
    return origin.removeprefix("level-").isdecimal()


def level_number(name: str) -> int:
    return int(name.removeprefix("level-"))


def missed_exposure(wanted_ms: int, shown_ms: float, display_frame_ms: float) -> bool:
    """Whether a picture was on screen for more than one display frame too long or too short."""
    return abs(shown_ms - wanted_ms) > min(display_frame_ms, LONGEST_DISPLAY_FRAME_MS)
