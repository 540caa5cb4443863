"""An image's five descendants, after Ullman, Assif, Fetaya and Harari (PNAS 2016)."""

from math import prod

from laconic.core.reductions import AnySetting, Grade, Setting, Size, is_blank, rendered_size, scaled

KEPT_PERCENT = 80
# A crop is named by the corner that it keeps.
TOP_LEFT, TOP_RIGHT, BOTTOM_LEFT, BOTTOM_RIGHT, LOWER_RESOLUTION = DESCENDANTS = (
    "top-left",
    "top-right",
    "bottom-left",
    "bottom-right",
    "lower-resolution",
)
_JOIN = " > "


def descendant(image: Setting, name: str) -> Setting:
    """One of the five. It keeps the image's colour levels, and a crop keeps its resolution."""
    if name == LOWER_RESOLUTION:
        return image._replace(scale=_kept(image.scale))
    width, height = _kept(image.right - image.left), _kept(image.bottom - image.top)
    left = image.left if name in (TOP_LEFT, BOTTOM_LEFT) else image.right - width
    top = image.top if name in (TOP_LEFT, TOP_RIGHT) else image.bottom - height
    return image._replace(left=left, top=top, right=left + width, bottom=top + height)


def descendants(size: Size, image: AnySetting) -> dict[str, Setting]:
    """All five by name, or none: they must differ, each must have fewer pixels than the image, and none be a blank.

    A graded reduction's image has none, since its setting has no box or resolution to change."""
    if isinstance(image, Grade):
        return {}
    five = {name: descendant(image, name) for name in DESCENDANTS}
    pixels = prod(rendered_size(size, image))
    sound = {each for each in five.values() if prod(rendered_size(size, each)) < pixels and not is_blank(size, each)}
    return five if len(sound) == len(five) else {}


def descendant_origin(parent: str, name: str) -> str:
    """As a cell and the exports hold it: “people > top-left”."""
    return parent + _JOIN + name


def split_origin(origin: str) -> tuple[str, str]:
    """The origin of a family's image, and which of its descendants this is: empty for the image itself."""
    parent, join, name = origin.rpartition(_JOIN)
    return (parent, name) if join and name in DESCENDANTS else (origin, "")


def is_descendant(origin: str) -> bool:
    return bool(split_origin(origin)[1])


def _kept(length: int) -> int:
    return scaled(length, KEPT_PERCENT, 100)
