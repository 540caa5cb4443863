"""The grey square in which participants see every image."""

from PIL import Image

from laconic.core.reductions.graded import plain_grey

SIDE = 512


def in_square(
    image: Image.Image, side: int = SIDE, resampling: Image.Resampling = Image.Resampling.BILINEAR
) -> Image.Image:
    """Resized to fit a square of neutral grey, keeping its proportions."""
    width, height = (max(1, round(length * side / max(image.size))) for length in image.size)
    square = plain_grey((side, side))
    square.paste(image.resize((width, height), resampling), ((side - width) // 2, (side - height) // 2))
    return square
