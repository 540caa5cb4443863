"""Plug-in reductions as a researcher would write them, sound and unsound."""

import random

import numpy as np
from PIL import Image


class Fog:
    unit = "visibility"
    levels = [0.02, 0.05, 0.1, 0.2, 0.5, 1.0]
    title = "Lifting the fog"
    bytes_rise = True
    colour = "white"

    def render(self, image, level, seed):
        return Image.blend(Image.new("RGB", image.size, self.colour), image, level)


class Smog(Fog):
    """What Fog might become after its author has edited it."""

    colour = "brown"


class Speckle:
    """It seeds numpy's global generator, which all threads share, and draws on the image that it is given."""

    unit = "per cent of pixels"
    levels = range(10, 101, 10)

    def render(self, image, level, seed):
        np.random.seed(seed)
        image.paste("black", mask=Image.fromarray(np.random.rand(image.height, image.width) * 100 >= level))
        return image


class Unseeded(Fog):
    def render(self, image, level, seed):
        return image.rotate(random.uniform(0, 360)) if level < 1 else image


class Counting(Fog):
    calls = 0

    def render(self, image, level, seed):
        self.calls += 1
        return image.rotate(self.calls) if level < 1 else image


class NeverClear(Fog):
    levels = [0.1, 0.9]


class Falling(Fog):
    levels = [1.0, 0.5]


class FromZero(Fog):
    levels = [0, 1]


class Wordy(Fog):
    levels = ["thick", "thin"]


class Unitless(Fog):
    unit = None


class Arrays(Fog):
    def render(self, image, level, seed):
        return np.asarray(image)


class Shrinking(Fog):
    def render(self, image, level, seed):
        return image.resize((5, 5))


class Raising(Fog):
    def render(self, image, level, seed):
        return 1 / 0
