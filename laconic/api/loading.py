"""Loads or fits a classifier for a program, with no site."""

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from classifiers import catalogue
from classifiers.mapping import ClassMapping
from classifiers.options import Options
from classifiers.plugins import Plugin
from classifiers.protocol import Classifier, LabelOnlyClassifier, TraceableClassifier
from classifiers.training import training_photos
from laconic.api.inputs import Classes, Photo, mapping_of, source_of
from laconic.core.errors import LaconicError
from laconic.core.matched import top_name
from laconic.core.source import digest

DEFAULT_CLASSIFIER = "resnet18.a1_in1k"


class LoadedClassifier(NamedTuple):
    name: str
    classes: ClassMapping
    observer: TraceableClassifier
    learnt: frozenset[str] = frozenset()  # the digests of its training photos

    def classify(self, images: Iterable[Photo]) -> list[str | None]:
        """The class that it names for each image, or None for a tie or no answer."""
        scores = self.observer.probabilities([source_of(image) for image in images])
        return [top_name(row, self.classes.names) or None for row in scores]


def load_classifier(
    classifier: str | Classifier | LabelOnlyClassifier = DEFAULT_CLASSIFIER,
    classes: Classes = None,
    *,
    prompt: str = "",
    class_prompts: Mapping[str, str] | None = None,
    square: bool = False,
    train: str | Path | Iterable[tuple[Photo, str]] | None = None,
    calibrated: bool = True,
) -> LoadedClassifier:
    """A model or plug-in by name, or any object with `probabilities(images)` or `answers(images)`.

    `classes` is a class table's file or a list of names. Without it, they are the default 20, in alphabetical order.
    `prompt` is a zero-shot model's template or a chat model's question, and `class_prompts` replaces single prompts.
    `square` shows it the participants' square. `train` is for a probe or baseline: a folder, or (image, label) pairs.
    One that is not `calibrated` is fitted sooner and gives the same top answers, but its scores mean little.
    """
    mapping = mapping_of(classes)
    if not isinstance(classifier, str):
        name = type(classifier).__name__
        return LoadedClassifier(
            name, mapping, catalogue.shown(Plugin(classifier, mapping.names, name), Options(square))
        )
    prompts = catalogue.prompts_for(classifier, mapping, prompt, class_prompts or {}, question=prompt)
    options = Options(square, prompts, calibrated=calibrated)
    if train is None:
        return LoadedClassifier(classifier, mapping, _named(classifier, mapping, options))
    if not catalogue.needs_training(classifier):
        raise LaconicError(f"{classifier} is neither a probe nor a baseline, so it takes no training photos.")
    return _fitted(classifier, mapping, options, train)


@lru_cache(maxsize=2)
def _named(name: str, mapping: ClassMapping, options: Options) -> TraceableClassifier:
    return catalogue.load(name, mapping, options)


def _fitted(
    name: str, mapping: ClassMapping, options: Options, train: str | Path | Iterable[tuple[Photo, str]]
) -> LoadedClassifier:
    if isinstance(train, str | os.PathLike):
        photos = training_photos(Path(train), mapping, warnings.warn)
    else:
        photos = ((source_of(image), mapping.label(str(label))) for image, label in train)
    learnt = set()

    def noted() -> Iterator[tuple[Image.Image, int]]:
        for image, label in photos:
            learnt.add(digest(image))
            yield image, label

    classifier, _ = catalogue.fit(name, noted(), mapping.names, options)
    return LoadedClassifier(name, mapping, classifier, frozenset(learnt))
