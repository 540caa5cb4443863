"""How often the 95% intervals of a threshold and a factor cover a known truth, in simulated fixed-level studies.

    python benchmarks/threshold_coverage.py [--studies 300] [DESIGN...]

People differ in skill, and photos in difficulty and bytes. The machine shares part of each photo's difficulty, and
always gives one answer to one frame. The truth is scipy's fit to the same model on 400,000 independent trials.
"""

import argparse
from typing import NamedTuple

import numpy as np
from scipy import optimize, special
from threadpoolctl import threadpool_limits

from laconic.analysis.levels.thresholds import Scale, ratio, threshold

LEVELS = np.linspace(0, 4.9, 8)  # as logs
MIDPOINT = 2.2


class Design(NamedTuple):
    people: int
    photos: int
    trials_each: int
    person_sd: float = 0.25
    photo_sd: float = 0.5
    bytes_sd: float = 0  # between photos at one level; 0 is a graded reduction
    classes: int = 16
    slope: float = 3
    machine_ceiling: float = 0.9
    machine_shift: float = 0.6


DESIGNS = {
    "pilot": Design(12, 24, 16),
    "laboratory": Design(6, 160, 160),
    "crowd, in bytes": Design(200, 120, 10, bytes_sd=0.3),
    "few photos": Design(150, 16, 8),
    "all alike, steep": Design(40, 80, 16, person_sd=0, photo_sd=0, slope=6),
    "two classes": Design(60, 80, 32, classes=2),
    "weak machine": Design(60, 80, 24, machine_ceiling=0.5, machine_shift=0),
    "in lots": Design(600, 600, 8),
}


def simulate(
    rng: np.random.Generator, design: Design, person: np.ndarray, photo: np.ndarray, level: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each trial's amount, and whether the person and the machine were right."""
    photos, chance = photo.max() + 1, 1 / design.classes
    difficulty, quirk = rng.normal(0, design.photo_sd, (2, photos))
    skill = rng.normal(0, design.person_sd, person.max() + 1)

    def accuracy(midpoint: np.ndarray, ceiling: float) -> np.ndarray:
        return chance + (ceiling - chance) * special.expit(design.slope * (LEVELS[level] - midpoint))

    people = rng.random(len(photo)) < accuracy(MIDPOINT + difficulty[photo] - skill[person], 0.96)
    midpoints = MIDPOINT + design.machine_shift + 0.6 * difficulty + 0.8 * quirk
    machine = rng.random((photos, len(LEVELS)))[photo, level] < accuracy(midpoints[photo], design.machine_ceiling)
    return np.exp(LEVELS[level] + rng.normal(0, design.bytes_sd, photos)[photo]), people, machine


def true_threshold(amounts: np.ndarray, right: np.ndarray, chance: float) -> float:
    logs, place = np.unique(np.log(amounts).round(2), return_inverse=True)
    hits, misses = np.bincount(place, right), np.bincount(place, ~right)

    def cost(values: np.ndarray) -> float:
        p = chance + (values[2] - chance) * special.expit(values[1] * (logs - values[0]))
        return -(hits * np.log(p) + misses * np.log1p(-p)).sum()

    bounds = [(0, 5), (0.5, 20), (chance, 0.9999)]
    return float(np.exp(optimize.minimize(cost, [2.5, 2, 0.8], method="Nelder-Mead", bounds=bounds).x[0]))


def coverage(design: Design, studies: int) -> str:
    rng, chance, everyone = np.random.default_rng(1), 1 / design.classes, np.arange(400_000)
    amounts, *answers = simulate(rng, design, everyone, everyone, everyone % len(LEVELS))
    of_people, of_machine = (true_threshold(amounts, right, chance) for right in answers)
    person, turn = (each.ravel() for each in np.indices((design.people, design.trials_each)))
    covered: dict[str, list[bool]] = {"people": [], "machine": [], "factor": []}
    for _ in range(studies):
        photo = np.concatenate([rng.permutation(design.photos)[: design.trials_each] for _ in range(design.people)])
        level = (person + turn) % len(LEVELS)
        amounts, *answers = simulate(rng, design, person, photo, level)
        scale = Scale.of(amounts, level, chance)
        people, machine = (scale.features(amounts, right) for right in answers)
        for name, found, truth in (
            ("people", threshold(scale, people, photo, person), of_people),
            ("machine", threshold(scale, machine, photo, person), of_machine),
            ("factor", ratio(scale, machine, people, photo, person), of_machine / of_people),
        ):
            # Every truth lies among the levels, so a bound or a missing interval counts as a miss.
            covered[name].append(not found.bound and found.estimate.low <= truth <= found.estimate.high)
    return "  ".join(f"{name} {np.mean(hits):.1%}" for name, hits in covered.items())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=300)
    parser.add_argument("designs", nargs="*", metavar="DESIGN", default=list(DESIGNS))
    options = parser.parse_args()
    threadpool_limits(1, "blas")
    for name in options.designs:
        print(f"{name:18}{coverage(DESIGNS[name], options.studies)}", flush=True)
