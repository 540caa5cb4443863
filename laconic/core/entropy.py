"""The measure of information: an image's size as a PNG."""

import oxipng
from PIL import Image

# Stored beside every count. Pillow's encoder uses the host's zlib, whose builds differ by up to 9%.
ENCODER = "pyoxipng-9.1.1/libdeflate-6/minsum"


def encode_png(image: Image.Image) -> bytes:
    """An RGB image as an 8-bit RGB PNG without metadata: the same bytes on every machine."""
    raw = oxipng.RawImage(image.tobytes(), *image.size, color_type=oxipng.ColorType.rgb())
    return raw.create_optimized_png(
        level=0,
        filter=[oxipng.RowFilter.MinSum],
        deflate=oxipng.Deflaters.libdeflater(6),
        bit_depth_reduction=False,
        color_type_reduction=False,
        palette_reduction=False,
        grayscale_reduction=False,
    )


def png_bytes(image: Image.Image) -> int:
    return len(encode_png(image))
