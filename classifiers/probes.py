"""Linear probes: a frozen backbone's embeddings, classified by a logistic regression that is fitted on them."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np
from PIL import Image

from classifiers import runtimes, zoo
from classifiers.baselines.calibration import calibrate, log_probabilities
from classifiers.baselines.fitted import check_labels, hash_of, packed, unpacked
from classifiers.baselines.methods import Method, Weights, linear_margins
from classifiers.network import Network
from classifiers.options import Options
from laconic.core.errors import LaconicError

INVERSE_PENALTY = 100  # scikit-learn's C, for embeddings of length 1
PHOTOS_AT_ONCE = 64


class Backbone(NamedTuple):
    model: zoo.Model
    runtime: runtimes.Runtime


class Probe(Network):
    def __init__(self, backbone: Backbone, arrays: Weights) -> None:
        self._arrays, self._margins = arrays, linear_margins(arrays)
        super().__init__(backbone.model, self._class_scores, backbone.runtime)
        self.weights_hash = hash_of(arrays)  # which covers the backbone's
        self.source = (
            f"A linear probe, fitted by Laconic on {int(arrays['training_count']):,} images, "
            f"on the embeddings of {backbone.model.source}"
        )

    def _class_scores(self, embedding: np.ndarray) -> np.ndarray:
        margins = self._margins(_unit_length(embedding[None]))
        return np.exp(log_probabilities(margins, float(self._arrays["sharpness"])))[0]

    def dumps(self) -> bytes:
        return packed(self._arrays)


def fit(name: str, photos: Iterable[tuple[Image.Image, int]], names: Sequence[str], options: Options) -> Probe:
    """`name` is the backbone's. Each photo comes with its class's position among the `names`."""
    backbone, unread = _backbone(name, options.revision), iter(photos)
    embeddings, labels = [], []
    while lot := list(islice(unread, PHOTOS_AT_ONCE)):
        pixels = [np.asarray(image.resize(backbone.model.size, Image.Resampling.BILINEAR)) for image, _ in lot]
        embeddings.append(backbone.runtime.exact(pixels))
        labels += [label for _, label in lot]
    check_labels(targets := np.array(labels, np.int64), len(names), names)
    features = _unit_length(np.concatenate(embeddings))
    method = Method("A linear probe", _learn, linear_margins)
    facts = {
        "backbone_hash": backbone.model.weights_hash,
        "training_count": len(targets),
        "sharpness": calibrate(method, features, targets) if options.calibrated else 1.0,
    }
    return Probe(backbone, {key: np.array(value) for key, value in facts.items()} | _learn(features, targets))


def loads(name: str, revision: str, data: bytes) -> Probe:
    arrays = unpacked(data)
    backbone = _backbone(name, revision)
    if backbone.model.weights_hash != str(arrays["backbone_hash"]):
        raise LaconicError(f"the weights of {name} here are not those that the probe was fitted on")
    return Probe(backbone, arrays)


@lru_cache(maxsize=1)
def _backbone(name: str, revision: str) -> Backbone:
    if not name.startswith("hf:"):
        model = zoo.build(name, headless=True)
        return Backbone(model, runtimes.best(model))
    from classifiers.hugging_face import towers

    with towers.loading(name):
        model = towers.backbone(name.removeprefix("hf:"), revision)
        return Backbone(model, runtimes.best(model))


def _learn(features: np.ndarray, labels: np.ndarray) -> Weights:
    from sklearn.linear_model import LogisticRegression

    # Balanced, so that a class is not favoured for having more training photos.
    # Weighting every photo equals setting C, whose name differs between versions of scikit-learn.
    regression = LogisticRegression(class_weight="balanced", max_iter=2000)
    regression.fit(features, labels, sample_weight=np.full(len(labels), INVERSE_PENALTY))
    return {"slopes": regression.coef_, "intercepts": regression.intercept_}


def _unit_length(embeddings: np.ndarray) -> np.ndarray:
    embeddings = embeddings.astype(np.float64)
    return embeddings / np.maximum(np.linalg.norm(embeddings, axis=1, keepdims=True), 1e-12)
