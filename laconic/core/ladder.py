"""The ladder of a reduction, by its name."""

from PIL import Image

from laconic.core.reductions import DEFAULT_STEPS, AnySetting, Size, reduction_named


def void(size: Size, reduction: str) -> AnySetting:
    return reduction_named(reduction).void(size)


def rungs(size: Size, reduction: str, steps: int = DEFAULT_STEPS) -> list[AnySetting]:
    return reduction_named(reduction).rungs(size, steps)


def ladder(source: Image.Image, reduction: str, steps: int = DEFAULT_STEPS) -> list[AnySetting]:
    return reduction_named(reduction).ladder(source, steps)
