"""Researchers' own classifiers."""

from collections.abc import Sequence
from importlib.metadata import EntryPoint
from typing import Any

import numpy as np
from PIL import Image

from classifiers.batching import Batcher
from classifiers.protocol import Classifier, LabelOnlyClassifier, TraceableClassifier, answers_as_scores
from laconic.core.errors import LaconicError
from laconic.core.installed import installed_plugins

GROUP = "laconic.classifiers"
SETTING = "LACONIC_CLASSIFIERS"


class Plugin(TraceableClassifier):
    """Somebody's classifier, held to the protocol at every call."""

    def __init__(self, classifier: Classifier | LabelOnlyClassifier, class_names: Sequence[str], source: str) -> None:
        self.label_only = not callable(getattr(classifier, "probabilities", None))
        if self.label_only and not callable(getattr(classifier, "answers", None)):
            raise LaconicError(f"{source} is not a classifier: it has no probabilities(images) and no answers(images)")
        self._classifier: Any = classifier
        self._names = list(class_names)
        self.threads = int(getattr(classifier, "threads", 1))
        self.source = str(getattr(classifier, "source", source))
        self.weights_hash = str(getattr(classifier, "weights_hash", ""))
        self.input_handling = str(getattr(classifier, "input_handling", ""))
        self.revision = str(getattr(classifier, "revision", ""))
        self.device = str(getattr(classifier, "device", ""))
        self._batcher = None
        if (batch_size := int(getattr(classifier, "batch_size", 1))) > 1:
            self._batcher = Batcher(lambda batch: self._scores(list(batch)), batch_size)
            self.threads = 2 * batch_size  # while one batch runs, the searches of another choose their next images
        self.photos_at_once = self.threads
        self.probabilities([Image.new("RGB", (8, 8), "grey")])  # refuse it now, not in the middle of a study

    def probabilities(self, images: Sequence[Image.Image]) -> np.ndarray:
        if not images:
            return np.empty((0, len(self._names)))
        return self._batcher([_boxed(image) for image in images]) if self._batcher else self._scores(images)

    def _scores(self, images: Sequence[Image.Image]) -> np.ndarray:
        # Copies, since sources are shared, and `thumbnail` and its like change an image in place.
        copies = [image.copy() for image in images]
        return self._from_answers(copies) if self.label_only else self._from_probabilities(copies)

    def _from_probabilities(self, images: list[Image.Image]) -> np.ndarray:
        expected = len(images), len(self._names)
        scores = np.array(self._classifier.probabilities(images), np.float64)
        if scores.shape != expected:
            raise LaconicError(
                f"{self.source} gave outputs of shape {scores.shape}, "
                f"not {expected}: one row for each image, one column for each class"
            )
        if not ((scores >= 0).all() and np.allclose(scores.sum(axis=1), 1, atol=1e-3)):
            raise LaconicError(f"{self.source} did not give probabilities: none may be negative, and a row sums to 1")
        return scores

    def _from_answers(self, images: list[Image.Image]) -> np.ndarray:
        count, answers = len(images), list(self._classifier.answers(images))
        if len(answers) != count:
            raise LaconicError(f"{self.source} gave {len(answers)} answers to {count} images")
        if unknown := [answer for answer in answers if answer is not None and answer not in self._names]:
            raise LaconicError(f"{self.source} answered {unknown[0]!r}, which is neither a class's name nor None")
        positions = [None if answer is None else self._names.index(answer) for answer in answers]
        return answers_as_scores(positions, len(self._names))


def _boxed(image: Image.Image) -> np.ndarray:
    """An array whose one element is the image itself, so that images of different sizes can share a batch."""
    box = np.empty((), object)
    box.fill(image)
    return box


def installed() -> dict[str, EntryPoint]:
    return installed_plugins(GROUP, SETTING)


def load(name: str, class_names: Sequence[str]) -> Plugin:
    entry = installed()[name]
    try:
        factory = entry.load()
    except (ImportError, AttributeError) as error:
        raise LaconicError(f"the plug-in “{name}” ({entry.value}) cannot be imported: {error}") from error
    return Plugin(factory(list(class_names)), class_names, f"plug-in {entry.value}")
