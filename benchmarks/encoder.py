"""Checks that our PNGs equal those of pyoxipng 9.1.1, which defined the byte counts, and times both.

pip install pyoxipng==9.1.1
python -m benchmarks.encoder [PHOTOS]

It encodes every frame of every built-in ladder of each photo, and as many random settings.
"""

import random
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import oxipng
from PIL import Image

from laconic.core.entropy import encode_png
from laconic.core.reductions import BUILT_IN, Setting, render
from laconic.core.source import load_source


def by_oxipng(image: Image.Image) -> bytes:
    return oxipng.RawImage(image.tobytes(), *image.size, color_type=oxipng.ColorType.rgb()).create_optimized_png(
        level=0,
        filter=[oxipng.RowFilter.MinSum],
        deflate=oxipng.Deflaters.libdeflater(6),
        bit_depth_reduction=False,
        color_type_reduction=False,
        palette_reduction=False,
        grayscale_reduction=False,
    )


def frames(source: Image.Image, chance: random.Random) -> Iterator[Image.Image]:
    for reduction in BUILT_IN.values():
        for frame in reduction.frames(source).values():
            yield frame
            left, right = sorted(chance.sample(range(source.width + 1), 2))
            top, bottom = sorted(chance.sample(range(source.height + 1), 2))
            scale, levels = (round(most ** chance.random()) for most in (max(source.size), 256))
            yield render(source, Setting(left, top, right, bottom, scale, levels))


def main() -> None:
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "experiments/starter"
    chance, seconds, verdicts = random.Random(0), Counter(), Counter()
    for path in sorted(folder.glob("*/*")):
        for frame in frames(load_source(path), chance):
            files = set()
            for encode in (encode_png, by_oxipng):
                started = time.process_time()
                files.add(encode(frame))
                seconds[encode] += time.process_time() - started
            verdicts[len(files) == 1] += 1
    print(f"{verdicts[True]:,} of {verdicts.total():,} files are identical")
    print(f"CPU seconds: ours {seconds[encode_png]:.1f}, pyoxipng {seconds[by_oxipng]:.1f}")
    sys.exit(bool(verdicts[False]))


if __name__ == "__main__":
    main()
