"""Laconic from Python: the search, which needs no site or database, and a way to use a site from afar.

>>> minimise("tabby.jpg", "cat", "resnet50.a1_in1k", "crop")  # a notebook shows the result as a picture
>>> connect("https://laconic.example.org").study("pilot").table("trials")
"""

import os
import warnings
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from numbers import Real
from pathlib import Path
from typing import IO, TYPE_CHECKING, NamedTuple

import numpy as np
from PIL import Image

from classifiers import catalogue
from classifiers.labelling import Labeller
from classifiers.mapping import ClassMapping, default_mapping
from classifiers.mapping_table import check_count, read_mapping
from classifiers.options import Options
from classifiers.plugins import Plugin
from classifiers.protocol import Classifier, LabelOnlyClassifier, TraceableClassifier
from classifiers.training import training_photos
from laconic.core.entropy import png_bytes
from laconic.core.errors import LaconicError
from laconic.core.matched import top_name
from laconic.core.reductions import (
    REDUCTIONS,
    AnySetting,
    Grade,
    Setting,
    is_valid,
    original,
    parse_setting,
    reduction_named,
    refusal,
    render,
)
from laconic.core.reductions.settings import rounded
from laconic.core.search.procedure import Outcome, Task, search_many
from laconic.core.search.results import MinimalImage, Result
from laconic.core.source import digest, load_source
from laconic.files.datasets import Found

if TYPE_CHECKING:
    from laconic.client.site import Site

__all__ = [
    "Classifier",
    "Grade",
    "LaconicError",
    "LoadedClassifier",
    "MinimalImage",
    "Result",
    "Setting",
    "connect",
    "ladder",
    "load_classifier",
    "minimise",
    "minimise_many",
    "reduce",
]

DEFAULT_CLASSIFIER = "resnet18.a1_in1k"

Photo = str | Path | IO[bytes] | Image.Image | np.ndarray
Classes = str | Path | Sequence[str] | ClassMapping | None


class LoadedClassifier(NamedTuple):
    name: str
    classes: ClassMapping
    observer: TraceableClassifier
    learnt: frozenset[str] = frozenset()  # the digests of its training photos

    def classify(self, images: Iterable[Photo]) -> list[str | None]:
        """The class that it names for each image, or None for a tie or no answer."""
        scores = self.observer.probabilities([_source(image) for image in images])
        return [top_name(row, self.classes.names) or None for row in scores]


def connect(address: str, token: str | None = None) -> "Site":
    """The site at this address, with the rights of a personal token, which is LACONIC_TOKEN unless one is given."""
    from laconic.client.site import Site  # pandas takes a while to import

    return Site(address, os.environ.get("LACONIC_TOKEN", "") if token is None else token)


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
    mapping = _mapping(classes)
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


def minimise(
    image: Photo,
    label: str,
    classifier: str | Classifier | LoadedClassifier = DEFAULT_CLASSIFIER,
    reduction: str = "combined",
) -> Result:
    """The confident minimal image and the minimal image of a photo of the class `label`."""
    (result,) = minimise_many([(image, label)], classifier, [reduction])
    return result


def minimise_many(
    photos: Iterable[tuple[Photo, str]],
    classifier: str | Classifier | LoadedClassifier = DEFAULT_CLASSIFIER,
    reductions: Sequence[str] = REDUCTIONS,
) -> Iterator[Result]:
    """A result for each (image, label) and reduction, in that order. Searches share all the cores, or the GPU."""
    reductions = [reduction_name(name) for name in ([reductions] if isinstance(reductions, str) else reductions)]
    loaded = classifier if isinstance(classifier, LoadedClassifier) else load_classifier(classifier)
    if loaded.observer.label_only:
        raise LaconicError(f"{loaded.name} names a class but gives no scores, and a search needs scores to steer by.")
    labeller, names = Labeller(loaded.classes), loaded.classes.names
    unreported: deque[tuple[Task, int]] = deque()
    refusals: list[LaconicError] = []

    def tasks() -> Iterator[Task]:
        for image, label in photos:
            try:
                source, position = _source(image), names.index(labeller.class_of(Found("", str(label))))
                if loaded.learnt and digest(source) in loaded.learnt:
                    raise LaconicError(f"{loaded.name} would be tested on one of its own training photos.")
            except LaconicError as error:
                refusals.append(error)  # raised once the photos before it have their results
                return
            original_bytes = png_bytes(source)
            for reduction in reductions:
                unreported.append((task := Task(source, position, reduction), original_bytes))
                yield task

    early: dict[int, Outcome] = {}
    turn = 0
    for index, outcome in search_many(loaded.observer, tasks()):
        early[index] = outcome
        while turn in early:
            task, original_bytes = unreported.popleft()
            weights_hash = loaded.observer.weights_hash
            yield Result.of(task, early.pop(turn), names[task.label], loaded.name, weights_hash, original_bytes)
            turn += 1
    if refusals:
        raise refusals[0]


