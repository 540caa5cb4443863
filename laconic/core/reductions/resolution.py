from laconic.core.reductions.axial import Axial
from laconic.core.reductions.base import gettext_noop


class Resolution(Axial):
    name = "resolution"
    title = gettext_noop("Sharpening")
    description = "the whole photo in few pixels"
    scale = {0: 0.2, 0.85: 0.7, 1: 1}  # the last stretch is steep, because nearly everyone has answered by then
