"""IDX files, the format of MNIST and its kin."""

import gzip
import math
import re
import struct
import zlib
from pathlib import Path

import numpy as np

from laconic.core.errors import LaconicError

MAX_BYTES = 2**30
MAX_IMAGES = 2_000_000
_GZIP = b"\x1f\x8b"


def read_idx(images_path: str | Path) -> tuple[np.ndarray, np.ndarray]:
    """Grey images of shape (n, height, width), and the n labels from the file beside them."""
    path = Path(images_path)
    images = _read_array(path, 3, "images")
    labels_path = _labels_beside(path)
    labels = _read_array(labels_path, 1, "labels")
    if len(images) != len(labels):
        raise LaconicError(f"{path.name} has {len(images):,} images, but {labels_path.name} has {len(labels):,} labels")
    return images, labels


def _labels_beside(images: Path) -> Path:
    def plain(name: str) -> str:
        # Mirrors spell it train-labels-idx1-ubyte.gz or train-labels.idx1-ubyte.
        return re.sub(r"[._]", "-", name.lower().removesuffix(".gz"))

    wanted = plain(images.name).replace("images", "labels").replace("idx3", "idx1")
    for path in sorted(images.parent.iterdir()):
        if plain(path.name) == wanted != plain(images.name) and path.is_file():
            return path
    raise LaconicError(
        f"{images.name} has no labels file beside it. Name the pair like "
        "train-images-idx3-ubyte and train-labels-idx1-ubyte; either may be gzipped."
    )


def _read_array(path: Path, dimensions: int, kind: str) -> np.ndarray:
    with path.open("rb") as raw:
        # Browsers often unpack a download and leave .gz in its name.
        file = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(_GZIP) else raw
        try:
            if file.read(4) != bytes([0, 0, 8, dimensions]):
                raise LaconicError(f"{path.name} is not an IDX file of 8-bit {kind}")
            shape = struct.unpack(f">{dimensions}I", file.read(4 * dimensions))
            if not (size := math.prod(shape)):
                raise LaconicError(f"{path.name} holds no {kind}")
            if size > MAX_BYTES or shape[0] > MAX_IMAGES:
                raise LaconicError(f"{path.name} is past the limit of {MAX_IMAGES:,} {kind} or 1 GiB unpacked")
            data = file.read(size + 1)
        except (EOFError, gzip.BadGzipFile, struct.error, zlib.error) as error:
            raise LaconicError(f"{path.name} is damaged or cut short") from error
    if len(data) != size:
        raise LaconicError(f"{path.name} is {'shorter' if len(data) < size else 'longer'} than its header says")
    return np.frombuffer(data, np.uint8).reshape(shape)
