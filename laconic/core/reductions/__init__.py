"""Reductions: the ways to take information out of a photo. Each is one file here, and one line of BUILT_IN."""

from collections.abc import Iterable

from PIL import Image

from laconic.core.errors import LaconicError
from laconic.core.reductions import plugins
from laconic.core.reductions.axial import render_setting, unit_step
from laconic.core.reductions.base import DEFAULT_STEPS, Reduction
from laconic.core.reductions.blur import Blur
from laconic.core.reductions.colour import Colour
from laconic.core.reductions.combined import Combined
from laconic.core.reductions.contrast import Contrast
from laconic.core.reductions.crop import Crop
from laconic.core.reductions.graded import Graded, plain_grey
from laconic.core.reductions.noise import Noise
from laconic.core.reductions.patches import Patches
from laconic.core.reductions.resolution import Resolution
from laconic.core.reductions.settings import (
    ALL_LEVELS,
    EDGES,
    AnySetting,
    Grade,
    Point,
    Setting,
    Size,
    extent,
    is_blank,
    is_valid,
    original,
    parse_setting,
    rendered_size,
    scaled,
    setting_from,
)

__all__ = [
    "ALL_LEVELS",
    "BUILT_IN",
    "DEFAULT_STEPS",
    "EDGES",
    "REDUCTIONS",
    "AnySetting",
    "Grade",
    "Graded",
    "Point",
    "Reduction",
    "Setting",
    "Size",
    "extent",
    "in_order",
    "is_blank",
    "is_reproducible",
    "is_valid",
    "original",
    "parse_setting",
    "reduction_named",
    "reduction_names",
    "refusal",
    "render",
    "rendered_size",
    "scaled",
    "setting_from",
    "shows_nothing",
    "unit_step",
]

BUILT_IN: dict[str, Reduction] = {
    reduction.name: reduction
    for reduction in (
        Crop(),
        Colour(),
        Resolution(),
        Combined(),
        Blur(),
        Contrast(),
        Noise(),
        Patches(),
    )
}
# What new studies and `laconic minimise` use unless others are chosen.
REDUCTIONS = ("crop", "colour", "resolution", "combined")


def reduction_names() -> list[str]:
    """Ours, then the installed plug-ins', which are not loaded for this."""
    return list(dict.fromkeys([*BUILT_IN, *sorted(plugins.installed())]))


def reduction_named(name: str) -> Reduction:
    if name in BUILT_IN:
        return BUILT_IN[name]
    if name not in plugins.installed():
        raise LaconicError(f"There is no reduction called “{name}”. Choose from {', '.join(reduction_names())}.")
    return plugins.load(name)


def refusal(name: str) -> str:
    """Why this reduction cannot be chosen for new work, or nothing if it can."""
    try:
        if name in BUILT_IN and name in plugins.installed():
            return f"A plug-in reduction is called “{name}”, like one of Laconic’s own. Give it another name."
        reduction_named(name)
    except LaconicError as error:
        return str(error)
    return ""


def in_order(names: Iterable[str]) -> list[str]:
    """Names of reductions as pages and tables list them, each once: ours first, then others by the alphabet."""
    given = set(names)
    return [*(name for name in BUILT_IN if name in given), *sorted(given - BUILT_IN.keys())]


def render(source: Image.Image, setting: AnySetting) -> Image.Image:
    """The image that any setting names."""
    if isinstance(setting, Setting):
        return render_setting(source, setting)
    if setting.version:
        if setting.level == 0:
            return plain_grey(source.size)
        return plugins.require(setting.reduction, setting.version).render(source, setting)
    if not isinstance(reduction := reduction_named(setting.reduction), Graded):
        raise LaconicError(f"A setting of {reduction.name} is six whole numbers, not a level.")
    return reduction.render(source, setting)


def shows_nothing(source: Image.Image, setting: AnySetting) -> bool:
    """A blank, or a level so low that this photo's image is still the void."""
    if is_blank(source.size, setting):
        return True
    return isinstance(setting, Grade) and render(source, setting) == plain_grey(source.size)


def is_reproducible(setting: AnySetting) -> bool:
    """Whether its image can always be rendered again. A plug-in may change or go, so its frames must be kept."""
    return not (isinstance(setting, Grade) and setting.version and setting.level)
