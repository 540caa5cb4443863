"""From a photo's file to the pixels that everything else starts from."""

import hashlib
import io
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import IO, NamedTuple, cast

import numpy as np
from PIL import Image, ImageCms, TiffImagePlugin

from laconic.core.decoding import FORMATS, LARGE_PIXELS, decoded
from laconic.core.errors import LaconicError
from laconic.core.orientation import Box, orientation_of
from laconic.core.reductions import scaled

LONG_SIDE = 512
STRIP_PIXELS = 4_000_000


class GreyRange(NamedTuple):
    top: int  # the value of white, or if inverted, of black
    is_inverted: bool


def load_source(photo: str | Path | IO[bytes] | Image.Image) -> Image.Image:
    """The source of a photo in any usual format, which is told by its content and not by its name."""
    with decoded(photo) as image:
        return to_source(image)


def is_image(file: IO[bytes]) -> bool:
    """By its first bytes alone, so that a damaged photo still counts, and says what is wrong when it is loaded."""
    Image.init()
    start = file.read(16)
    return any(accept(start) for name, (_, accept) in Image.OPEN.items() if name in FORMATS and accept)


def to_source(image: Image.Image) -> Image.Image:
    """Upright 8-bit sRGB on white, without metadata, and no longer than LONG_SIDE."""
    image.load()
    orientation, grey_range = orientation_of(image), _grey_range(image)
    width, height = orientation.upright_size(image.size)
    long_side = max(width, height, LONG_SIDE)
    size = scaled(width, LONG_SIDE, long_side), scaled(height, LONG_SIDE, long_side)

    def part(box: Box) -> Image.Image:
        return _srgb_on_white(orientation.upright_part(image, box), grey_range)

    if width * height <= LARGE_PIXELS:
        source = part((0, 0, width, height))
    else:
        source = _shrunk_one_way(part, (width, height), size)
    source = source.resize(size, Image.Resampling.LANCZOS)
    source.info = {}
    return source


def _shrunk_one_way(part: Callable[[Box], Image.Image], size: tuple[int, int], goal: tuple[int, int]) -> Image.Image:
    """The first of a resize's two passes, a strip at a time, so that a large photo is in memory only once."""
    width, height = size
    # Pillow's own choice of which pass comes first, so that the pixels are those of a single resize.
    if height - goal[1] > 2 * (width - goal[0]):
        shrunk, step = Image.new("RGB", (width, goal[1])), STRIP_PIXELS // height
        for left in range(0, width, step):
            strip = part((left, 0, min(left + step, width), height))
            shrunk.paste(strip.resize((strip.width, goal[1]), Image.Resampling.LANCZOS), (left, 0))
    else:
        shrunk, step = Image.new("RGB", (goal[0], height)), STRIP_PIXELS // width
        for top in range(0, height, step):
            strip = part((0, top, width, min(top + step, height)))
            shrunk.paste(strip.resize((goal[0], strip.height), Image.Resampling.LANCZOS), (0, top))
    return shrunk


def digest(source: Image.Image) -> str:
    """Names a picture by its pixels, whatever file they came in."""
    return hashlib.sha256(b"%d,%d," % source.size + source.tobytes()).hexdigest()


def _srgb_on_white(image: Image.Image, grey_range: GreyRange | None) -> Image.Image:
    profile = image.info.get("icc_profile")
    if grey_range:
        image = _eight_bits(image, grey_range)
    alpha = image.convert("RGBA").getchannel("A") if image.has_transparency_data else None
    image.info.pop("transparency", None)
    image = _srgb(image, profile if isinstance(profile, bytes) else None)
    return Image.composite(image, Image.new("RGB", image.size, "white"), alpha) if alpha else image


def _grey_range(image: Image.Image) -> GreyRange | None:
    """For grey with more than 8 bits, which Pillow's own conversion would clip."""
    if image.mode != "F" and not image.mode.startswith("I"):
        return None
    tiff_tags = getattr(image, "tag_v2", {})
    if image.mode == "F":
        top = 1
    elif tiff_tags.get(TiffImagePlugin.BITSPERSAMPLE) == (12,):
        top = 4095
    elif image.mode == "I" and image.format != "PPM" and cast(int, image.getextrema()[1]) <= 255:
        top = 255  # 8-bit values in wider integers, as numpy makes them
    else:
        top = 65535
    return GreyRange(top, is_inverted=tiff_tags.get(TiffImagePlugin.PHOTOMETRIC_INTERPRETATION) == 0)


def _eight_bits(image: Image.Image, grey_range: GreyRange) -> Image.Image:
    values, top = np.asarray(image), grey_range.top
    if not 0 <= values.min() <= values.max() <= top:
        raise LaconicError(f"its grey values lie outside 0 to {top}, so white is unknown: save it with 8 or 16 bits")
    levels = np.rint(values * np.float32(255 / top)).astype(np.uint8)
    grey = Image.fromarray(255 - levels if grey_range.is_inverted else levels)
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
