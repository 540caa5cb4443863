"""What the rest of Laconic may ask of a reduction."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from PIL import Image

from laconic.core.reductions.measures import LEVEL, Measure
from laconic.core.reductions.settings import AnySetting, Point, Size

DEFAULT_STEPS = 20


class Reduction(ABC):
    """One way to take information out of a photo.

    `size` is always the source's. `focus` is the pixel about which a crop grows, and None stands for the centre.
    """

    name: str  # as studies, exports and commands call it
    title: str  # what participants read while they enhance
    description: str  # for researchers
    measures: tuple[Measure, ...]  # those that rise along its ladder, the default first
    axes: tuple[str, ...] = ()  # the fields of a Setting that it changes, and that a person can steer
    unit = ""  # of a graded reduction's levels

    @abstractmethod
    def void(self, size: Size, focus: Point | None = None) -> AnySetting:
        """The setting that shows nothing."""

    @abstractmethod
    def original(self, size: Size) -> AnySetting:
        """The setting that shows the source as it is."""

    @abstractmethod
    def rungs(self, size: Size, steps: int = DEFAULT_STEPS, focus: Point | None = None) -> list[Any]:
        """The settings of at most `steps` enhancements, ending on the original. Some may render alike."""

    @abstractmethod
    def unit_steps(self, size: Size, setting: Any) -> list[Any]:
        """The settings that take the least that can be taken from this one, in each way that is open."""

    @abstractmethod
    def render(self, source: Image.Image, setting: Any) -> Image.Image:
        """An RGB image, from a setting of its own."""

    @abstractmethod
    def describe(self, size: Size, setting: Any) -> str:
        """A setting of its own in a few words, such as “12 × 9 px, 4 levels”."""

    def measure(self, preferred: str = "") -> Measure:
        """The measure of that name if it is one of this reduction's, or else the default."""
        return next((each for each in self.measures if each.name == preferred), self.measures[0])

    def unit_of(self, measure: Measure) -> str:
        return self.unit if measure is LEVEL else measure.title

    def frames(
        self, source: Image.Image, steps: int = DEFAULT_STEPS, focus: Point | None = None
    ) -> dict[AnySetting, Image.Image]:
        """The ladder with its images: the void, then each rung that shows something new."""
        settings = [self.void(source.size, focus)]
        images = [self.render(source, settings[0])]
        for setting in self.rungs(source.size, steps, focus):
            if (image := self.render(source, setting)) != images[-1]:
                settings.append(setting)
                images.append(image)
        settings[-1] = self.original(source.size)  # the same pixels, if the last rungs were dropped
        return dict(zip(settings, images, strict=True))

    def ladder(self, source: Image.Image, steps: int = DEFAULT_STEPS, focus: Point | None = None) -> list[AnySetting]:
        """The fixed run of settings from void to original."""
        return list(self.frames(source, steps, focus))


def gettext_noop(text: str) -> str:
    """Marks a title for translation. The tools look for this name, and the site translates it when shown."""
    return text


def evenly(steps: int) -> list[float]:
    """Fractions from 0 to 1. A single step is 1, so that it shows the original."""
    return np.linspace(1, 0, steps)[::-1].tolist()


def spread(values: Any, steps: int) -> list[Any]:
    """At most `steps` of the values, evenly by position, and always the last."""
    return [values[index] for index in sorted({round(along * (len(values) - 1)) for along in evenly(steps)})]