def reduce(image: Photo, setting: Sequence[int | float | str] | str | None = None) -> Image.Image:
    """The image that a setting names, or the photo's source without one.

    A setting is (left, top, right, bottom, scale, levels), or a graded reduction and its level, as ("noise", 0.25).
    Either may be given as text: "noise:0.25".
    """
    source = _source(image)
    whole = original(source.size)
    if setting is None:
        return source
    if isinstance(setting, str):
        name, colon, level = setting.strip("[]() ").rpartition(":")
        setting = parse_setting(name.strip().lower() + colon + level.strip())
    if len(setting) in (2, 3) and isinstance(setting[0], str) and isinstance(setting[1], Real):
        return render(source, Grade(setting[0].strip().lower(), rounded(float(setting[1])), *map(str, setting[2:])))
    if len(setting) != len(whole) or not all(isinstance(each, int | np.integer) for each in setting):
        raise LaconicError(f"A setting is six whole numbers, or a reduction and a level, and {setting} is neither.")
    if not is_valid(source.size, chosen := Setting(*map(int, setting))):
        raise LaconicError(
            f"The setting {chosen} does not fit this photo, whose original is {whole}. "
            "The box must lie within that one and not be empty; scale and levels run from 1 up to those."
        )
    return render(source, chosen)


def ladder(image: Photo, reduction: str) -> dict[AnySetting, Image.Image]:
    """The frames that a participant would see, from the void to the original, by their settings."""
    return reduction_named(reduction_name(reduction)).frames(_source(image))


def reduction_name(typed: str) -> str:
    """Checked, and as Laconic spells it."""
    name = "colour" if typed.strip().lower() == "color" else typed.strip().lower()
    if reason := refusal(name):
        raise LaconicError(reason)
    return name


@lru_cache(maxsize=2)
def _named(name: str, mapping: ClassMapping, options: Options) -> TraceableClassifier:
    return catalogue.load(name, mapping, options)


def _fitted(
    name: str, mapping: ClassMapping, options: Options, train: str | Path | Iterable[tuple[Photo, str]]
) -> LoadedClassifier:
    if isinstance(train, str | os.PathLike):
        photos = training_photos(Path(train), mapping, warnings.warn)
    else:
        photos = ((_source(image), mapping.label(str(label))) for image, label in train)
    learnt = set()

    def noted() -> Iterator[tuple[Image.Image, int]]:
        for image, label in photos:
            learnt.add(digest(image))
            yield image, label

    classifier, _ = catalogue.fit(name, noted(), mapping.names, options)
    return LoadedClassifier(name, mapping, classifier, frozenset(learnt))


def _mapping(classes: Classes) -> ClassMapping:
    if classes is None or isinstance(classes, ClassMapping):
        return classes or default_mapping()
    if isinstance(classes, str | os.PathLike):
        try:
            return read_mapping(Path(classes))
        except OSError as error:
            raise LaconicError(f"The class table {classes} cannot be read: {error.strerror}.") from error
    names, default = tuple(map(str, classes)), default_mapping()
    check_count(len(names))
    if len(set(names)) < len(names):
        raise LaconicError("Two classes have the same name.")
    members = dict(zip(default.names, default.members, strict=True))
    return ClassMapping(names, tuple(members.get(name.lower(), ()) for name in names))


def _source(image: Photo) -> Image.Image:
    if isinstance(image, np.ndarray):
        if image.dtype != np.uint8 or image.shape[2:] not in ((), (3,), (4,)) or image.ndim < 2 or not image.size:
            raise LaconicError(
                f"An array must hold uint8 in the shape (height, width) or (height, width, 3 or 4), "
                f"not {image.dtype} in the shape {image.shape}."
            )
        image = Image.fromarray(image)
    try:
        return load_source(image)
    except LaconicError as error:
        raise LaconicError(f"{image if isinstance(image, str | Path) else 'The photo'}: {error}") from error
