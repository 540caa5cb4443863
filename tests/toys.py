"""Classifiers that cost almost nothing, and a plain statement of the search's promises."""

import zlib
from itertools import pairwise

import numpy as np
from PIL import Image

from laconic.core.reductions import BUILT_IN, is_valid, original, render, rendered_size, unit_step


def noise(size, seed=0, mean=(200, 60, 60)):
    pixels = np.random.default_rng(seed).normal(mean, 50, (size[1], size[0], 3))
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def softmax(logits):
    weights = np.exp(logits - np.max(logits))
    return weights / weights.sum()


class Hue:
    """Gives each of its first three classes to one channel, and is less sure the fewer pixels it has."""

    threads = 3

    def __init__(self, classes=("red", "green", "blue"), roughness=0.0):
        self.count, self.roughness = len(classes), roughness

    def logits(self, image):
        logits = np.zeros(self.count)
        logits[:3] = np.asarray(image).mean(axis=(0, 1)) / 255 * np.log(image.width * image.height)
        luck = np.random.default_rng(zlib.crc32(image.tobytes())).normal(size=self.count)
        return logits + self.roughness * luck

    def probabilities(self, images):
        return np.array([softmax(self.logits(image)) for image in images])


def assert_promises_kept(classifier, task, outcome):
    source, label, axes = task.source, task.label, BUILT_IN[task.reduction].axes
    size, path = source.size, outcome.path

    def meets(setting, confident):
        if setting.levels == 1 or rendered_size(size, setting) == (1, 1):
            return False
        scores = classifier.probabilities([render(source, setting)])[0]
        return scores[label] > (0.5 if confident else np.delete(scores, label).max())

    for found, confident in ((outcome.confident, True), (outcome.minimal, False)):
        assert (found is not None) == meets(original(size), confident)
        if found:
            assert all(meets(setting, confident) for setting in path[: path.index(found.setting) + 1])
            steps = filter(None, (unit_step(size, found.setting, axis) for axis in axes))
            assert not any(meets(step, confident) for step in steps)
    assert path[:1] + path[-1:] == ([original(size), outcome.minimal.setting] if outcome.minimal else [])
    assert len(set(path)) == len(path)
    for before, after in pairwise(path):
        assert is_valid(size, after)
        for axis, was, now in zip(before._fields, before, after, strict=True):
            assert was == now or (axis in axes and (now > was) == (axis in ("left", "top")))
        if after not in [unit_step(size, before, axis) for axis in axes]:
            assert np.prod(rendered_size(size, after)) >= 0.6 * np.prod(rendered_size(size, before))
            assert after.levels >= 0.6 * before.levels
