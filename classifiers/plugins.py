"""Researchers' own classifiers.

Only whoever runs the installation can add one, by an entry point or in the environment, so a name that is typed into
a form never chooses what code is imported.
"""

import os
from collections.abc import Sequence
from functools import cache
from importlib.metadata import EntryPoint, entry_points

import numpy as np
from PIL import Image

from classifiers.protocol import Classifier
from laconic.core.errors import LaconicError

GROUP = "laconic.classifiers"
SETTING = "LACONIC_CLASSIFIERS"


class Plugin:
    """Somebody's classifier, held to the protocol at every call."""

    def __init__(self, classifier: Classifier, classes: int, source: str) -> None:
        if not callable(getattr(classifier, "probabilities", None)):
            raise LaconicError(f"{source} is not a classifier: it has no method probabilities(images)")
        self._classifier, self._classes = classifier, classes
        self.threads = int(getattr(classifier, "threads", 1))
        self.source = str(getattr(classifier, "source", source))
        self.weights_hash = str(getattr(classifier, "weights_hash", ""))
        self.probabilities([Image.new("RGB", (8, 8), "grey")])  # refuse it now, not in the middle of a study

    def probabilities(self, images: Sequence[Image.Image]) -> np.ndarray:
        if not images:
            return np.empty((0, self._classes))
        # Copies, since sources are shared, and `thumbnail` and its like change an image in place.
        scores = np.array(self._classifier.probabilities([image.copy() for image in images]), np.float64)
        if scores.shape != (len(images), self._classes):
            raise LaconicError(
                f"{self.source} gave outputs of shape {scores.shape}, "
                f"not ({len(images)}, {self._classes}): one row for each image, one column for each class"
            )
        if not ((scores >= 0).all() and np.allclose(scores.sum(axis=1), 1, atol=1e-3)):
            raise LaconicError(f"{self.source} did not give probabilities: none may be negative, and a row sums to 1")
        return scores


def installed() -> dict[str, EntryPoint]:
    found = dict(_entry_points())
    for item in filter(str.strip, os.environ.get(SETTING, "").split(",")):
        name, _, target = (part.strip() for part in item.partition("="))
        if not name or ":" not in target:
            raise LaconicError(f"{SETTING} takes NAME=MODULE:FACTORY, separated by commas, not “{item}”")
        found[name] = EntryPoint(name, target, GROUP)
    return found


def load(name: str, class_names: Sequence[str]) -> Plugin:
    entry = installed()[name]
    try:
        factory = entry.load()
    except (ImportError, AttributeError) as error:
        raise LaconicError(f"the plug-in “{name}” ({entry.value}) cannot be imported: {error}") from error
    return Plugin(factory(list(class_names)), len(class_names), f"plug-in {entry.value}")


@cache
def _entry_points() -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in entry_points(group=GROUP)}
