from laconic.core.reductions.axial import Axial
from laconic.core.reductions.base import gettext_noop


class Crop(Axial):
    name = "crop"
    title = gettext_noop("Zooming out")
    description = "a window that widens about the photo’s focus"
    window = {0: 0.47, 1: 1}
