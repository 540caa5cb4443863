from laconic.core.reductions.axial import Axial


class Crop(Axial):
    name = "crop"
    title = "Zooming out"
    description = "a window that widens about the photo’s focus"
    window = {0: 0.47, 1: 1}
