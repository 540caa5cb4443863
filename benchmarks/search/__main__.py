"""Times `laconic minimise` beside its rivals, as whole processes, in turn.

python -m benchmarks.search --out DIR [PHOTOS] [--model NAME]... [--stepwise] [--powell] [--earlier CHECKOUT]

PHOTOS is a folder of class folders, and the first photo of each is used. Each process's results are left in DIR, for
benchmarks.search.quality.
"""

import argparse
import json
import os
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]


class Timing(NamedTuple):
    seconds: float
    memory: int  # at its peak, in bytes
    results: list[dict]

    @property
    def evaluations(self) -> int:
        return sum(result["evaluations"] for result in self.results)


def timed(output: Path, arguments: list[str], folder: Path = ROOT, limit: float | None = None) -> Timing:
    """Runs a Python module of the checkout in `folder`, and stops it after `limit` seconds."""
    with output.open("w") as stdout:
        started = time.perf_counter()
        process = subprocess.Popen([sys.executable, "-m", *arguments], stdout=stdout, cwd=folder)
        timer = threading.Timer(limit or threading.TIMEOUT_MAX, process.terminate)
        timer.daemon = True
        timer.start()
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
    timer.cancel()
    if process.returncode and not (limit and seconds >= limit):
        sys.exit(f"{output.stem} failed.")
    return Timing(seconds, usage.ru_maxrss * 1024, [json.loads(line) for line in output.read_text().splitlines()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("photos", type=Path, nargs="?", default=ROOT / "experiments/starter")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--model", action="append", help="a timm name; the baselines take the first")
    parser.add_argument("--limit", type=int, help="use only this many photos")
    parser.add_argument("--earlier", type=Path, help="a checkout of another version of Laconic")
    parser.add_argument("--sample-seconds", type=float, default=60, help="for a baseline that is projected")
    for name in ("stepwise", "powell"):
        help_text = "with its evaluations a photo from a whole run, it is stopped early and its time projected"
        parser.add_argument(f"--{name}", type=float, nargs="?", const=0, metavar="EVALUATIONS", help=help_text)
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    folders = sorted(folder for folder in args.photos.resolve().iterdir() if folder.is_dir())
    photos, models = (
        [str(min(folder.iterdir())) for folder in folders][: args.limit],
        args.model or ["resnet18.a1_in1k"],
    )
    minimise = ["laconic", "minimise", "--json", *(f"--model={model}" for model in models)]

    def report(name: str, seconds: float, evaluations: float, note: str = "") -> None:
        pace = f"{seconds:.1f} s, {evaluations / len(photos):,.0f} evaluations a photo"
        print(f"{name}: {pace}, {seconds / ours.seconds:.2f}× Laconic's time{note}", flush=True)

    # So that no side pays for downloading the weights, or for a cold disk.
    timed(args.out / "warm-up.jsonl", [*minimise, photos[0], "--reduction=colour"])
    ours = timed(args.out / "laconic.jsonl", [*minimise, *photos])
    print(f"{', '.join(models)}; {len(photos)} photos; {os.cpu_count()} cores")
    report("Laconic", ours.seconds, ours.evaluations, f", {ours.memory / 1e9:.2f} GB")
    if args.earlier:
        earlier = timed(args.out / "earlier.jsonl", [*minimise, *photos], args.earlier)
        report("Earlier", earlier.seconds, earlier.evaluations, f", {earlier.memory / 1e9:.2f} GB")
    for name in ("powell", "stepwise"):
        if (known := getattr(args, name)) is None:
            continue
        command = ["benchmarks.search.baselines", name, models[0], *photos]
        theirs = timed(args.out / f"{name}.jsonl", command, limit=args.sample_seconds if known else None)
        if not known:
            report(name.capitalize(), theirs.seconds, theirs.evaluations)
        elif not theirs.results:
            sys.exit(f"{name} finished no search. Raise --sample-seconds.")
        else:
            each = sum(result["seconds"] for result in theirs.results) / theirs.evaluations
            note = f", projected from {theirs.evaluations:,} evaluations"
            report(name.capitalize(), each * known * len(photos), known * len(photos), note)


main()
