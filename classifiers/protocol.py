"""What Laconic asks of a classifier."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from PIL import Image


class Classifier(Protocol):
    def probabilities(self, images: Sequence[Image.Image]) -> np.ndarray:
        """Shape (images, classes), rows summing to 1, in the order of the class names. Images are RGB, of any size."""


class LabelOnlyClassifier(Protocol):
    def answers(self, images: Sequence[Image.Image]) -> Sequence[str | None]:
        """For each image the name of a class, or None for no answer."""


class TraceableClassifier:
    """A loaded classifier, with the facts that a study records about it. What it does not report is empty."""

    source: str = ""  # where the model comes from, for citing
    weights_hash: str = ""
    revision: str = ""  # the commit of its repository
    prompts: tuple[str, ...] = ()  # the texts that it was given
    input_handling: str = ""  # completes the sentence "It saw …"
    label_only: bool = False  # if so, its probabilities come from `answers_as_scores`, and it gets no search
    threads: int = 1  # how many threads may call it at once
    photos_at_once: int = 1  # how many photos a worker should take on together
    device: str = ""  # what it runs on, such as CPU or the name of a graphics card

    def probabilities(self, images: Sequence[Image.Image]) -> np.ndarray:
        raise NotImplementedError


def stretched_to(size: tuple[int, int]) -> str:
    """The input handling of a classifier that resizes every image to its own width and height."""
    return f"the whole image, stretched (bilinear) to {size[0]} × {size[1]} pixels"


def answers_as_scores(answers: Sequence[int | None], classes: int) -> np.ndarray:
    """A score of 1 for the class named, and 0 for the rest. No answer becomes a tie, which is never correct."""
    scores = np.full((len(answers), classes), 1 / classes)
    for row, answer in zip(scores, answers, strict=True):
        if answer is not None:
            row[:] = np.arange(classes) == answer
    return scores
