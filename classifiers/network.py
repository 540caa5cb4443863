"""A network as a classifier of a study's classes."""

import threading
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from PIL import Image

from classifiers import runtimes
from classifiers.mapping import IMAGENET_CLASSES
from classifiers.protocol import TraceableClassifier, stretched_to
from classifiers.runtimes.base import probes
from classifiers.zoo import Model
from laconic.core.errors import LaconicError
from laconic.core.search.judge import WIDEST_ERROR, Estimator

# From the module's outputs for one image to the classes' scores, which sum to 1.
Head = Callable[[np.ndarray], np.ndarray]


class Network(TraceableClassifier):
    """Safe to call from many threads. An image's scores never depend on what else is being classified."""

    def __init__(self, model: Model, head: Head, runtime: runtimes.Runtime | None = None) -> None:
        self.source, self.weights_hash, self.revision = model.source, model.weights_hash, model.revision
        self._size, self.input_handling = model.size, stretched_to(model.size)
        self._head, self._runtime = head, runtime or runtimes.best(model)
        self.threads, self.photos_at_once = self._runtime.threads, self._runtime.photos_at_once
        self.device = self._runtime.device
        self._building = threading.Lock()
        self._probe_scores = self._scores(self._runtime.exact, probes(self._size))
        if not np.isfinite(self._probe_scores).all():
            raise LaconicError(f"{model.source} gives outputs that are not numbers")

    def probabilities(self, images: Sequence[Image.Image]) -> np.ndarray:
        return self._scores(self._runtime.exact, self._pixels(images)) if images else self._probe_scores[:0]

    @property
    def estimator(self) -> Estimator | None:
        with self._building:  # several searches start at once
            return self._estimator

    @cached_property
    def _estimator(self) -> Estimator | None:
        estimators = map(self._with_its_error, self._runtime.approximations())
        return next((each for each in estimators if each.error <= WIDEST_ERROR), None)

    def _with_its_error(self, rough: runtimes.Outputs) -> Estimator:
        with np.errstate(all="ignore"):
            errors = np.log(self._scores(rough, probes(self._size)) / self._probe_scores)
        # For five networks this exceeds the largest error in a margin on a hundred minimal images.
        error = 0.5 + 2.5 * float(np.ptp(errors, axis=1).max())
        return Estimator(lambda images: self._scores(rough, self._pixels(images)), error)

    def _pixels(self, images: Sequence[Image.Image]) -> list[np.ndarray]:
        return [np.asarray(image.resize(self._size, Image.Resampling.BILINEAR)) for image in images]

    def _scores(self, run: runtimes.Outputs, pixels: Sequence[np.ndarray]) -> np.ndarray:
        return np.stack([self._head(row) for row in run(pixels)])


class MemberMeans:
    """The head of an image classifier: the mean of each class's members. A sum would favour classes with many."""

    def __init__(self, members: list[list[int]], outputs: int = IMAGENET_CLASSES) -> None:
        self._outputs = outputs
        self._members = np.concatenate(members)
        self._counts = np.array([len(each) for each in members])
        self._starts = self._counts.cumsum() - self._counts

    def __call__(self, logits: np.ndarray) -> np.ndarray:
        if logits.shape != (self._outputs,):
            raise LaconicError(f"the network has {logits.size:,} outputs, not {self._outputs:,}")
        logits = logits[self._members].astype(np.float64)
        scores = np.add.reduceat(np.exp(logits - logits.max()), self._starts) / self._counts
        return scores / scores.sum()
