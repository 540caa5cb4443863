import hashlib
import io
import struct

import numpy as np
import pytest
from PIL import Image

from laconic.core.entropy import encode_png, png_bytes
from laconic.core.reductions import Setting, render


def pattern():
    """Gradients and grain from integer arithmetic alone, so the same pixels under any version of any library."""
    y, x, channel = np.indices((384, 512, 3))
    grain = (x * x * 31 + y * y * 17 + x * y * 7 + channel * 101) % 23
    return Image.fromarray(((x * (channel + 1) // 5 + y // 2 + grain) % 256).astype(np.uint8))


# If these change, so must ENCODER: stored counts could no longer be compared with new ones.
GOLDEN = {
    (0, 0, 512, 384, 512, 256): 42429,
    (0, 0, 512, 384, 512, 5): 67542,
    (0, 0, 512, 384, 512, 1): 1392,
    (0, 0, 512, 384, 37, 256): 1371,
    (101, 57, 160, 90, 512, 256): 2365,
    (33, 20, 400, 301, 90, 7): 1152,
    (256, 192, 257, 193, 1, 1): 72,
}


@pytest.mark.parametrize(("setting", "count"), GOLDEN.items())
def test_byte_counts_are_the_golden_ones(setting, count):
    assert png_bytes(render(pattern(), Setting(*setting))) == count


def test_files_are_those_that_pyoxipng_wrote_even_where_filters_tie():
    values, files = [0, 1, 127, 128, 129, 255], hashlib.sha256()
    for number in range(200):
        width, height = 1 + number % 7, 1 + number % 41
        pixels = bytes(values[each % 6] for each in hashlib.shake_128(bytes([number])).digest(3 * width * height))
        files.update(encode_png(Image.frombytes("RGB", (width, height), pixels)))
    assert files.hexdigest().startswith("04ab2b5a4eb424caec215d4328daca95")


@pytest.mark.parametrize("levels", [1, 2, 256])
def test_a_png_is_lossless_8_bit_rgb_without_metadata(levels):
    image = render(pattern(), Setting(0, 0, 512, 384, 40, levels))
    image.info["icc_profile"] = b"profile"
    png = encode_png(image)
    assert Image.open(io.BytesIO(png)).tobytes() == image.tobytes()
    assert (png[24], png[25]) == (8, 2)
    chunks, at = [], 8
    while at < len(png):
        length, name = struct.unpack_from(">I4s", png, at)
        chunks.append(name)
        at += length + 12
    assert chunks == [b"IHDR", b"IDAT", b"IEND"]
