"""Two obvious ways to find a minimal image, on plain eager torch. It prints a line of JSON for each search.

python -m benchmarks.search.baselines stepwise|powell MODEL PHOTO... [--confident]
"""

import argparse
import io
import json
import time
from functools import cache
from pathlib import Path

import numpy as np
import timm
import torch
from PIL import Image
from scipy.optimize import minimize

from classifiers.mapping import default_mapping
from laconic.core.reductions import BUILT_IN, REDUCTIONS, Setting, is_blank, original, render, unit_step
from laconic.core.search.judge import Criterion
from laconic.core.source import load_source


class EagerNetwork:
    def __init__(self, name: str) -> None:
        self._module = timm.create_model(name, pretrained=True).eval()
        self._config, self._members = self._module.pretrained_cfg, default_mapping().member_indices()

    @torch.inference_mode()
    def scores(self, image: Image.Image) -> np.ndarray:
        pixels = np.float32(image.resize(self._config["input_size"][:0:-1], Image.Resampling.BILINEAR)) / 255
        inputs = (pixels - np.float32(self._config["mean"])) / np.float32(self._config["std"])
        shares = self._module(torch.from_numpy(inputs.transpose(2, 0, 1).copy())[None])[0].double().softmax(0).numpy()
        means = np.array([shares[members].mean() for members in self._members])
        return means / means.sum()


class Photo:
    """One network's verdicts on a photo, whose class is the name of its folder."""

    def __init__(self, path: str, network: EagerNetwork) -> None:
        self.source, self._label = load_source(path), default_mapping().label(Path(path).parent.name)
        self.whole = original(self.source.size)
        self.scores = cache(lambda setting: network.scores(render(self.source, setting)))

    def margin(self, setting: Setting, criterion: Criterion) -> float:
        return -np.inf if is_blank(self.source.size, setting) else criterion.margin(self.scores(setting), self._label)


def stepwise(photo: Photo, axes: tuple[str, ...], criterion: Criterion, start: Setting | None = None) -> Setting:
    """One unit step along each axis in turn, until a whole round fails."""
    setting, has_moved = start or photo.whole, True
    while has_moved:
        has_moved = False
        for axis in axes:
            if (step := unit_step(photo.source.size, setting, axis)) and photo.margin(step, criterion) > 0:
                setting, has_moved = step, True
    return setting


def powell(photo: Photo, axes: tuple[str, ...], criterion: Criterion) -> Setting:
    """SciPy's Powell on Pillow's PNG bytes, over the share that is cut along each axis. Unit steps finish it."""
    sizes: dict[Setting, int] = {}

    def size_of(setting: Setting) -> int:
        if setting not in sizes:
            render(photo.source, setting).save(file := io.BytesIO(), "PNG")
            sizes[setting] = file.tell()
        return sizes[setting]

    def cost(shares: np.ndarray) -> float:
        cuts = dict.fromkeys(Setting._fields, 0.0) | dict(zip(axes, shares.clip(0, 1), strict=True))
        if photo.margin(setting := _cut(photo.whole, cuts), criterion) > 0:
            return size_of(setting) / whole_size
        return 2 + sum(cuts.values())  # worse than any success, and sloping back towards the original

    whole_size = size_of(photo.whole)
    minimize(cost, np.zeros(len(axes)), method="Powell", bounds=[(0, 1)] * len(axes), tol=1e-3)
    return stepwise(photo, axes, criterion, min(sizes, key=size_of))


def _cut(whole: Setting, cuts: dict[str, float]) -> Setting:
    width, height = whole.right, whole.bottom
    left, top = min(int(cuts["left"] * width), width - 1), min(int(cuts["top"] * height), height - 1)
    return Setting(
        left=left,
        top=top,
        right=max(width - int(cuts["right"] * width), left + 1),
        bottom=max(height - int(cuts["bottom"] * height), top + 1),
        scale=max(round(whole.scale * (1 - cuts["scale"])), 1),
        levels=max(round(whole.levels * (1 - cuts["levels"])), 1),
    )


METHODS = {"stepwise": stepwise, "powell": powell}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("method", choices=METHODS)
    parser.add_argument("model")
    parser.add_argument("photos", nargs="+")
    parser.add_argument("--confident", action="store_true", help="find the confident image too")
    args = parser.parse_args()
    network = EagerNetwork(args.model)
    wanted = {"minimal": Criterion.CORRECT} | ({"confident": Criterion.CONFIDENT} if args.confident else {})
    for path in args.photos:
        for reduction in REDUCTIONS:
            axes = BUILT_IN[reduction].axes
            photo, found, started = Photo(path, network), {}, time.perf_counter()
            for kind, criterion in wanted.items():
                if photo.margin(photo.whole, criterion) > 0:
                    found[kind] = {"setting": METHODS[args.method](photo, axes, criterion)}
            cost = {"seconds": time.perf_counter() - started, "evaluations": photo.scores.cache_info().currsize}
            print(json.dumps({"photo": path, "reduction": reduction} | found | cost), flush=True)


if __name__ == "__main__":
    main()
