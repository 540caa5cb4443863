from PIL import Image

from laconic.core.reductions.base import gettext_noop
from laconic.core.reductions.graded import Graded, mix, random_bytes


class Noise(Graded):
    """Its only measure is its level, since noise makes a PNG larger."""

    name = "noise"
    title = gettext_noop("Clearing the noise")
    description = "the photo mixed with pixel noise"
    unit = "share of the photo"
    levels = (
        0.02, 0.03, 0.04, 0.055, 0.07, 0.085, 0.1, 0.12, 0.14, 0.17,
        0.2, 0.24, 0.28, 0.33, 0.39, 0.46, 0.54, 0.64, 0.8, 1,
    )  # fmt: skip

    def at_level(self, image: Image.Image, level: float, seed: int) -> Image.Image:
        noise = random_bytes(seed, image.height * image.width * 3)
        return mix(image, noise.reshape(image.height, image.width, 3), level)
