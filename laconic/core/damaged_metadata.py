"""Opens a photo that Pillow refuses whole for a fault in its metadata, such as a damaged or very long comment."""

import io
import struct
import zlib
from typing import IO

from PIL import Image

PNG_START, JPEG_START = b"\x89PNG\r\n\x1a\n", b"\xff\xd8"
PNG_PIXEL_CHUNKS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND")
JPEG_METADATA_MARKERS = range(0xFFE0, 0xFFF0)
JPEG_COLOUR_SEGMENTS = (b"JFIF\0", b"ICC_PROFILE\0", b"Adobe")
JPEG_START_OF_SCAN = 0xFFDA


def open_without_metadata(file: IO[bytes]) -> Image.Image | None:
    """Keeps only what bears on the pixels: their colours and their orientation. None for other formats than these."""
    for start, reopen in ((PNG_START, _open_png), (JPEG_START, _open_jpeg)):
        file.seek(0)
        if file.read(len(start)) == start:
            return reopen(file)
    return None


def _open_png(file: IO[bytes]) -> Image.Image:
    kept = io.BytesIO()
    kept.write(PNG_START)
    while len(head := file.read(8)) == 8:
        length, kind = struct.unpack(">I4s", head)
        rest = file.read(length + 4)
        is_sound = rest[-4:] == struct.pack(">I", zlib.crc32(kind + rest[:-4]))
        if kind in PNG_PIXEL_CHUNKS or (kind in (b"iCCP", b"eXIf") and is_sound):
            kept.write(head + rest)
    return Image.open(kept, formats=["PNG"])


def _open_jpeg(file: IO[bytes]) -> Image.Image:
    kept, exif = io.BytesIO(), b""
    kept.write(JPEG_START)
    while len(head := file.read(4)) == 4:
        marker, length = struct.unpack(">HH", head)
        content = file.read(-1 if marker == JPEG_START_OF_SCAN else max(length - 2, 0))
        if marker not in JPEG_METADATA_MARKERS or content.startswith(JPEG_COLOUR_SEGMENTS):
            kept.write(head + content)
        elif content.startswith(b"Exif\0"):
            exif = exif or content
    image = Image.open(kept, formats=["JPEG"])
    image.info["exif"] = exif  # now that it is open, only the orientation will be looked up
    return image
