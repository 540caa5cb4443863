from laconic.core.reductions.axial import Axial
from laconic.core.reductions.base import DEFAULT_STEPS, gettext_noop, spread
from laconic.core.reductions.settings import ALL_LEVELS, Point, Setting, Size, original

# Listed, not grown from knots: only the first few levels differ to the eye.
LEVELS = (2, 3, 4, 5, 6, 8, 12, 16, 32, ALL_LEVELS)


class Colour(Axial):
    name = "colour"
    title = gettext_noop("Adding colour")
    description = "few levels in each colour channel"
    axes = ("levels",)

    def rungs(self, size: Size, steps: int = DEFAULT_STEPS, focus: Point | None = None) -> list[Setting]:
        return [original(size)._replace(levels=levels) for levels in spread(LEVELS, steps)]
