"""Fits a study's baselines and probes on its training collection, and keeps them in the store."""

import hashlib
import json
from contextlib import suppress
from functools import lru_cache
from importlib.metadata import version

from classifiers import catalogue
from classifiers.options import Options
from classifiers.protocol import TraceableClassifier
from experiments.domain.base import store
from experiments.domain.curation.copies import count_shared
from experiments.models import Observer, Photo
from experiments.worker import time_limit
from laconic.core.errors import LaconicError


def fit(observer: Observer, options: Options) -> TraceableClassifier:
    """Also sets the observer's `training_digest`. An earlier fit on the very same photos is used again."""
    if observer.training is None:
        raise LaconicError(f"{observer.name} needs a training collection.")
    names = observer.study.class_set.mapping().names
    training = observer.training.photos.filter(is_retired=False, label__in=names)
    if shared := count_shared(Photo.objects.filter(pk__in=observer.study.cells.values("photo")), training):
        raise LaconicError(f"The training collection shares {shared} of its photos, or near copies, with the study.")
    photos = list(training.order_by("digest").values_list("digest", "label"))
    recipe = [version("laconic-images"), observer.name, options.square, names, photos]
    observer.training_digest = hashlib.sha256(json.dumps(recipe).encode()).hexdigest()
    if earlier := Observer.objects.filter(training_digest=observer.training_digest).last():
        with suppress(LaconicError):  # a probe's backbone has other weights now
            return restore(earlier.name, earlier.weights_hash, options._replace(revision=earlier.revision))
    labelled = ((store.source(digest), names.index(label)) for digest, label in photos)
    fitted, data = catalogue.fit(observer.name, labelled, names, options)
    store.write(store.baseline_name(fitted.weights_hash), data)
    return fitted


@lru_cache(maxsize=2)
def restore(name: str, weights_hash: str, options: Options) -> TraceableClassifier:
    fitted = store.read(store.baseline_name(weights_hash))
    return time_limit.load_timed(lambda: catalogue.restore(name, fitted, options))
