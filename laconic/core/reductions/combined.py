from laconic.core.reductions.axial import Axial
from laconic.core.reductions.base import gettext_noop


class Combined(Axial):
    name = "combined"
    title = gettext_noop("All at once")
    description = "crop, resolution and colour together"
    # The last stretches are steep, because nearly everyone has answered by then.
    window = {0: 0.82, 0.8: 0.985, 1: 1}
    scale = {0: 0.47, 0.85: 0.75, 1: 1}
    levels = {0: 0.25, 0.85: 0.55, 1: 1}  # from four: three would turn mid-tones grey
