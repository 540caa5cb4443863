"""Checks that a bundle's descendants are what their images give."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from laconic.bundle.reading import setting_of
from laconic.bundle.table import Row
from laconic.core.descendants import descendants, split_origin
from laconic.core.reductions import Size


def family_faults(size: Size, images: Iterable[Row]) -> Iterator[str]:
    """`images` are one photo's rows of minimal_images. Descendants that no worker had rendered yet have none."""
    families: dict[tuple[str, str], dict[str, Row]] = defaultdict(dict)
    for image in images:
        parent, name = split_origin(image["observer"])
        families[image["reduction"], parent][name] = image
    for members in families.values():
        if not (image := members.pop("", {})):
            yield from (f"{member['file']}: is a descendant of no image in the bundle" for member in members.values())
            continue
        expected = descendants(size, setting_of(image))
        for name, member in members.items():
            if setting_of(member) != expected.get(name):
                yield f"{member['file']}: is not the {name} descendant of {image['file']}"
