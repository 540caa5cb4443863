"""An ImageNet network as a classifier of a study's classes."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from classifiers import runtimes
from classifiers.protocol import TraceableClassifier, stretched_to
from classifiers.zoo import Model


class Network(TraceableClassifier):
    """Safe to call from many threads. An image's scores never depend on what else is being classified."""

    def __init__(self, model: Model, members: list[list[int]], runtime: runtimes.Runtime | None = None) -> None:
        self.source, self.weights_hash = model.source, model.weights_hash
        self._size, self.input_handling = model.size, stretched_to(model.size)
        self._members = np.concatenate(members)
        self._counts = np.array([len(each) for each in members])
        self._runtime = runtime or runtimes.best(model)
        self.threads = self._runtime.threads
        self.photos_at_once = self._runtime.photos_at_once
        self.estimates = self._estimates if self._runtime.rough else None

    def probabilities(self, images: Sequence[Image.Image]) -> np.ndarray:
        return self._scores(self._runtime.exact, images)

    def _estimates(self, images: Sequence[Image.Image]) -> np.ndarray:
        assert self._runtime.rough
        return self._scores(self._runtime.rough, images)

    def _scores(self, run: runtimes.Logits, images: Sequence[Image.Image]) -> np.ndarray:
        if not images:
            return np.empty((0, len(self._counts)))
        logits = run([np.array(image.resize(self._size, Image.Resampling.BILINEAR)) for image in images])
        return np.stack([self._class_scores(row) for row in logits])

    def _class_scores(self, logits: np.ndarray) -> np.ndarray:
        """The mean of each class's members, since a sum would favour the classes that have many."""
        logits = logits[self._members].astype(np.float64)
        scores = np.add.reduceat(np.exp(logits - logits.max()), self._counts.cumsum() - self._counts) / self._counts
        return scores / scores.sum()
