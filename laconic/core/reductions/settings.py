"""Settings: the names of reduced images. With its photo, a setting is all that is needed to render one."""

import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from laconic.core.errors import LaconicError

Size = tuple[int, int]
Point = tuple[int, int]
ALL_LEVELS = 256
EDGES = ("left", "top", "right", "bottom")
NAME = r"[a-z][a-z0-9_-]{0,9}"  # of a reduction
_GRADE = rf"({NAME})(?:@([0-9a-f]{{6}}))?:([0-9.e+-]{{1,12}})"
# Either kind of setting as text, without groups, for use in a URL.
SETTING_PATTERN = rf"[0-9]{{1,4}}(?:,[0-9]{{1,4}}){{5}}|{NAME}(?:@[0-9a-f]{{6}})?:[0-9.e+-]{{1,12}}"


class Setting(NamedTuple):
    """A crop's box, a resolution, and a number of colour levels."""

    left: int
    top: int
    right: int
    bottom: int
    scale: int
    levels: int

    def __str__(self) -> str:
        return ",".join(map(str, self))


class Grade(NamedTuple):
    """One level of a graded reduction, written as `noise:0.25`. Level 0 is the void."""

    reduction: str
    level: float
    version: str = ""  # a plug-in's, so that the frames of two versions are never mistaken for each other

    def __str__(self) -> str:
        return f"{self.reduction}{'@' * bool(self.version)}{self.version}:{self.level:g}"


AnySetting = Setting | Grade


def is_name(text: str) -> bool:
    """Whether a reduction could be called this. Tables use “none” and “overall” beside reductions' names."""
    return bool(re.fullmatch(NAME, text)) and text not in ("none", "overall")


def parse_setting(text: str) -> AnySetting:
    """Reads what `str(setting)` wrote."""
    try:
        if graded := re.fullmatch(_GRADE, text):
            return Grade(graded[1], rounded(float(graded[3])), graded[2] or "")
        return Setting(*map(int, text.split(",")))
    except (TypeError, ValueError):
        raise LaconicError(
            f"A setting is six whole numbers, L,T,R,B,SCALE,LEVELS, or REDUCTION:LEVEL, and {text!r} is neither."
        ) from None


def setting_from(values: Sequence[Any]) -> AnySetting:
    """Reads what `list(setting)` wrote, which is how JSON holds a setting."""
    return Grade(*values) if isinstance(values[0], str) else Setting(*values)


def rounded(level: float) -> float:
    """To the six digits that a setting's text keeps."""
    return float(f"{level:g}")


def original(size: Size) -> Setting:
    """The setting that leaves a source of this size as it is."""
    return Setting(0, 0, *size, max(size), ALL_LEVELS)


def is_valid(size: Size, setting: AnySetting) -> bool:
    """Whether it fits a source of this size. Which levels a graded reduction has is found out by rendering."""
    if isinstance(setting, Grade):
        return 0 <= setting.level < math.inf
    return (
        0 <= setting.left < setting.right <= size[0]
        and 0 <= setting.top < setting.bottom <= size[1]
        and 1 <= setting.scale <= max(size)
        and 1 <= setting.levels <= ALL_LEVELS
    )


def scaled(side: int, scale: int, long_side: int) -> int:
    """side × scale / long_side, rounded half up in integers, and at least one."""
    return max(1, (2 * side * scale + long_side) // (2 * long_side))


def extent(size: Size, setting: AnySetting) -> Setting:
    """The box, resolution and colour levels that an image has. A graded reduction keeps the original's."""
    return original(size) if isinstance(setting, Grade) else setting


def rendered_size(size: Size, setting: AnySetting) -> Size:
    if isinstance(setting, Grade):
        return size
    long_side = max(size)
    return (
        scaled(setting.right - setting.left, setting.scale, long_side),
        scaled(setting.bottom - setting.top, setting.scale, long_side),
    )


def is_blank(size: Size, setting: AnySetting) -> bool:
    """Whether it shows nothing of the photo: one level, one pixel, or a graded reduction's void."""
    if isinstance(setting, Grade):
        return setting.level == 0
    return setting.levels == 1 or rendered_size(size, setting) == (1, 1)
