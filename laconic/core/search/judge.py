"""A classifier's verdicts on the reduced images of one photo."""

import enum
import math
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from threading import Event
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from laconic.core.errors import LaconicError
from laconic.core.reductions import AnySetting, is_blank, render

WIDEST_ERROR = 2.0  # an approximation whose margins may be off by more is too rough to steer by
CAUTION = 2  # estimates are trusted only beyond this many times the largest error that the search has met

Scorer = Callable[[Sequence[Image.Image]], np.ndarray]


class Estimator(NamedTuple):
    """A faster approximation of a classifier's probabilities."""

    probabilities: Scorer
    error: float  # an estimated margin nearer to zero than this is a close call, which the true classifier decides


class Criterion(enum.Enum):
    CONFIDENT = "the true class scores above 0.5"
    CORRECT = "the true class has the top score, without a tie"

    def margin(self, scores: np.ndarray, label: int) -> float:
        """In log odds, and above zero just when the criterion is met."""
        own = float(scores[label])
        rival = 1 - own if self is Criterion.CONFIDENT else float(np.delete(scores, label).max(initial=0))
        return math.log(max(own, 1e-30) / max(rival, 1e-30))


class Scores:
    """One scorer's answers for one photo, each computed once."""

    def __init__(self, source: Image.Image, scorer: Scorer) -> None:
        self._source, self._scorer = source, scorer
        self.known: dict[AnySetting, np.ndarray] = {}

    def __getitem__(self, setting: AnySetting) -> np.ndarray:
        if setting not in self.known:
            scores = np.asarray(self._scorer([render(self._source, setting)])[0])
            if not np.isfinite(scores).all():
                raise LaconicError(f"the classifier's scores are not numbers at the setting {setting}")
            self.known[setting] = scores
        return self.known[setting]


class Judge:
    """Serves one search, until `stop` is set. It steers by the classifier's `estimator`, if it has one."""

    def __init__(self, source: Image.Image, label: int, classifier: Any, stop: Event | None = None) -> None:
        self.source, self.label, self._classifier, self._stop = source, label, classifier, stop
        self.evaluations = 0
        # The best that is known, in the order of first asking.
        self.margins: dict[Criterion, dict[Any, float]] = {criterion: {} for criterion in Criterion}
        self._exact = Scores(source, classifier.probabilities)
        estimator = getattr(classifier, "estimator", None)
        self._rough = Scores(source, estimator.probabilities) if estimator else self._exact
        self._error = estimator.error if estimator else 0

    def estimate(self, setting: AnySetting, criterion: Criterion) -> float:
        """A margin to steer by."""
        if setting not in self.margins[criterion]:
            self._learn(setting, self._rough)
        return self.margins[criterion][setting]

    def meets(self, setting: AnySetting, criterion: Criterion) -> bool:
        """A blank meets no criterion: it shows nothing, so a right answer to it is luck."""
        if is_blank(self.source.size, setting):
            return False
        estimate = self.estimate(setting, criterion)
        return estimate > 0 if abs(estimate) > self._error else self.truly_meets(setting, criterion)

    def truly_meets(self, setting: AnySetting, criterion: Criterion) -> bool:
        """For what is expected to be a close call, where an estimate would be wasted. Not for blanks."""
        if setting not in self._exact.known:
            self._learn(setting, self._exact)
        return self.margins[criterion][setting] > 0

    def score(self, setting: AnySetting) -> float:
        return float(self._exact[setting][self.label])

    def is_blank_like(self, setting: AnySetting) -> bool:
        """Whether a blank of the image's mean colour gets the true class too."""
        image = render(self.source, setting)
        colour = tuple(int(mean + 0.5) for mean in np.asarray(image).mean(axis=(0, 1)))
        self.evaluations += 1
        scores = self._classifier.probabilities([Image.new("RGB", image.size, colour)])[0]
        return Criterion.CORRECT.margin(scores, self.label) > 0

    def _learn(self, setting: AnySetting, scores: Scores) -> None:
        if self._stop and self._stop.is_set():
            raise CancelledError
        self.evaluations += 1
        for criterion, margins in self.margins.items():
            margin = criterion.margin(scores[setting], self.label)
            # Estimates are worse for some photos. One that proves to be far off makes more calls count as close.
            self._error = max(self._error, CAUTION * abs(margin - margins.get(setting, margin)))
            margins[setting] = margin
