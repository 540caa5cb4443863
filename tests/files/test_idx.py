import gzip
import struct

import numpy as np
import pytest

from laconic.core.errors import LaconicError
from laconic.files.idx import read_idx

IMAGES = np.arange(24, dtype=np.uint8).reshape(2, 3, 4)
LABELS = np.array([7, 0], np.uint8)


def idx(array, shape=None):
    shape = shape or array.shape
    return bytes([0, 0, 8, len(shape)]) + struct.pack(f">{len(shape)}I", *shape) + array.tobytes()


@pytest.mark.parametrize(
    ("images", "labels", "pack"),
    [
        ("train-images-idx3-ubyte", "train-labels-idx1-ubyte", bytes),
        ("train-images-idx3-ubyte.gz", "train-labels-idx1-ubyte.gz", gzip.compress),
        ("train-images-idx3-ubyte.gz", "train-labels-idx1-ubyte", bytes),
        ("t10k-images.idx3-ubyte", "T10K-labels-idx1-ubyte.GZ", gzip.compress),
    ],
)
def test_reads_the_pair_however_it_was_saved(tmp_path, images, labels, pack):
    (tmp_path / images).write_bytes(pack(idx(IMAGES)))
    (tmp_path / labels).write_bytes(pack(idx(LABELS)))
    (tmp_path / "other-labels-idx1-ubyte").write_bytes(idx(LABELS[::-1]))
    read_images, read_labels = read_idx(tmp_path / images)
    assert np.array_equal(read_images, IMAGES)
    assert np.array_equal(read_labels, LABELS)


@pytest.mark.parametrize(
    ("images", "labels", "message"),
    [
        (idx(IMAGES), None, "no labels file"),
        (idx(IMAGES), idx(LABELS[:1]), "2 images, but .* 1 labels"),
        (idx(LABELS), idx(LABELS), "not an IDX file of 8-bit images"),
        (b"", idx(LABELS), "not an IDX file"),
        (idx(IMAGES)[:9], idx(LABELS), "cut short"),
        (idx(IMAGES)[:-1], idx(LABELS), "shorter"),
        (idx(IMAGES) + b"x", idx(LABELS), "longer"),
        (gzip.compress(idx(IMAGES), mtime=0)[:-12], idx(LABELS), "cut short"),
        (idx(IMAGES, (2**31, 28, 28)), idx(LABELS), "past the limit"),
        (idx(IMAGES[:0]), idx(LABELS), "holds no images"),
    ],
)
def test_names_what_is_wrong(tmp_path, images, labels, message):
    (tmp_path / "images").write_bytes(images)
    if labels:
        (tmp_path / "labels").write_bytes(labels)
    with pytest.raises(LaconicError, match=message):
        read_idx(tmp_path / "images")
