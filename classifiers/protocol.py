"""What Laconic asks of a classifier."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from PIL import Image


class Classifier(Protocol):
    def probabilities(self, images: Sequence[Image.Image]) -> np.ndarray:
        """Shape (images, classes), rows summing to 1, in the order of the class names. Images are RGB, of any size."""


class TraceableClassifier(Classifier, Protocol):
    """A classifier whose results can be traced back to it."""

    source: str  # where the model comes from, for citing

    @property
    def weights_hash(self) -> str: ...
