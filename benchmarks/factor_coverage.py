"""How often the factor's 95% interval covers a known truth, in simulated studies of one reduction.

    python -m benchmarks.factor_coverage [--studies 500]

People differ in skill and haste, and photos in difficulty. The machine's evidence for the true class grows along
the ladder, against noise that partly lasts from frame to frame. The truth is the same model run on 100,000 photos,
and worked out at a fine grid of cautions rather than by the code under test.
"""

import argparse
from typing import NamedTuple

import numpy as np

from benchmarks import coverage
from laconic.analysis.equal_accuracy import Attempts, compare
from laconic.core.matched import climb

FRAMES = 21


class Design(NamedTuple):
    sample: coverage.Design  # who meets which photos, and how much they differ
    classes: int = 6
    accuracy: float = 0.6  # people's, as a z-score
    dawn: float = 9  # the frame around which the machine starts to see
    evidence: float = 4  # the most that it gets


DESIGNS = {
    **{name: Design(sample) for name, sample in coverage.DESIGNS.items()},
    "two classes": Design(coverage.Design(60, 80, 20), classes=2, accuracy=1.1, evidence=3),
    # The machine sees nearly all that it ever will on the first frame, so accuracy hardly rises with caution.
    "flat": Design(coverage.Design(60, 80, 20), accuracy=1.03, dawn=-5, evidence=2.3),
    "flat, crowd": Design(coverage.DESIGNS["crowd"], accuracy=1.03, dawn=-5, evidence=2.3),
}


class World(NamedTuple):
    confidence: np.ndarray  # these three are (photos, frames)
    is_right: np.ndarray
    sizes: np.ndarray
    attempts: Attempts


def simulate(rng: np.random.Generator, design: Design, person: np.ndarray, photo: np.ndarray) -> World:
    sample = design.sample
    photos, frames = sample.photos, np.arange(FRAMES)
    difficulty, quirk = sample.difficulties(rng), rng.normal(size=photos)
    sizes = 70 * np.exp(rng.normal(8, 0.3, (photos, 1)) * frames / frames[-1])
    lasting, passing = (rng.standard_normal((photos, n, design.classes), np.float32) for n in (1, FRAMES))
    logits = 0.9 * lasting + 0.4 * passing
    seen = 1 / (1 + np.exp((design.dawn + 2 * difficulty + quirk)[:, None] / 2 - frames / 2))
    logits[..., 0] += seen * (design.evidence - 0.5 * difficulty)[:, None]
    ranked = np.sort(logits, axis=-1)
    skill, haste = rng.normal(0, sample.person_sd, (2, sample.people))[:, person]
    step = np.rint(2 * (4 + difficulty[photo] - skill - haste + rng.normal(size=len(photo)))).clip(1, frames[-1])
    right = rng.normal(size=len(photo)) < design.accuracy + 0.5 * (skill - haste - difficulty[photo])
    attempts = Attempts(photo, person, right, sizes[photo, step.astype(int)], photo // sample.versions)
    return World(ranked[..., -1] - ranked[..., -2], logits.argmax(axis=-1) == 0, sizes, attempts)


def truth(design: Design, size: int = 100_000) -> tuple[float, str]:
    """The factor, and the accuracies behind it."""
    trials = np.arange(4 * size)
    everyone = design._replace(sample=design.sample._replace(people=4 * size, photos=size))
    world = simulate(np.random.default_rng(0), everyone, trials, trials // 4)
    highest, photos = np.maximum.accumulate(world.confidence[:, 1:], axis=1), np.arange(size)
    accuracies, logs = [], []
    for caution in np.quantile(highest, np.linspace(0, 1, 120)):
        steps = np.minimum(1 + (highest < caution).sum(axis=1), FRAMES - 1)
        accuracies.append(world.is_right[photos, steps].mean())
        logs.append(np.log(world.sizes[photos, steps])[world.is_right[photos, steps]].mean())
    right, sizes = world.attempts.recognised, world.attempts.values
    assert accuracies[0] < right.mean() < max(accuracies), (accuracies[0], right.mean(), max(accuracies))
    factor = np.exp(np.interp(right.mean(), np.maximum.accumulate(accuracies), logs) - np.log(sizes[right]).mean())
    return factor, f"{right.mean():.0%} | {accuracies[0]:.0%}–{max(accuracies):.0%}"


def row(design: Design, studies: int) -> str:
    sample = design.sample
    rng, (true, accuracies), found = np.random.default_rng(1), truth(design), []
    for _ in range(studies):
        world = simulate(rng, design, *sample.deal(rng))
        found.append(compare(climb(world.confidence, world.is_right), world.sizes, world.attempts).factor)
    given = np.array([factor for factor in found if not np.isnan(factor).any()])
    _, low, high = given.T
    size = f"{sample.people} × {sample.photos} × {sample.trials_each}"
    covered = f"{np.mean((low <= true) & (true <= high)):.1%}"
    return f"{size} | {accuracies} | {true:.2g} | {len(given)} | {covered} | {np.median(high / low):.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--studies", type=int, default=500)
    parser.add_argument("--design", choices=DESIGNS, action="append")
    arguments = parser.parse_args()
    print("| Design | People × photos × trials each | People | Machine | Factor | Intervals | Covered | High / low |")
    for name in arguments.design or DESIGNS:
        print(f"| {name.capitalize()} | {row(DESIGNS[name], arguments.studies)} |", flush=True)


if __name__ == "__main__":
    main()
