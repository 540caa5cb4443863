"""Fitting a baseline, asking it, and storing it."""

import hashlib
import io
import zipfile
from collections.abc import Iterable, Sequence

import numpy as np
from PIL import Image

from classifiers.baselines.calibration import calibrate, log_probabilities
from classifiers.baselines.methods import METHODS, Weights, scores
from classifiers.protocol import TraceableClassifier, stretched_to
from laconic.core.errors import LaconicError
from laconic.core.reductions import Size

_SMALLEST_SIDE = 8  # HOG needs a few cells


class Fitted(TraceableClassifier):
    def __init__(self, arrays: Weights) -> None:
        self._arrays = arrays
        self.name = str(arrays["name"])
        self._method = METHODS[self.name]
        self._scorer = self._method.scorer(arrays)
        height, width, self._channels = arrays["shape"].tolist()
        self._size = width, height
        self._sharpness = float(arrays["sharpness"])
        self.source = (
            f"{self._method.description}, fitted by Laconic on {int(arrays['training_count']):,} images "
            f"at {width} × {height} {'grey' if self._channels == 1 else 'RGB'} pixels."
        )
        self.input_handling = stretched_to(self._size) + (", in grey" if self._channels == 1 else "")
        self.weights_hash = hash_of(arrays)

    def probabilities(self, images: Iterable[Image.Image]) -> np.ndarray:
        """Shape (images, classes), rows summing to 1."""
        pixels = _pixels(images, self._size, self._channels)
        if not len(pixels):
            return np.empty((0, int(self._arrays["class_count"])))
        return np.exp(log_probabilities(scores(self._scorer, self._method.features(pixels)), self._sharpness))

    def dumps(self) -> bytes:
        return packed(self._arrays)


def packed(arrays: Weights) -> bytes:
    np.savez(file := io.BytesIO(), allow_pickle=False, **arrays)
    return file.getvalue()


def unpacked(data: bytes) -> Weights:
    return dict(np.lib.npyio.NpzFile(io.BytesIO(data), allow_pickle=False))


def hash_of(arrays: Weights) -> str:
    digest = hashlib.sha256()
    for key, array in sorted(arrays.items()):
        digest.update(f"{key}{array.dtype}{array.shape}".encode() + array.tobytes())
    return digest.hexdigest()


def loads(data: bytes) -> Fitted:
    try:
        return Fitted(unpacked(data))
    except (ValueError, KeyError, zipfile.BadZipFile) as error:
        raise LaconicError(f"This is not a fitted baseline: {error}") from error


def fit(
    name: str,
    images: Iterable[Image.Image],
    labels: Sequence[int],
    class_count: int,
    *,
    class_names: Sequence[str] = (),
    calibrated: bool = True,
) -> Fitted:
    """Labels count from 0, and `class_names` serve only in messages. Calibration can be spared for top answers."""
    if name not in METHODS:
        raise LaconicError(f"There is no baseline called “{name}”. Choose from {', '.join(METHODS)}.")
    method = METHODS[name]
    targets = np.asarray(labels, dtype=np.int64)
    check_labels(targets, class_count, class_names)
    pixels = _training_pixels(name, images)
    if len(pixels) != len(targets):
        raise LaconicError(f"There are {len(pixels):,} training images, but {len(targets):,} labels")
    features = method.features(pixels)
    settings = {
        "name": name,
        "shape": pixels.shape[1:],
        "class_count": class_count,
        "training_count": len(targets),
        "sharpness": calibrate(method, features, targets) if calibrated else 1.0,
    }
    return Fitted({key: np.array(value) for key, value in settings.items()} | method.learn(features, targets))


def check_labels(labels: np.ndarray, class_count: int, class_names: Sequence[str]) -> None:
    if class_count < 2:
        raise LaconicError("A baseline needs at least two classes")
    if ((labels < 0) | (labels >= class_count)).any():
        raise LaconicError(f"Labels must lie between 0 and {class_count - 1}")
    if len(empty := np.setdiff1d(range(class_count), labels)):
        names = ", ".join(class_names[label] if class_names else f"class {label}" for label in empty)
        raise LaconicError(f"There is no training photo of {names}. Training needs at least one of every class.")


def shrunk(name: str, image: Image.Image) -> Image.Image:
    """All that fitting needs of a training image, so that many can be held at once."""
    side = METHODS[name].side
    return image if min(image.size) >= _SMALLEST_SIDE and max(image.size) <= side else _stretched(image, (side, side))


def _training_pixels(name: str, images: Iterable[Image.Image]) -> np.ndarray:
    """Small images that are all of one size, like MNIST's, keep it. A set with no colour in it is read as grey."""
    small = [shrunk(name, image) for image in images]
    sizes = {image.size for image in small}
    side = METHODS[name].side
    pixels = _pixels(small, sizes.pop() if len(sizes) == 1 else (side, side), channels=3)
    return pixels[..., :1].copy() if (pixels == pixels[..., :1]).all() else pixels


def _stretched(image: Image.Image, size: Size) -> Image.Image:
    return (image if image.mode in ("RGB", "L") else image.convert("RGB")).resize(size, Image.Resampling.BILINEAR)


def _pixels(images: Iterable[Image.Image], size: Size, channels: int) -> np.ndarray:
    """Shape (images, height, width, channels)."""
    data = b"".join(_stretched(image, size).convert("L" if channels == 1 else "RGB").tobytes() for image in images)
    return np.frombuffer(data, np.uint8).reshape(-1, size[1], size[0], channels)
