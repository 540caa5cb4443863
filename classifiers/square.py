"""Shows a classifier the square that participants see."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from classifiers.protocol import TraceableClassifier
from laconic.core.search.judge import Estimator
from laconic.core.square import SIDE, in_square


class InSquare(TraceableClassifier):
    def __init__(self, classifier: TraceableClassifier) -> None:
        self._classifier = classifier
        for fact in TraceableClassifier.__annotations__:
            setattr(self, fact, getattr(classifier, fact))
        self.input_handling = f"the participants’ square (the image in proportion on grey, {SIDE} pixels wide)"
        if own := classifier.input_handling:
            self.input_handling += f", and of that {own}"
        else:
            self.input_handling += ", and did not report how it crops or resizes that"

    def probabilities(self, images: Sequence[Image.Image]) -> np.ndarray:
        return self._classifier.probabilities([in_square(image) for image in images])

    @property
    def estimator(self) -> Estimator | None:
        if not (rough := getattr(self._classifier, "estimator", None)):
            return None
        scorer, error = rough
        return Estimator(lambda images: scorer([in_square(image) for image in images]), error)
