"""The parts of the PNG format that our two writers share: the one that counts bytes, and the one that stores photos."""

import struct
import zlib

import numpy as np
from PIL import Image


def padded_rows(image: Image.Image) -> np.ndarray:
    """An RGB image's values, with a row of zeros above and a pixel of zeros to the left, as PNG's filters see it."""
    padded = np.zeros((image.height + 1, 3 * image.width + 3), np.uint8)
    padded[1:, 3:] = np.asarray(image).reshape(image.height, -1)
    return padded


def average(left: np.ndarray, up: np.ndarray) -> np.ndarray:
    """Rounded down, and without overflowing a byte."""
    return (left & up) + ((left ^ up) >> 1)


def png_file(size: tuple[int, int], compressed_rows: bytes | bytearray) -> bytes:
    """8-bit RGB, not interlaced, and without metadata."""
    chunks = b"IHDR" + struct.pack(">IIBBBBB", *size, 8, 2, 0, 0, 0), b"IDAT" + compressed_rows, b"IEND"
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)
