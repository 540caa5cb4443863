from PIL import Image

from laconic.core.reductions.base import gettext_noop
from laconic.core.reductions.graded import GREY, Graded, mix
from laconic.core.reductions.measures import BYTES, LEVEL, RATIO


class Contrast(Graded):
    name = "contrast"
    title = gettext_noop("Adding contrast")
    description = "the photo faded towards mid-grey"
    unit = "per cent contrast"
    measures = (LEVEL, BYTES, RATIO)
    # Below 0.4%, every 8-bit value rounds to the same grey.
    levels = (0.45, 0.6, 0.8, 1, 1.3, 1.6, 2, 2.5, 3.2, 4, 5, 6.5, 8, 10, 13, 17, 23, 33, 50, 100)

    def at_level(self, image: Image.Image, level: float, seed: int) -> Image.Image:
        return mix(image, GREY, level / 100)
