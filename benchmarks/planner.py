"""How near the planner's widths come to those that simulated studies then get, and what its advice is worth.

    python -m benchmarks.planner [--studies 150] [--plans 30]

Every participant here is simulated. A width is the log of the interval's upper end over its lower, and a design's true
width is the median over many studies, each with the product's own interval. The planner sees one pilot, or only the
classifiers. The rows on real networks need ladder-scores.npz in the folder that LACONIC_TEST_DATA names, and are left
out without it.
"""

import argparse
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import product
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.planner_worlds import SCORES, Dice, LadderWorld, Levels, MadeUp, Networks, Size, as_planned
from laconic.analysis.planning.forecast import NoForecast, Sizes
from laconic.analysis.planning.outlook import Outlook
from laconic.cli.site import open_site

World = LadderWorld | Levels
TOLERANCE = 0.2
# People, photos, and each person's trials of the reduction.
SIZES = [Size(40, 80, 10), Size(50, 500, 10), Size(80, 200, 20), Size(300, 300, 10)]
LEVEL_SIZES = [Size(30, 60, 16), Size(50, 200, 32), Size(240, 120, 8)]
SOURCES: dict[str, Callable[[World, np.random.Generator], Outlook]] = {
    "Pilot of 15": lambda world, rng: world.from_pilot(rng, Size(15, 150, 10)),
    "Pilot of 40": lambda world, rng: world.from_pilot(rng, Size(40, 200, 10)),
    "Stand-ins": lambda world, rng: world.from_classifiers(rng, 100),
}
HUGE_PILOT = Size(600, 3000, 20)  # what it misses is the method's own error
MOST_PHOTOS = 1000  # that the advice may use


def worlds() -> dict[str, World]:
    # The first two have the same machine and photos, so stand-ins cannot tell them apart.
    found: dict[str, World] = {
        "Made up: people are alike": MadeUp(person_sd=0.2, photo_sd=0.9, classes=8, dawn=8, accuracy=0.7),
        "The same, but they differ much": MadeUp(person_sd=0.9, photo_sd=0.9, classes=8, dawn=8, accuracy=0.7),
        "Fixed levels: in bytes": Levels(bytes_sd=0.2, photo_sd=0.6, classes=8, machine_shift=0.4),
        "Fixed levels: shallow": Levels(person_sd=0.35, slope=2.2, classes=20, machine_ceiling=0.95),
    }
    if SCORES.exists():
        found |= {
            "MobileNetV3, crop": Networks("crop", "mobilenetv3", people="resnet18", caution=2),
            "ResNet-18, resolution": Networks("resolution", "resnet18", people="vit", caution=2),
            "ViT, combined": Networks("combined", "vit", people="mobilenetv3", caution=2.5),
            "ResNet-18, combined, against dice": Dice("combined", "resnet18", left_out="vit"),
        }
    return found


def study_widths(world: World, size: Size, studies: int, seed: int = 1) -> np.ndarray:
    """NaN for a study that gives no factor."""
    rng = np.random.default_rng([seed, *size])
    return np.array([np.log(each.high / each.low) for each in (world.factor(rng, size) for _ in range(studies))])


def outlooks(world: World, source: str, plans: int) -> Iterator[Outlook]:
    rng = np.random.default_rng(2)
    for _ in range(plans):
        with suppress(NoForecast):
            yield SOURCES[source](world, rng)


class Score(NamedTuple):
    """Shares, over every plan and design. Where the planner expects no factor, that counts as a miss."""

    near: float  # of plans within 20% of the true width
    in_range: float  # of studies in a plan's likely range
    not_wider: float  # of studies no wider than its high end


def score(plans: list[Outlook], asked: int, sizes: list[Size], got: np.ndarray) -> tuple[np.ndarray, Score]:
    """And the median plan's width over the true one, for each design. `got` is (designs, studies)."""
    typical, low, high = np.array([plan.widths(as_planned(sizes)) for plan in plans]).swapaxes(0, 1)
    ratios, not_wider = typical / np.nanmedian(got, axis=1), got <= high[..., None]
    hits = abs(ratios - 1) <= TOLERANCE, not_wider & (low[..., None] <= got), not_wider
    return np.median(ratios, axis=0), Score(*(each.mean() * len(plans) / asked for each in hits))


def follow_advice(world: LadderWorld, plan: Outlook, seed: int) -> tuple[bool, float] | None:
    """Asks for the width of the default study of four such reductions on 300 photos, and runs the advised design.

    Gives whether that study reached the width, and what it saved, in per cent."""
    from experiments.domain.design import budget
    from experiments.models import Study
    from experiments.worker.planning.job import JUDGEMENTS, TRIALS

    designs = [
        budget.Design(photos, photos, photos, judgements, trials, -(-total // trials), total)
        for photos, judgements, trials in product(range(100, MOST_PHOTOS + 1, 50), JUDGEMENTS, TRIALS)
        if (total := 4 * photos * judgements) and trials % 4 == 0 and total // trials >= 5
    ]
    sizes = Sizes(*np.array([(each.items, each.photos, each.people, each.trials / 4) for each in designs]).T)
    draft, stored = Study(photos_per_class=300), {"designs": designs, "widths": [plan.widths(sizes)]}
    options = budget.priced(draft, stored, budget.WIDEST, budget.Rates(12, 0, budget.usual_seconds(draft), 3))
    advice = budget.advise(draft, options, None, most_minutes=20, least_judgements=1)
    if not advice.cheapest or advice.saving is None:
        return None
    design = advice.cheapest.design
    got = study_widths(world, Size(design.people, design.photos, design.trials_per_person // 4), 1, seed).item()
    return np.exp(got) <= advice.wanted, advice.saving


def span(ratios: np.ndarray) -> str:
    return f"{ratios.min():.2f}–{ratios.max():.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--studies", type=int, default=150)
    parser.add_argument("--plans", type=int, default=30)
    options = parser.parse_args()
    open_site(migrate=False)
    threadpool_limits(1)
    print("Planned over true width: the median plan's, from the lowest design to the highest (studies in its range)")
    print(f"| World | Huge pilot | {' | '.join(SOURCES)} |")
    scores, outcomes, typical_studies = {name: [] for name in SOURCES}, {name: [] for name in SOURCES}, []
    for name, world in worlds().items():
        sizes = LEVEL_SIZES if isinstance(world, Levels) else SIZES
        got = np.array([study_widths(world, size, options.studies) for size in sizes])
        typical_studies.append(np.mean(abs(got / np.nanmedian(got, axis=1, keepdims=True) - 1) <= TOLERANCE))
        cells = [span(score([world.from_pilot(np.random.default_rng(3), HUGE_PILOT)], 1, sizes, got)[0])]
        for source in SOURCES:
            plans = list(outlooks(world, source, options.plans))
            ratios, found = score(plans, options.plans, sizes, got)
            scores[source].append(found)
            cells.append(f"{span(ratios)} ({found.in_range:.0%})")
            if isinstance(world, LadderWorld):
                outcomes[source] += filter(None, (follow_advice(world, plan, seed) for seed, plan in enumerate(plans)))
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
    print(f"\nSingle studies within 20% of their own design's true width: {np.mean(typical_studies):.0%}")
    print("| From | Plans within 20% | Studies in range | No wider | Advised studies | Reached the width | Saving |")
    for source in SOURCES:
        shares = " | ".join(f"{share:.0%}" for share in np.mean(scores[source], axis=0))
        reached, savings = np.transpose(outcomes[source])
        print(f"| {source} | {shares} | {len(reached)} | {reached.mean():.0%} | {np.median(savings):.0f}% |")


if __name__ == "__main__":
    main()
