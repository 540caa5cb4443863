"""Counts the near copies that are missed, and the different pictures that are taken for copies.

python -m benchmarks.near_copies PHOTOS...

Each PHOTOS is a folder of JPEGs, all of different scenes.
"""

import io
import sys
from itertools import product
from pathlib import Path

from PIL import Image, ImageDraw

from laconic.core.likeness import Likenesses, likeness_of
from laconic.core.source import load_source

COPIES = ((512, 90), (512, 30), (256, 75), (128, 50), (64, 75))  # the long side, and JPEG's quality


def copy_of(source: Image.Image, side: int, quality: int) -> Image.Image:
    (small := source.copy()).thumbnail((side, side))
    small.save(jpeg := io.BytesIO(), "JPEG", quality=quality)
    return load_source(jpeg)


def tiles(source: Image.Image, across: int = 4) -> list[Image.Image]:
    """Parts of a photo are more alike than whole photos are, and there are more of them."""
    width, height = source.width // across, source.height // across
    corners = product(range(0, across * width, width), range(0, across * height, height))
    return [source.crop((left, top, left + width, top + height)) for left, top in corners]


def on_white(source: Image.Image) -> Image.Image:
    """Stimuli often share their outline and background."""
    ImageDraw.Draw(disc := Image.new("L", (160, 160))).ellipse((0, 0, 159, 159), fill=255)
    (canvas := Image.new("RGB", (512, 512), "white")).paste(source.resize(disc.size), (176, 176), disc)
    return canvas


def false_alarms(pictures: list[Image.Image]) -> list[tuple[int, int]]:
    index, pairs = Likenesses[int](), list[tuple[int, int]]()
    for number, likeness in enumerate(map(likeness_of, pictures)):
        pairs += [(other, number) for other in index.copies_of(likeness)]
        index.add(number, likeness)
    return pairs


def main() -> None:
    files = [file for folder in sys.argv[1:] for file in sorted(Path(folder).rglob("*"))]
    sources = [load_source(file) for file in files if file.suffix.lower() in (".jpg", ".jpeg")]
    index = Likenesses(enumerate(map(likeness_of, sources)))
    for side, quality in COPIES:
        found = sum(
            n in index.copies_of(likeness_of(copy_of(source, side, quality))) for n, source in enumerate(sources)
        )
        print(f"Copies of {side} pixels at quality {quality}: {found} of {len(sources)} found")
    parts = [tile for source in sources for tile in tiles(source)]
    for name, pictures in (("photos", sources), ("tiles", parts), ("discs on white", list(map(on_white, sources)))):
        alarms = false_alarms(pictures)
        plain = sum(max(high - low for low, high in pictures[n].getextrema()) < 8 for n, _ in alarms)  # type: ignore[misc]
        print(
            f"{name}: {len(alarms)} alarms in {len(pictures) * (len(pictures) - 1) // 2:,} pairs, {plain} of them plain"
        )


if __name__ == "__main__":
    main()
