"""From a photo's file to the pixels that everything else starts from."""

import hashlib
import io
import threading
from contextlib import nullcontext
from functools import lru_cache
from pathlib import Path
from typing import IO

import numpy as np
import pi_heif
from PIL import Image, ImageCms, ImageOps, TiffImagePlugin, UnidentifiedImageError

from laconic.core.errors import LaconicError
from laconic.core.reductions import scaled

LONG_SIDE = 512
MAX_PIXELS = 210_000_000  # the largest phone sensors have 200 million
MAX_SIDE = 65_535  # JPEG's own limit; a resize needs memory in proportion to the longest side
# Named, because some of Pillow's other readers run outside programs.
FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "GIF", "BMP", "PPM", "JPEG2000", "AVIF", "HEIF")

pi_heif.register_heif_opener()
if Image.MAX_IMAGE_PIXELS:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)

# Threads take turns at photos above this size, so that memory does not grow with the number of cores.
_LARGE = 25_000_000
_one_large_photo = threading.Lock()
_TOO_LARGE = f"the limit is {MAX_PIXELS // 10**6} million pixels, and {MAX_SIDE:,} a side"


def load_source(file: str | Path | IO[bytes]) -> Image.Image:
    """The source of a photo in any usual format, which is told by its content and not by its name."""
    try:
        with Image.open(file, formats=FORMATS) as image:
            pixels = image.width * image.height
            if pixels > MAX_PIXELS or max(image.size) > MAX_SIDE:
                raise LaconicError(f"too large at {image.width:,} × {image.height:,}: {_TOO_LARGE}")
            with _one_large_photo if pixels > _LARGE else nullcontext():
                return to_source(image)
    except LaconicError:
        raise
    except UnidentifiedImageError as error:
        raise LaconicError("not a readable image: it is no JPEG, PNG, HEIC or other known format") from error
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise LaconicError(f"too large: {_TOO_LARGE}") from error
    except Exception as error:  # on damaged files, decoders raise errors of nearly every kind
        raise LaconicError(f"not a readable image: {getattr(error, 'strerror', None) or error}") from error


def is_image(file: IO[bytes]) -> bool:
    """By its first bytes alone, so that a damaged photo still counts, and says what is wrong when it is loaded."""
    Image.init()
    start = file.read(16)
    return any(accept(start) for name, (_, accept) in Image.OPEN.items() if name in FORMATS and accept)


def to_source(image: Image.Image) -> Image.Image:
    """Upright 8-bit sRGB on white, without metadata, and no longer than LONG_SIDE."""
    white = _white_value(image)
    image = ImageOps.exif_transpose(image)
    profile = image.info.get("icc_profile")
    if image.mode == "F" or image.mode.startswith("I"):
        image = _eight_bits(image, white)
    alpha = image.convert("RGBA").getchannel("A") if image.has_transparency_data else None
    image.info.pop("transparency", None)
    image = _srgb(image, profile)
    if alpha:
        image = Image.composite(image, Image.new("RGB", image.size, "white"), alpha)
    if (long_side := max(image.size)) > LONG_SIDE:
        size = scaled(image.width, LONG_SIDE, long_side), scaled(image.height, LONG_SIDE, long_side)
        image = image.resize(size, Image.Resampling.LANCZOS)
    image.info = {}
    return image


def digest(source: Image.Image) -> str:
    """Names a picture by its pixels, whatever file they came in."""
    return hashlib.sha256(b"%d,%d," % source.size + source.tobytes()).hexdigest()


def _white_value(image: Image.Image) -> int:
    """What stands for white, should the image be grey with more than 8 bits."""
    if image.mode == "F":
        return 1
    twelve_bits = getattr(image, "tag_v2", {}).get(TiffImagePlugin.BITSPERSAMPLE) == (12,)
    return 4095 if twelve_bits else 65535


def _eight_bits(image: Image.Image, white: int) -> Image.Image:
    """Scales deep grey, which Pillow's own conversion would clip."""
    values = np.asarray(image)
    if not 0 <= values.min() <= values.max() <= white:
        raise LaconicError(f"its grey values lie outside 0 to {white}, so white is unknown: save it with 8 or 16 bits")
    grey = Image.fromarray(np.rint(values * np.float32(255 / white)).astype(np.uint8))
    if (clear := image.info.get("transparency")) is not None:
        grey.putalpha(Image.fromarray(values != clear))
    return grey


def _srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    if profile and (transform := _transform(profile, Image.getmodebase(image.mode) == "L", image.mode == "CMYK")):
        return transform.apply(_in_mode(image, transform.input_mode))
    return _in_mode(image, "RGB")


def _in_mode(image: Image.Image, mode: str) -> Image.Image:
    return image if image.mode == mode else image.convert(mode)


@lru_cache(maxsize=8)
def _transform(profile: bytes, grey: bool, cmyk: bool) -> ImageCms.ImageCmsTransform | None:
    """None for a profile that is damaged or meant for other channels: browsers pass over those too."""
    for mode in ["CMYK"] if cmyk else ["L", "RGB"] if grey else ["RGB"]:
        try:
            return ImageCms.buildTransform(io.BytesIO(profile), ImageCms.createProfile("sRGB"), mode, "RGB")
        except ImageCms.PyCMSError:
            continue
    return None
