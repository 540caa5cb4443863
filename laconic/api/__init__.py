"""Laconic from Python: the search, which needs no site or database, and a way to use a site from afar.

>>> minimise("tabby.jpg", "cat", "resnet50.a1_in1k", "crop")  # a notebook shows the result as a picture
>>> connect("https://laconic.example.org").study("pilot").table("trials")
"""

import os
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from numbers import Real
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from classifiers.labelling import Labeller
from classifiers.protocol import Classifier
from laconic.api.inputs import Photo, source_of
from laconic.api.loading import DEFAULT_CLASSIFIER, LoadedClassifier, load_classifier
from laconic.core.entropy import png_bytes
from laconic.core.errors import LaconicError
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
from laconic.core.source import digest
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


def connect(address: str, token: str | None = None) -> "Site":
    """The site at this address, with the rights of a personal token, which is LACONIC_TOKEN unless one is given."""
    from laconic.client.site import Site  # pandas takes a while to import

    return Site(address, os.environ.get("LACONIC_TOKEN", "") if token is None else token)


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
                source, position = source_of(image), names.index(labeller.class_of(Found("", str(label))))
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
    source = source_of(image)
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
    return reduction_named(reduction_name(reduction)).frames(source_of(image))


def reduction_name(typed: str) -> str:
    """Checked, and as Laconic spells it."""
    name = "colour" if typed.strip().lower() == "color" else typed.strip().lower()
    if reason := refusal(name):
        raise LaconicError(reason)
    return name
