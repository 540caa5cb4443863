"""Researchers' own graded reductions."""

import hashlib
import math
import threading
from functools import cache
from importlib.metadata import EntryPoint
from itertools import pairwise
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from laconic.core.errors import LaconicError
from laconic.core.installed import installed_plugins
from laconic.core.reductions.graded import Graded, random_bytes, seed_of
from laconic.core.reductions.measures import BYTES, LEVEL, RATIO
from laconic.core.reductions.settings import is_name, rounded

GROUP = "laconic.reductions"
SETTING = "LACONIC_REDUCTIONS"
MOST_LEVELS = 100
# Somebody's code may seed a global generator, and two threads would then draw from each other's stream.
_one_at_a_time = threading.Lock()


class Record(NamedTuple):
    """All that a study keeps of a plug-in: enough to describe and measure its frames once it has gone."""

    name: str
    version: str  # a hash of its unit, its levels, and what it makes of two test images
    source: str  # MODULE:CLASS
    title: str
    unit: str
    levels: list[float]
    bytes_rise: bool


class Recorded(Graded):
    """A plug-in as a study knew it. It is imported only to draw, and draws only if it is still the same."""

    def __init__(self, record: Record) -> None:
        self.record, self.description = record, f"a plug-in, {record.source}"
        self.name, self.version, self.title = record.name, record.version, record.title
        self.unit, self.levels = record.unit, record.levels
        self.measures = (LEVEL, BYTES, RATIO) if record.bytes_rise else (LEVEL,)

    def at_level(self, image: Image.Image, level: float, seed: int) -> Image.Image:
        return require(self.name, self.version).at_level(image, level, seed)


class Plugin(Recorded):
    """Somebody's class with `unit`, `levels` and `render(image, level, seed)`. It is tried before it is accepted."""

    def __init__(self, name: str, make: Any, source: str) -> None:
        self._own = make()
        unit, levels = getattr(self._own, "unit", None), _checked_levels(getattr(self._own, "levels", None))
        if not isinstance(unit, str) or not unit.strip():
            raise LaconicError("it needs a `unit`: a few words that say what its levels count")
        if not callable(getattr(self._own, "render", None)):
            raise LaconicError("it has no method render(image, level, seed)")
        self._own_levels = {rounded(level): level for level in levels}
        fingerprint = hashlib.sha256(repr((unit, list(self._own_levels))).encode())
        for image in _tried(self._own, make(), levels):
            fingerprint.update(image.tobytes())
        title, bytes_rise = str(getattr(self._own, "title", "")), bool(getattr(self._own, "bytes_rise", False))
        version = fingerprint.hexdigest()[:6]
        super().__init__(Record(name, version, source, title, unit, list(self._own_levels), bytes_rise))

    def at_level(self, image: Image.Image, level: float, seed: int) -> Image.Image:
        if level not in self._own_levels:
            listed = ", ".join(f"{each:g}" for each in self.levels)
            raise LaconicError(f"The plug-in “{self.name}” has no level {level:g}. Its levels are {listed}.")
        try:
            return _drawn(self._own, image, self._own_levels[level], seed)
        except LaconicError as error:
            raise LaconicError(f"The plug-in “{self.name}” failed on a photo: {error}.") from error


def installed() -> dict[str, EntryPoint]:
    return installed_plugins(GROUP, SETTING)


def load(name: str) -> Plugin:
    loaded = _load(name, installed()[name].value)
    if isinstance(loaded, str):
        raise LaconicError(loaded)
    return loaded


def require(name: str, version: str) -> Plugin:
    if reason := why_absent(name, version):
        raise LaconicError(reason)
    return load(name)


def why_absent(name: str, version: str) -> str:
    """Why this version of a plug-in cannot draw here, or nothing if it can."""
    try:
        if name not in installed():
            return f"The plug-in reduction “{name}” is not installed here."
        if (now := load(name).version) != version:
            return f"The plug-in reduction “{name}” has changed: it was version {version}, and here it is {now}."
    except LaconicError as error:
        return str(error)
    return ""


@cache
def _load(name: str, target: str) -> Plugin | str:
    """The plug-in, or why it is refused. Either is remembered, since trying one takes a while."""
    try:
        if not is_name(name):
            raise LaconicError(
                "its name must be up to 10 small letters, digits, - or _, begin with a letter, "
                "and not be “none” or “overall”"
            )
        return Plugin(name, EntryPoint(name, target, GROUP).load(), target)
    except Exception as error:  # somebody else's code may raise anything
        reason = error if isinstance(error, LaconicError) else f"it cannot be loaded ({type(error).__name__}: {error})"
        return f"The plug-in reduction “{name}” ({target}) is refused: {reason}."


def _checked_levels(given: Any) -> list[Any]:
    levels = list(given) if isinstance(given, list | tuple | range | np.ndarray) else []
    if not 2 <= len(levels) <= MOST_LEVELS or not all(isinstance(level, Real) for level in levels):
        raise LaconicError(f"its `levels` must be a list of 2 to {MOST_LEVELS} numbers")
    if not all(0 < level < math.inf for level in levels):
        raise LaconicError("its `levels` must be above 0, which stands for the void that Laconic adds")
    if any(rounded(low) >= rounded(high) for low, high in pairwise(levels)):
        raise LaconicError("its `levels` must rise, in their first six digits: more is more information")
    return levels


def _tried(own: Any, twin: Any, levels: list[Any]) -> list[Image.Image]:
    """Its images of two test photos. A second instance draws them in the other order, which shows any hidden state."""
    tests = [(photo, level) for photo in (_test_photo(160, 120), _test_photo(33, 57)) for level in levels]
    images = [_drawn(own, photo, level, seed_of(photo)) for photo, level in tests]
    for (photo, level), image in reversed(list(zip(tests, images, strict=True))):
        if _drawn(twin, photo, level, seed_of(photo)) != image:
            raise LaconicError(
                f"it is not deterministic: at level {level:g} it drew two different images of one photo. "
                "Take all randomness from `seed`"
            )
        if level == levels[-1] and image != photo:
            raise LaconicError(f"it does not end on the original: its last level, {level:g}, changes the photo")
    return images


def _drawn(own: Any, photo: Image.Image, level: Any, seed: int) -> Image.Image:
    try:
        with _one_at_a_time:
            image = own.render(photo.copy(), level, seed)
    except Exception as error:
        raise LaconicError(f"at level {level:g} it raised {type(error).__name__}: {error}") from error
    if not isinstance(image, Image.Image):
        raise LaconicError(f"render must return a Pillow image, and it returned {type(image).__name__}")
    if image.size != photo.size or image.mode not in ("RGB", "L"):
        raise LaconicError(
            f"render must return an RGB or grey image of the photo's size, {photo.width} × {photo.height}, "
            f"and it returned {image.mode} at {image.width} × {image.height}"
        )
    return Image.frombytes("RGB", image.size, image.convert("RGB").tobytes())  # without metadata, and ours alone


def _test_photo(width: int, height: int) -> Image.Image:
    """Two gradients and noise, so that both coarse and fine changes show."""
    pixels = random_bytes(width, height * width * 3).reshape(height, width, 3).copy()
    pixels[..., 0] = np.arange(width) * 255 // (width - 1)
    pixels[..., 1] = np.arange(height)[:, None] * 255 // (height - 1)
    return Image.frombytes("RGB", (width, height), pixels.tobytes())
