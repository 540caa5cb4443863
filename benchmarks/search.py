"""Runs the stepwise and Powell baselines and `laconic minimise` as whole processes, in turn, and prints each target.

python -m benchmarks.search REFERENCE.py PHOTOS --out DIR [--model NAME] [--recorded DIR]

PHOTOS is a folder of class folders, of which the first photo of each is used. Every process writes its output to DIR as
it goes. One that has ended there is not run again, so a run that was cut short carries on: use a new DIR to measure
afresh.
"""

import argparse
import json
import os
import subprocess
import sys
import threading
import time
from pathlib import Path

SPEED_TARGETS = {"powell": 4, "stepwise": 20}
BYTES_TARGETS = {("stepwise", "minimal"): 0.2, ("stepwise", "confident"): 0.2, ("powell", "confident"): 0.7}
MEMORY_TARGET = 2e9
COMPARED = ("crop", "combined")


class Runs:
    def __init__(self, folder: Path, inputs: list[str]) -> None:
        self._folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        record = folder / "inputs.json"
        if record.exists() and json.loads(record.read_text()) != inputs:
            sys.exit(f"{folder} holds a run with another model or other photos.")
        record.write_text(json.dumps(inputs))

    def output(self, name: str) -> Path:
        return self._folder / f"{name}.out"

    def run(self, name: str, *arguments: str | Path, minutes: float | None = None) -> dict:
        """Runs Python, for no longer than `minutes`, and gives its wall time, CPU time and peak memory."""
        record, errors = self._folder / f"{name}.json", self._folder / f"{name}.err"
        if not record.exists():
            load = os.getloadavg()[0]
            with self.output(name).open("w") as stdout, errors.open("w") as stderr:
                started = time.perf_counter()
                process = subprocess.Popen([sys.executable, *arguments], stdout=stdout, stderr=stderr)
                timer = threading.Timer(60 * minutes if minutes else threading.TIMEOUT_MAX, process.terminate)
                timer.daemon = True
                timer.start()
                _, status, usage = os.wait4(process.pid, 0)
                seconds = time.perf_counter() - started
            timer.cancel()
            process.returncode = os.waitstatus_to_exitcode(status)
            stopped = bool(process.returncode and minutes and seconds >= 60 * minutes)
            # The check's exit status is its verdict.
            if process.returncode and not stopped and "results are sound" not in self.output(name).read_text():
                sys.exit(f"{name} failed:\n{errors.read_text()[-2000:]}")
            measures = {"seconds": seconds, "cpu": usage.ru_utime + usage.ru_stime, "memory": usage.ru_maxrss * 1024}
            record.write_text(json.dumps(measures | {"stopped": stopped, "load_before": load}))
        measures = json.loads(record.read_text())
        print(f"{name}: {measures['seconds']:.1f} s, {measures['cpu']:.1f} s of CPU", file=sys.stderr, flush=True)
        return measures


def lines(file: Path) -> list[dict]:
    return [json.loads(line) for line in file.read_text().splitlines()]


def row(name: str, value: str, target: str = "", met: bool | None = None) -> None:
    print(f"| {name} | {value} | {target} | {'' if met is None else 'yes' if met else 'NO'} |", flush=True)


