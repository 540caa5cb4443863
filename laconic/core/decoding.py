"""Opens and decodes a photo's file within the limits of size, and says plainly why when it cannot."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import IO

import pillow_heif
from PIL import Image, UnidentifiedImageError

from laconic.core.damaged_metadata import open_without_metadata
from laconic.core.errors import LaconicError

MAX_PIXELS = 210_000_000  # the largest phone sensors have 200 million
MAX_SIDE = 65_535  # JPEG's own limit; a resize needs memory in proportion to the longest side
LARGE_PIXELS = 25_000_000
# Named, because some of Pillow's other readers run outside programs.
FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "GIF", "BMP", "PPM", "JPEG2000", "AVIF", "HEIF")

pillow_heif.register_heif_opener()

_TOO_LARGE = f"the limit is {MAX_PIXELS // 10**6} million pixels, and {MAX_SIDE:,} a side"
# Threads take turns at large photos, so that memory does not grow with the number of cores.
_one_large_photo = threading.Lock()


@contextmanager
def decoded(photo: str | Path | IO[bytes] | Image.Image) -> Iterator[Image.Image]:
    """The photo with its pixels loaded. Whatever goes wrong here or inside the block becomes a LaconicError."""
    try:
        with _our_pixel_limit, ExitStack() as stack:
            if isinstance(photo, str | Path):
                photo = stack.enter_context(Path(photo).open("rb"))
            yield stack.enter_context(_loaded(photo)) if isinstance(photo, Image.Image) else _read(photo, stack)
    except LaconicError:
        raise
    except MemoryError as error:
        raise LaconicError("there is not enough free memory to read it: close other programs, or shrink it") from error
    except UnidentifiedImageError as error:
        raise LaconicError("not a readable image: it is no JPEG, PNG, HEIC or other known format") from error
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise LaconicError(f"too large: {_TOO_LARGE}") from error
    except Exception as error:  # on damaged files, decoders raise errors of nearly every kind
        raise LaconicError(f"not a readable image: {getattr(error, 'strerror', None) or error}") from error


def _read(file: IO[bytes], stack: ExitStack) -> Image.Image:
    try:
        return stack.enter_context(_loaded(Image.open(file, formats=FORMATS)))
    except (OSError, SyntaxError, ValueError):
        if (image := open_without_metadata(file)) is None:
            raise
    return stack.enter_context(_loaded(image))


@contextmanager
def _loaded(image: Image.Image) -> Iterator[Image.Image]:
    pixels = image.width * image.height
    if not pixels:
        raise LaconicError(f"it has no pixels, being {image.width} × {image.height}")
    if pixels > MAX_PIXELS or max(image.size) > MAX_SIDE:
        raise LaconicError(f"too large at {image.width:,} × {image.height:,}: {_TOO_LARGE}")
    with _one_large_photo if pixels > LARGE_PIXELS else nullcontext():
        image.load()
        yield image


class _OurPixelLimit:
    """Pillow has one limit for the whole process, lower than ours. It is raised only while a photo is being read."""

    def __init__(self) -> None:
        self._lock, self._readers = threading.Lock(), 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._readers:
                self._usual = Image.MAX_IMAGE_PIXELS
                Image.MAX_IMAGE_PIXELS = self._usual and max(self._usual, MAX_PIXELS)
            self._readers += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._readers -= 1
            if not self._readers:
                Image.MAX_IMAGE_PIXELS = self._usual


_our_pixel_limit = _OurPixelLimit()
