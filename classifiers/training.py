"""Labelled photos for a baseline or probe to learn from, outside the site."""

from collections.abc import Callable, Iterator
from pathlib import Path

from PIL import Image

from classifiers.labelling import Labeller
from classifiers.mapping import ClassMapping
from laconic.core.errors import LaconicError
from laconic.files.datasets import find_photos, on_disk, with_idx_labels


def training_photos(
    path: Path, mapping: ClassMapping, warn: Callable[[str], None]
) -> Iterator[tuple[Image.Image, int]]:
    """Each photo of a folder or archive, with its class's position. At the end, `warn` hears of any left out."""
    if not path.exists():
        raise LaconicError(f"There are no training photos at {path}.")
    labeller = Labeller(mapping)
    listing = find_photos(on_disk(with_idx_labels([path])), labeller.is_class)
    skipped = []
    for photo, load in listing.read(listing.photos):
        try:
            label = mapping.names.index(labeller.class_of(photo))
            yield load(), label
        except LaconicError as error:
            skipped.append(f"{photo.name}: {error}")
    if skipped:
        warn(f"Left out {len(skipped):,} of the training photos, such as {skipped[0]}")