def speed_rows(name: str, measures: dict, results: list[dict], ours: float, photos: int, recorded: Path | None) -> None:
    """A baseline that was stopped has its whole time projected, by recorded evaluations or else by searches done."""
    seconds, target = measures["seconds"], SPEED_TARGETS[name]
    evaluations = sum(result["evaluations"] for result in results)
    if not measures["stopped"]:
        row(f"Wall time, {name}", f"{seconds:.1f} s, {evaluations / photos:,.0f} evaluations a photo")
        row(f"Speed against {name}", f"{seconds / ours:.1f}×", f"{target}×", seconds / ours >= target)
        return
    row(f"Wall time, {name}", f"stopped after {seconds:.0f} s and {len(results)} of {4 * photos} searches")
    row(f"Speed against {name}, measured", f"more than {seconds / ours:.1f}×")
    if recorded and results:
        counted = results, "evaluations"
        share = evaluations / sum(each["evaluations"] for each in lines(recorded / f"{name}.jsonl")[: 4 * photos])
    else:
        counted = results[: len(results) // 4 * 4], "photos"
        share = len(counted[0]) / (4 * photos)
    if share:
        whole = sum(result["seconds"] for result in counted[0]) / share
        value = f"{whole / ours:.1f}×, projected to {whole:.0f} s from {share:.0%} of its {counted[1]}"
        row(f"Speed against {name}", value, f"{target}×", whole / ours >= target)


def quality_rows(baseline: str, comparison: list[dict]) -> None:
    """In the reference's comparison, pairs are [ours, theirs]."""
    for compared in (each for each in comparison if each["reduction"] in COMPARED):
        where = f"against {baseline}, {compared['reduction']}, {compared['photos']} photos"
        for kind in ("minimal", "confident"):
            ratio, target = compared.get(f"{kind}_bytes_ratio"), BYTES_TARGETS.get((baseline, kind))
            if ratio is None:
                row(f"Bytes of the {kind} image {where}", "not measured: the baseline has none")
            else:
                row(
                    f"Bytes of the {kind} image {where}",
                    f"{ratio}×",
                    *((f"{target}×", ratio <= target) if target else ()),
                )
        if baseline == "powell" and (specks := compared.get("minimal_specks")):
            row(f"Specks {where}", f"{specks[0]:.0%} and {specks[1]:.0%}", "half", specks[0] <= specks[1] / 2)
        if transfer := compared.get("confident_transfer"):
            row(f"Confident images that transfer {where}", f"{transfer[0]:.0%} and {transfer[1]:.0%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("reference", type=Path, help="the script with the baselines, the check and the comparison")
    parser.add_argument("photos", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--model", default="resnet18.a1_in1k")
    parser.add_argument("--limit", type=int, help="use only this many photos")
    parser.add_argument("--recorded", type=Path, help="this model's stepwise.jsonl and powell.jsonl, with both images")
    parser.add_argument("--times-only", action="store_true", help="end before the rows that need no idle machine")
    for name in SPEED_TARGETS:
        parser.add_argument(f"--{name}-minutes", type=float, help="stop it then, and project its time; 0 skips it")
    args = parser.parse_args()
    folders = sorted(folder for folder in args.photos.resolve().iterdir() if folder.is_dir())
    photos = [str(min(folder.iterdir())) for folder in folders][: args.limit]
    if args.recorded and {result["model"] for result in lines(args.recorded / "powell.jsonl")} != {args.model}:
        sys.exit(f"The results in {args.recorded} are not {args.model}'s.")
    runs, model = Runs(args.out, [args.model, *photos]), ("--model", args.model)

    # The warm-ups are untimed, so that no side pays for downloading the weights or for a cold disk.
    runs.run("warm-up-reference", args.reference, "search", "powell", photos[0], *model, "--reduction", "colour")
    baselines = {
        name: runs.run(name, args.reference, "search", name, *photos, *model, "--top-1-only", minutes=minutes)
        for name in SPEED_TARGETS
        if (minutes := getattr(args, f"{name}_minutes")) != 0
    }
    runs.run("warm-up-laconic", "-m", "laconic", "minimise", photos[0], *model, "--reduction", "colour")
    ours = runs.run("laconic", "-m", "laconic", "minimise", *photos, *model, "--json")

    print(f"{args.model}, {len(photos)} photos, {os.cpu_count()} cores\n")
    print("| | Measured | Target | Met |\n|---|---|---|---|")
    evaluations = sum(result["evaluations"] for result in lines(runs.output("laconic"))) / len(photos)
    row("Wall time, Laconic", f"{ours['seconds']:.1f} s, {evaluations:,.0f} evaluations a photo")
    row("Peak memory", f"{ours['memory'] / 1e9:.2f} GB", "2 GB", ours["memory"] < MEMORY_TARGET)
    for name, theirs in baselines.items():
        speed_rows(name, theirs, lines(runs.output(name)), ours["seconds"], len(photos), args.recorded)
    if args.times_only:
        return

    for name in SPEED_TARGETS:
        baseline = args.recorded / f"{name}.jsonl" if args.recorded else runs.output(name)
        if baseline.exists():
            runs.run(f"against-{name}", args.reference, "compare", runs.output("laconic"), baseline)
            quality_rows(name, lines(runs.output(f"against-{name}")))
    runs.run("check", args.reference, "check", runs.output("laconic"))
    verdict, searches = runs.output("check").read_text().splitlines()[-1], 4 * len(photos)
    row("Check", verdict, "all", verdict.startswith(f"{searches} of {searches} "))


if __name__ == "__main__":
    main()
