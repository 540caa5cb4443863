"""Graded reductions: one rising list of levels, and a pure function of the source, a level and the photo's seed.

Those that ship with Laconic use whole-number arithmetic and no library's filters or random streams, so their frames
are the same on every machine and after every upgrade. `mix` and `random_bytes` are there to make that easy.
"""

import hashlib
from abc import abstractmethod
from collections.abc import Sequence

import numpy as np
from PIL import Image

from laconic.core.errors import LaconicError
from laconic.core.reductions.base import DEFAULT_STEPS, Reduction, spread
from laconic.core.reductions.measures import LEVEL, Measure
from laconic.core.reductions.settings import Grade, Point, Size

GREY = 128


class Graded(Reduction):
    """A subclass gives its `unit`, its `levels`, and `at_level`."""

    levels: Sequence[float]  # rising; the last is the original
    measures: tuple[Measure, ...] = (LEVEL,)
    version = ""  # only a plug-in has one

    @abstractmethod
    def at_level(self, image: Image.Image, level: float, seed: int) -> Image.Image:
        """The image between the void and the original, in its own size. `image` is shared: do not change it."""

    def grade(self, level: float) -> Grade:
        return Grade(self.name, float(level), self.version)

    def void(self, size: Size, focus: Point | None = None) -> Grade:
        return self.grade(0)

    def original(self, size: Size) -> Grade:
        return self.grade(self.levels[-1])

    def rungs(self, size: Size, steps: int = DEFAULT_STEPS, focus: Point | None = None) -> list[Grade]:
        return [self.grade(level) for level in spread(self.levels, steps)]

    def unit_steps(self, size: Size, setting: Grade) -> list[Grade]:
        lower = [level for level in (0, *self.levels) if level < setting.level]
        return [self.grade(lower[-1])] if lower else []

    def render(self, source: Image.Image, setting: Grade) -> Image.Image:
        if not 0 <= setting.level <= self.levels[-1]:
            raise LaconicError(
                f"The levels of {self.name} run from 0 to {self.levels[-1]:g}, and {setting.level:g} is outside them."
            )
        if setting.level == 0:
            return plain_grey(source.size)
        if setting.level == self.levels[-1]:
            return source.copy()
        return self.at_level(source, setting.level, seed_of(source))

    def describe(self, size: Size, setting: Grade) -> str:
        return f"{self.unit}: {setting.level:g}"


def plain_grey(size: Size) -> Image.Image:
    return Image.new("RGB", size, (GREY,) * 3)


def seed_of(source: Image.Image) -> int:
    """From the pixels alone. It has 32 bits, which every random generator accepts."""
    return int.from_bytes(hashlib.sha256(source.tobytes()).digest()[:4], "big")


def random_bytes(seed: int, count: int) -> np.ndarray:
    """From SHAKE-128, which a standard fixes. numpy makes no promise that its generators' streams will stay."""
    return np.frombuffer(hashlib.shake_128(b"%d" % seed).digest(count), np.uint8)


def mix(image: Image.Image, other: np.ndarray | int, share: float) -> Image.Image:
    """`share` of the image and the rest of `other`, rounded half up."""
    whole = 1_000_000
    part = round(share * whole)
    sums = np.asarray(image, np.int32) * part + np.asarray(other, np.int32) * (whole - part)
    return Image.fromarray(((sums + whole // 2) // whole).astype(np.uint8))
