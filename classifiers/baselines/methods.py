"""Each baseline as a pair of functions: one learns plain arrays, the other scores classes with them.

scikit-learn only fits, so a fitted baseline is stored without pickle. An image's scores never depend on its batch:
the neighbour methods count in whole numbers, and the others take one image at a time.
"""

import warnings
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

Weights = dict[str, np.ndarray]
Scorer = Callable[[np.ndarray], np.ndarray]  # features of n images -> (n, classes); higher is likelier

NEIGHBOURS = 3
HIDDEN_UNITS = 128


def _flat(pixels: np.ndarray) -> np.ndarray:
    return pixels.reshape(len(pixels), -1)


def _one_by_one(score: Callable[[np.ndarray], np.ndarray]) -> Scorer:
    return lambda features: np.array([score(row) for row in features])


def _learn_means(features: np.ndarray, labels: np.ndarray) -> Weights:
    return {"means": np.array([features[labels == label].mean(axis=0) for label in np.unique(labels)])}


def _mean_distances(weights: Weights) -> Scorer:
    return _one_by_one(lambda row: -np.linalg.norm(weights["means"] - row, axis=1))


def _correlations(weights: Weights) -> Scorer:
    """The template is the class's mean image less a thin border; it slides over the image, and its best fit counts."""

    def normalised(patches: np.ndarray) -> np.ndarray:
        centred = patches - patches.mean(axis=1, keepdims=True)
        return centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-6)

    _, height, width, _ = weights["means"].shape
    border = min(height, width) // 14
    middles = weights["means"][:, border : height - border, border : width - border]
    templates = normalised(_flat(middles))

    def score(image: np.ndarray) -> np.ndarray:
        windows = sliding_window_view(image, middles.shape[1:]).reshape(-1, templates.shape[1])
        return (normalised(windows) @ templates.T).max(axis=0)

    return _one_by_one(score)


def _remember(features: np.ndarray, labels: np.ndarray) -> Weights:
    order = np.argsort(labels, kind="stable")
    return {"examples": features[order], "labels": labels[order]}


def _neighbours(weights: Weights, k: int) -> Scorer:
    def pieces(pixels: np.ndarray) -> list[np.ndarray]:
        # 1,024 products of numbers within ±128 sum to at most 2**24, so float32 adds them exactly, in any order.
        return [pixels[:, at : at + 1024].astype(np.float32) - 128 for at in range(0, pixels.shape[1], 1024)]

    def squared_lengths(parts: list[np.ndarray]) -> np.ndarray:
        return np.array([np.einsum("ij,ij->i", part, part) for part in parts], np.float64).sum(axis=0)

    labels = weights["labels"]
    examples = pieces(weights["examples"])
    lengths = squared_lengths(examples)
    classes, class_starts = np.unique(labels, return_index=True)
    k = min(k, len(labels))

    def score(features: np.ndarray) -> np.ndarray:
        queries = pieces(features)
        squared = squared_lengths(queries)[:, None] + lengths
        for query, example in zip(queries, examples, strict=True):
            squared -= (2 * query) @ example.T
        nearest = np.sqrt(np.minimum.reduceat(squared, class_starts, axis=1))
        if k == 1:
            return -nearest
        voters = labels[np.argpartition(squared, k - 1, axis=1)[:, :k]]
        votes = (voters[:, :, None] == classes).sum(axis=1)
        # Distance is worth less than one vote, so it only settles a draw.
        return votes - nearest / (nearest.max(axis=1, keepdims=True) + 1)

    return score


