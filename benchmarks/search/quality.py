"""Checks the search's promises on plain eager torch, and compares its images with a baseline's.

python -m benchmarks.search.quality OURS.jsonl [BASELINE.jsonl...]

OURS.jsonl is what `laconic minimise --json` printed.
"""

import json
import math
import sys
from functools import cache
from itertools import pairwise
from pathlib import Path
from statistics import geometric_mean, mean

from benchmarks.search.baselines import EagerNetwork, Photo
from laconic.bundle.verdicts import CRITERIA, ROUNDING
from laconic.core.entropy import png_bytes
from laconic.core.reductions import BUILT_IN, Setting, render, rendered_size, unit_step
from laconic.core.source import load_source

network = cache(EagerNetwork)


def read(file: Path) -> list[dict]:
    return [json.loads(line) for line in file.read_text().splitlines()]


def is_sound(result: dict) -> bool:
    photo, path = Photo(result["photo"], network(result["model"])), [Setting(*each) for each in result["path"]]
    size = photo.source.size

    def steps(setting: Setting) -> list[Setting]:
        axes = BUILT_IN[result["reduction"]].axes
        return [step for axis in axes if (step := unit_step(size, setting, axis))]

    def is_gradual(before: Setting, after: Setting) -> bool:
        pixels_kept = math.prod(rendered_size(size, after)) / math.prod(rendered_size(size, before))
        return after in steps(before) or min(pixels_kept, after.levels / before.levels) >= 0.6

    def keeps_promises(kind: str) -> bool:
        criterion = CRITERIA[kind]
        if not result[kind]:
            return photo.margin(photo.whole, criterion) < ROUNDING
        way = path[: path.index(Setting(*result[kind]["setting"])) + 1]
        return (
            way[0] == photo.whole
            and all(photo.margin(setting, criterion) > -ROUNDING for setting in way)
            and all(photo.margin(step, criterion) < ROUNDING for step in steps(way[-1]))
        )

    return all(map(keeps_promises, CRITERIA)) and all(is_gradual(*move) for move in pairwise(path))


def comparison(ours: list[dict], theirs: list[dict], reduction: str, kind: str) -> str:
    """Over the photos for which both found an image."""

    def settings(results: list[dict]) -> dict[tuple[str, ...], Setting]:
        found = (each for each in results if each["reduction"] == reduction and each.get(kind))
        return {Path(each["photo"]).parts[-2:]: Setting(*each[kind]["setting"]) for each in found}

    sides = settings(ours), settings(theirs)
    files = {Path(each["photo"]).parts[-2:]: each["photo"] for each in ours}
    pairs = [[render(load_source(files[key]), side[key]) for side in sides] for key in sides[0].keys() & sides[1]]
    if not pairs:
        return "not measured"
    ratio = geometric_mean(png_bytes(our) / png_bytes(their) for our, their in pairs)
    specks = [
        mean(min(each.size) < 3 or math.prod(each.size) <= 64 for each in side) for side in zip(*pairs, strict=True)
    ]
    return f"{ratio:.2f}× the bytes, {specks[0]:.0%} specks against {specks[1]:.0%}, {len(pairs)} photos"


def main() -> None:
    own_file, *baseline_files = map(Path, sys.argv[1:])
    ours = read(own_file)
    for file in baseline_files:
        for kind in CRITERIA:
            for reduction in ("crop", "combined"):
                print(f"Against {file.stem}, {kind}, {reduction}: {comparison(ours, read(file), reduction, kind)}")
    sound = sum(map(is_sound, ours))
    print(f"{sound} of {len(ours)} results are sound")
    sys.exit(sound < len(ours))


if __name__ == "__main__":
    main()
