"""Plug-in classifiers of the factories' photos, whose sight improves as an image gains pixels."""

import zlib

import numpy as np

from tests.toys import softmax

PLUGINS = ",".join(f"{name.lower()}=tests.sighted:{name}" for name in ("Keen", "Cocksure", "Dim", "Terse"))


class Keen:
    blind_below, temperature = 2, 1

    def __init__(self, classes):
        self.classes = classes

    def logits(self, image):
        sight = 1.5 * max(0, np.log(image.width * image.height / self.blind_below))
        luck = np.random.default_rng(zlib.crc32(image.tobytes())).normal(0, 0.7, len(self.classes))
        return np.asarray(image).mean(axis=(0, 1))[: len(self.classes)] / 255 * sight + luck

    def probabilities(self, images):
        return np.array([softmax(self.logits(image) / self.temperature) for image in images])


class Cocksure(Keen):
    """Its top scores round to 1, and its second ones would be 0 in float32."""

    temperature = 0.02


class Dim(Keen):
    blind_below = 60


class Terse(Keen):
    probabilities = None

    def answers(self, images):
        return [self.classes[self.logits(image).argmax()] for image in images]
