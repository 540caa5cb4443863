"""Recognises a resized or recompressed copy of a picture, which has other pixels and so another digest."""

from collections.abc import Iterable
from typing import Generic, TypeVar

import imagehash
import numpy as np
from PIL import Image

Key = TypeVar("Key")

HASH_BYTES = 32
MAX_BITS = 28  # of the hash's 256. docs/performance.md has the misses and false alarms that these two limits give.
MAX_COLOUR = 20  # of 255, in any cell of an 8 × 8 grid
TOO_SMALL = 32  # pixels on the long side: different handwritten digits look as alike as copies do


def likeness_of(source: Image.Image) -> str:
    """A perceptual hash, and then the mean colours of a grid, in hex. Empty for a picture too small to tell."""
    if max(source.size) <= TOO_SMALL:
        return ""
    small = source.resize((64, 64), Image.Resampling.BILINEAR, reducing_gap=2)
    # The hash is blind to colour and contrast, and is mere chance on a plain picture.
    return (np.packbits(imagehash.phash(small, 16).hash).tobytes() + small.reduce(8).tobytes()).hex()


class Likenesses(Generic[Key]):
    """Pictures to be searched for near copies."""

    def __init__(self, pictures: Iterable[tuple[Key, str]] = ()) -> None:
        self._pictures: list[tuple[Key, str]] = []
        self._hashes = np.empty((HASH_BYTES // 8, 1024), np.uint64)  # a column for each picture, and room for more
        for key, likeness in pictures:
            self.add(key, likeness)

    def add(self, key: Key, likeness: str) -> None:
        if not likeness:
            return
        if len(self._pictures) == self._hashes.shape[1]:
            self._hashes = np.hstack([self._hashes, self._hashes])
        self._hashes[:, len(self._pictures)] = _hash(likeness)
        self._pictures.append((key, likeness))

    def copies_of(self, likeness: str) -> list[Key]:
        """In the order in which they were added."""
        if not likeness:
            return []
        words, hashes = _hash(likeness), self._hashes[:, : len(self._pictures)]
        # Half of the hash rules out nearly all.
        (near,) = np.nonzero(
            np.bitwise_count(hashes[0] ^ words[0]) + np.bitwise_count(hashes[1] ^ words[1]) <= MAX_BITS
        )
        near = near[np.bitwise_count(hashes[:, near] ^ words[:, None]).sum(axis=0) <= MAX_BITS]
        if not len(near):
            return []
        colours = _colours("".join(self._pictures[place][1] for place in near), len(near))
        alike = near[np.abs(colours - _colours(likeness, 1)).max(axis=1) <= MAX_COLOUR]
        return [self._pictures[place][0] for place in alike]


def _hash(likeness: str) -> np.ndarray:
    return np.frombuffer(bytes.fromhex(likeness[: 2 * HASH_BYTES]), np.uint64)


def _colours(likenesses: str, count: int) -> np.ndarray:
    return np.frombuffer(bytes.fromhex(likenesses), np.uint8).reshape(count, -1)[:, HASH_BYTES:].astype(np.int16)
