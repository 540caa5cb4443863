"""Times Laconic's scoring of ladders beside a plain loop over transformers, as whole processes, in turn.

python -m benchmarks.search.ladders REPOSITORY [PHOTOS] [--limit N]

Both sides render the four default ladders of each photo, and embed every frame in float32.
"""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from PIL import Image

from laconic.core.reductions import REDUCTIONS, reduction_named
from laconic.core.source import load_source

Embed = Callable[[list[Image.Image]], Any]


def plain(repository: str) -> Embed:
    """As the model cards show it, a frame at a time."""
    import torch
    import transformers

    model = transformers.AutoModel.from_pretrained(repository).eval()
    processor = transformers.AutoImageProcessor.from_pretrained(repository)
    forward = torch.inference_mode()(getattr(model, "get_image_features", model))
    return lambda frames: [forward(**processor(images=frame, return_tensors="pt")) for frame in frames]


def laconic(repository: str) -> Embed:
    from classifiers import runtimes
    from classifiers.hugging_face import towers
    from classifiers.network import Network

    return Network(model := towers.backbone(repository, ""), lambda row: row, runtimes.best(model)).probabilities


SIDES = {"laconic": laconic, "plain": plain}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository")
    parser.add_argument("photos", type=Path, nargs="?", default=Path(__file__).parents[2] / "experiments/starter")
    parser.add_argument("--limit", type=int, default=8, help="how many photos")
    parser.add_argument("--side", choices=SIDES, help="run this side alone")
    args = parser.parse_args()
    if not args.side:
        for side in SIDES:
            started = time.perf_counter()
            subprocess.run([sys.executable, "-m", __spec__.name, *sys.argv[1:], "--side", side], check=True)
            print(f"{side}: {time.perf_counter() - started:.1f} s for the whole process", flush=True)
        return
    embed, frames = SIDES[args.side](args.repository), 0
    started = time.perf_counter()
    for path in sorted(args.photos.glob("*/*"))[: args.limit]:
        source = load_source(path)
        for name in REDUCTIONS:
            frames += len(embed(list(reduction_named(name).frames(source).values())))
    print(f"{args.side}: {frames} frames in {time.perf_counter() - started:.1f} s", flush=True)


if __name__ == "__main__":
    main()
