import numpy as np
from PIL import Image

from laconic.core.reductions.base import gettext_noop
from laconic.core.reductions.graded import GREY, Graded, random_bytes
from laconic.core.reductions.measures import BYTES, LEVEL, RATIO

TILES_ALONG = 16  # the long side


class Patches(Graded):
    name = "patches"
    title = gettext_noop("Uncovering")
    description = "square tiles of the photo, uncovered in random order"
    unit = "share of tiles"
    measures = (LEVEL, BYTES, RATIO)
    levels = (
        0.01, 0.02, 0.03, 0.045, 0.06, 0.08, 0.1, 0.125, 0.15, 0.18,
        0.22, 0.26, 0.31, 0.37, 0.44, 0.52, 0.61, 0.72, 0.85, 1,
    )  # fmt: skip

    def at_level(self, image: Image.Image, level: float, seed: int) -> Image.Image:
        rows, columns = (_tile_numbers(side, max(image.size)) for side in (image.height, image.width))
        shape = rows[-1] + 1, columns[-1] + 1
        count = shape[0] * shape[1]
        order = np.argsort(random_bytes(seed, 4 * count).view(">u4"), kind="stable")
        is_uncovered = np.zeros(count, bool)
        is_uncovered[order[: max(1, round(level * count))]] = True
        mask = is_uncovered.reshape(shape)[rows][:, columns]
        return Image.fromarray(np.where(mask[..., None], np.asarray(image), np.uint8(GREY)))


def _tile_numbers(side: int, long_side: int) -> np.ndarray:
    """The tile of each pixel along one side. Tiles are as near to square as a whole number of them allows."""
    tiles = min(side, max(1, round(TILES_ALONG * side / long_side)))
    return np.arange(side) * tiles // side
