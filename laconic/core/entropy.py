"""The measure of information: an image's size as a PNG.

Pillow's encoder uses the host's zlib, whose builds differ by up to 9%. This one has a pinned deflate of its own.
"""

import deflate
import numpy as np
from PIL import Image

from laconic.core.png import average, padded_rows, png_file

# Stored beside every count. It names the encoder that defined the counts, and whose files ours equal byte for byte.
ENCODER = "pyoxipng-9.1.1/libdeflate-6/minsum"
_BAND = 32  # rows that are filtered together: few enough to stay in the processor's cache


def encode_png(image: Image.Image) -> bytes:
    """An RGB image as an 8-bit RGB PNG without metadata: the same bytes on every machine."""
    padded = padded_rows(image)
    filtered = b"".join(_best_rows(padded[top : top + _BAND + 1]) for top in range(0, image.height, _BAND))
    return png_file(image.size, deflate.zlib_compress(filtered, 6))


def png_bytes(image: Image.Image) -> int:
    return len(encode_png(image))


def _best_rows(band: np.ndarray) -> bytes:
    """Each row after the band's first, under the one of PNG's five filters that leaves the least sum ("MinSum")."""
    here, left, up, corner = band[1:, 3:], band[1:, :-3], band[:-1, 3:], band[:-1, :-3]
    predictions = np.zeros_like(here), left, up, average(left, up), _paeth(left, up, corner)
    rows = np.empty((5, len(here), 1 + here.shape[1]), np.uint8)
    for number, prediction in enumerate(predictions):
        rows[number, :, 0] = number
        np.subtract(here, prediction, out=rows[number, :, 1:])
    sums = np.abs(rows.view(np.int8)).view(np.uint8).sum(axis=2, dtype=np.uint32)
    return rows[sums.argmin(axis=0), np.arange(len(here))].tobytes()


def _paeth(left: np.ndarray, up: np.ndarray, corner: np.ndarray) -> np.ndarray:
    """Whichever of the three is nearest to left + up - corner, in that order."""
    rise_down, rise_across = left.astype(np.int16) - corner, up.astype(np.int16) - corner
    to_left, to_up, to_corner = np.abs(rise_across), np.abs(rise_down), np.abs(rise_down + rise_across)
    # Products of masks, since np.where is several times slower on noise.
    other = corner + (up - corner) * (to_up <= to_corner)
    return other + (left - other) * (to_left <= np.minimum(to_up, to_corner))
