"""From a photo's file to the pixels that everything else starts from."""

import hashlib
import io
from pathlib import Path
from typing import IO

import numpy as np
import pi_heif
from PIL import Image, ImageCms, ImageOps

from laconic.core.errors import LaconicError
from laconic.core.reductions import scaled

LONG_SIDE = 512

pi_heif.register_heif_opener()


def load_source(file: str | Path | IO[bytes]) -> Image.Image:
    try:
        with Image.open(file) as image:
            return to_source(image)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise LaconicError(f"not a readable image: {error}") from error


def to_source(image: Image.Image) -> Image.Image:
    """Upright 8-bit sRGB on white, without metadata, and no longer than LONG_SIDE."""
    image = ImageOps.exif_transpose(image)
    profile = image.info.get("icc_profile")
    if image.mode.startswith("I;16"):
        image = Image.fromarray(np.rint(np.asarray(image) / 257).astype(np.uint8))
    alpha = image.convert("RGBA").getchannel("A") if image.has_transparency_data else None
    if profile:
        colours = image if image.mode in ("L", "CMYK") else image.convert("RGB")
        srgb = ImageCms.createProfile("sRGB")
        image = ImageCms.profileToProfile(colours, io.BytesIO(profile), srgb, outputMode="RGB") or image
    image = image.convert("RGB")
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
