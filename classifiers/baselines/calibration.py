"""From scores to probabilities by one positive factor (temperature scaling), which keeps the classes' order."""

import numpy as np

from classifiers.baselines.methods import Method, scores
from laconic.core.errors import LaconicError

FOLDS = 5
ENOUGH_HELD_OUT = 1000


def log_probabilities(class_scores: np.ndarray, sharpness: float) -> np.ndarray:
    logits = sharpness * (class_scores - class_scores.max(axis=1, keepdims=True))
    return logits - np.log(np.exp(logits).sum(axis=1, keepdims=True))


def calibrate(method: Method, features: np.ndarray, labels: np.ndarray) -> float:
    """The sharpness under which held-out photos' labels are likeliest."""
    from scipy.optimize import minimize_scalar

    held_scores, held_labels = _held_out_scores(method, features, labels)
    count, classes = held_scores.shape
    # One imagined example spread over all classes: a handful of right answers must not make a baseline certain.
    targets = (count * np.eye(classes)[held_labels] + 1 / classes) / (count + 1)
    spread = float(np.ptp(held_scores, axis=1).mean()) or 1.0

    def loss(exponent: float) -> float:
        return -(targets * log_probabilities(held_scores, 10**exponent / spread)).sum()

    return 10 ** minimize_scalar(loss, bounds=(-2, 3), method="bounded").x / spread


def _held_out_scores(method: Method, features: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Cross-validation, ended early once enough photos have been scored by a fit that did not see them."""
    folds = np.full(len(labels), -1)  # a class's only photo is never held out
    random = np.random.default_rng(0)
    for label in np.flatnonzero(np.bincount(labels) > 1):
        members = random.permutation(np.flatnonzero(labels == label))
        folds[members] = np.arange(len(members)) % FOLDS
    if folds.max() < 0:
        raise LaconicError("Every class has only one training photo, so none can be held out for calibration")

    held_scores, held_labels = [], []
    for fold in range(folds.max() + 1):
        held = folds == fold
        held_scores.append(scores(method.scorer(method.learn(features[~held], labels[~held])), features[held]))
        held_labels.append(labels[held])
        if sum(map(len, held_labels)) >= ENOUGH_HELD_OUT:
            break
    return np.concatenate(held_scores), np.concatenate(held_labels)
