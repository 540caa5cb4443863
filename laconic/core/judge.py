"""A classifier's verdicts on the reduced images of one photo."""

import enum
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from PIL import Image

from laconic.core.errors import LaconicError
from laconic.core.reductions import Setting, render

# An estimated margin nearer to zero than this is a close call, which the true classifier decides.
ESTIMATE_ERROR = 1.5

Scorer = Callable[[Sequence[Image.Image]], np.ndarray]


class Criterion(enum.Enum):
    CONFIDENT = "the true class scores above 0.5"
    CORRECT = "the true class has the top score, without a tie"

    def margin(self, scores: np.ndarray, label: int) -> float:
        """In log odds, and above zero just when the criterion is met."""
        own = float(scores[label])
        rival = 1 - own if self is Criterion.CONFIDENT else float(np.delete(scores, label).max(initial=0))
        return math.log(max(own, 1e-30) / max(rival, 1e-30))


class Scores:
    """One scorer's answers for one photo, each computed once however many searches ask."""

    def __init__(self, source: Image.Image, scorer: Scorer) -> None:
        self._source, self._scorer = source, scorer
        self._known: dict[Setting, np.ndarray] = {}

    def __getitem__(self, setting: Setting) -> np.ndarray:
        if setting not in self._known:
            scores = self._scorer([render(self._source, setting)])[0]
            if not np.isfinite(scores).all():
                raise LaconicError(f"the classifier's scores are not numbers at the setting {setting}")
            self._known[setting] = scores
        return self._known[setting]

    def __len__(self) -> int:
        return len(self._known)


class Judge:
    """Its answers depend on the question alone, never on what was asked before, so searches can share it."""

    def __init__(self, source: Image.Image, label: int, classifier: Any) -> None:
        self.source, self.label, self._classifier = source, label, classifier
        self._exact = Scores(source, classifier.probabilities)
        estimates = getattr(classifier, "estimates", None)
        self._rough = Scores(source, estimates) if estimates else self._exact

    @property
    def evaluations(self) -> int:
        return len(self._exact) + (len(self._rough) if self._rough is not self._exact else 0)

    def estimate(self, setting: Setting, criterion: Criterion) -> float:
        """A margin to steer by."""
        return criterion.margin(self._rough[setting], self.label)

    def meets(self, setting: Setting, criterion: Criterion) -> bool:
        estimate = self.estimate(setting, criterion)
        return estimate > 0 if abs(estimate) > ESTIMATE_ERROR else self.truly_meets(setting, criterion)

    def truly_meets(self, setting: Setting, criterion: Criterion) -> bool:
        """For what is expected to be a close call, where an estimate would be wasted."""
        return criterion.margin(self._exact[setting], self.label) > 0

    def score(self, setting: Setting) -> float:
        return float(self._exact[setting][self.label])

    def is_blank_like(self, setting: Setting) -> bool:
        """Whether a blank of the image's mean colour gets the true class too."""
        image = render(self.source, setting)
        colour = tuple(int(mean + 0.5) for mean in np.asarray(image).mean(axis=(0, 1)))
        scores = self._classifier.probabilities([Image.new("RGB", image.size, colour)])[0]
        return Criterion.CORRECT.margin(scores, self.label) > 0
