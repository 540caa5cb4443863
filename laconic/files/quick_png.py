"""A PNG for keeping a photo's pixels, and never for counting its bytes.

Pillow tries every filter on every row, which is most of an import's time. One filter for all rows takes half as long,
for 0.5% more space.
"""

import zlib

import numpy as np
from PIL import Image

from laconic.core.png import average, padded_rows, png_file

AVERAGE = 3  # the filter that predicts a value from those to its left and above


def quick_png(image: Image.Image) -> bytes:
    """Of an RGB image."""
    padded = padded_rows(image)
    rows = np.full((image.height, 3 * image.width + 1), AVERAGE, np.uint8)
    rows[:, 1:] = padded[1:, 3:] - average(padded[1:, :-3], padded[:-1, 3:])
    # A photo has few repeats for deflate to find, so it looks only for runs.
    deflate = zlib.compressobj(strategy=zlib.Z_RLE)
    return png_file(image.size, deflate.compress(rows.tobytes()) + deflate.flush())