def _hog(pixels: np.ndarray) -> np.ndarray:
    from skimage.feature import hog

    cell = min(8, min(pixels.shape[1:3]) // 4)
    describe = partial(hog, orientations=9, pixels_per_cell=(cell, cell), cells_per_block=(2, 2))
    return np.array([describe(i[..., 0]) if i.shape[2] == 1 else describe(i, channel_axis=2) for i in pixels])


def _per_class(outputs: np.ndarray) -> np.ndarray:
    """For two classes scikit-learn has one output, in favour of the second."""
    return np.array([0, outputs[0]]) if len(outputs) == 1 else outputs


def _learn_linear_svm(features: np.ndarray, labels: np.ndarray) -> Weights:
    from sklearn.svm import LinearSVC

    svm = LinearSVC(dual=True, max_iter=10_000, random_state=0).fit(features, labels)
    return {"slopes": svm.coef_, "intercepts": svm.intercept_}


def linear_margins(weights: Weights) -> Scorer:
    return _one_by_one(lambda row: _per_class(weights["slopes"] @ row + weights["intercepts"]))


def _learn_rbf_svm(features: np.ndarray, labels: np.ndarray) -> Weights:
    from sklearn.svm import SVC

    gamma = 1 / (features.shape[1] * (features.var() or 1))
    svm = SVC(C=10, gamma=gamma).fit(features, labels)
    sign = -1 if len(svm.classes_) == 2 else 1  # scikit-learn turns libsvm's signs round for two classes
    return {
        "vectors": svm.support_vectors_,
        "counts": svm.n_support_,
        "duals": sign * svm.dual_coef_,
        "intercepts": sign * svm.intercept_,
        "gamma": np.array(gamma),
    }


def _rbf_margins(weights: Weights) -> Scorer:
    """There is an SVM for each pair of classes. A class scores its narrowest margin over any rival."""
    vectors, counts = weights["vectors"], weights["counts"]
    lengths = (vectors**2).sum(axis=1)
    class_starts = np.cumsum(counts) - counts
    first, second = np.triu_indices(len(counts), 1)

    def score(row: np.ndarray) -> np.ndarray:
        kernel = np.exp(-weights["gamma"] * (lengths - 2 * (vectors @ row) + row @ row))
        # libsvm's layout: [rival, counted without the class itself; class that owns the vectors].
        sums = np.add.reduceat(weights["duals"] * kernel, class_starts, axis=1)
        margins = np.full((len(counts), len(counts)), np.inf)
        margins[first, second] = sums[second - 1, first] + sums[first, second] + weights["intercepts"]
        margins[second, first] = -margins[first, second]
        return margins.min(axis=1)

    return _one_by_one(score)


def _learn_network(features: np.ndarray, labels: np.ndarray) -> Weights:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier

    centre = features.mean(axis=0).astype(np.float32)
    passes = int(np.clip(1_000_000 // len(features), 15, 100))
    network = MLPClassifier((HIDDEN_UNITS,), max_iter=passes, tol=1e-3, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # the passes are a budget
        network.fit((features - centre) / 255, labels)
    (hidden, output), (hidden_bias, output_bias) = network.coefs_, network.intercepts_
    return dict(centre=centre, hidden=hidden, hidden_bias=hidden_bias, output=output, output_bias=output_bias)  # noqa: C408


def _network_logits(weights: Weights) -> Scorer:
    def score(row: np.ndarray) -> np.ndarray:
        hidden = np.maximum(0, (row - weights["centre"]) / 255 @ weights["hidden"] + weights["hidden_bias"])
        return _per_class(hidden @ weights["output"] + weights["output_bias"])

    return _one_by_one(score)


class Method(NamedTuple):
    description: str
    learn: Callable[[np.ndarray, np.ndarray], Weights]  # every class has an example
    scorer: Callable[[Weights], Scorer]
    features: Callable[[np.ndarray], np.ndarray] = _flat  # from uint8 (n, height, width, channels)
    side: int = 32  # photos are stretched to this square


METHODS = {
    "mean-image": Method("The nearest of the classes' mean images, by L2 distance", _learn_means, _mean_distances),
    "template-matching": Method(
        "Template matching with the classes' mean images, by normalised cross-correlation",
        _learn_means,
        _correlations,
        features=np.asarray,
    ),
    "nearest-neighbour": Method("The nearest training photo, by L2 distance", _remember, partial(_neighbours, k=1)),
    "k-nearest-neighbours": Method(
        f"A vote of the {NEIGHBOURS} nearest training photos, by L2 distance",
        _remember,
        partial(_neighbours, k=NEIGHBOURS),
    ),
    "hog-svm": Method("HOG features with a linear SVM", _learn_linear_svm, linear_margins, _hog, side=64),
    "hog-rbf-svm": Method("HOG features with an RBF SVM", _learn_rbf_svm, _rbf_margins, _hog, side=64),
    "small-network": Method(
        f"A fully connected network with one hidden layer of {HIDDEN_UNITS} units", _learn_network, _network_logits
    ),
}


def scores(scorer: Scorer, features: np.ndarray) -> np.ndarray:
    """A few hundred images at a time, which bounds the neighbours' table of distances."""
    return np.concatenate([scorer(features[at : at + 256]) for at in range(0, len(features), 256)], dtype=np.float64)
