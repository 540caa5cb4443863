"""How near the planner's widths come to those that simulated studies then get, and what its design saves.

    python -m benchmarks.planner [--studies 60] [--plans 20]

Every participant here is simulated. A width is the log of the interval's upper end over its lower, and a design's true
width is the median over many studies, each with the product's own interval. The planner sees one pilot, or only the
classifiers. Its constants were set on other worlds and sizes than these. The rows on real networks need
ladder-scores.npz in the folder that LACONIC_TEST_DATA names, and are left out without it.
"""

import argparse
from collections.abc import Callable
from contextlib import suppress
from itertools import product

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.planner_worlds import SCORES, LadderWorld, Levels, MadeUp, Networks, Size
from laconic.analysis.planning.forecast import Forecast, NoForecast
from laconic.cli.site import open_site

World = LadderWorld | Levels
TOLERANCE = 0.2
# People, photos, and each person's trials of the reduction.
SIZES = [Size(40, 60, 10), Size(50, 500, 10), Size(80, 200, 20), Size(300, 300, 10)]
LEVEL_SIZES = [Size(30, 60, 16), Size(50, 200, 32), Size(240, 120, 8)]
PILOTS = {"pilot of 15": Size(15, 150, 10), "pilot of 40": Size(40, 200, 10)}
STAND_IN_PHOTOS = 100


def worlds() -> dict[str, World]:
    found: dict[str, World] = {
        "Made up: people differ much": MadeUp(person_sd=0.8, photo_sd=0.7, classes=10, accuracy=0.4),
        "Made up: photos differ much": MadeUp(person_sd=0.25, photo_sd=1.4, dawn=7, accuracy=0.8),
        "Fixed levels: in bytes": Levels(bytes_sd=0.3, photo_sd=0.7, classes=10),
        "Fixed levels: steep": Levels(person_sd=0.4, slope=5, machine_shift=0.2),
    }
    if SCORES.exists():
        found |= {
            "MobileNetV3, combined": Networks("combined", "mobilenetv3", people="vit", caution=2),
            "ResNet-18, crop": Networks("crop", "resnet18", people="mobilenetv3", caution=2.5),
            "ViT, resolution": Networks("resolution", "vit", people="resnet18", caution=3),
        }
    return found


def true_width(world: World, size: Size, studies: int) -> float:
    rng = np.random.default_rng([1, *size])
    factors = (world.factor(rng, size) for _ in range(studies))
    return float(np.nanmedian([np.log(factor.high / factor.low) for factor in factors]))


def planned_widths(plan: Callable[[np.random.Generator], Forecast], sizes: list[Size], plans: int) -> np.ndarray:
    """(plans, sizes). NaN where the planner expects no factor, which counts as a miss."""
    rng, (people, photos, each) = np.random.default_rng(2), np.array(sizes).T
    widths = np.full((plans, len(sizes)), np.nan)
    for row in widths:
        with suppress(NoForecast):
            row[:] = plan(rng).widths(photos, people, people * each)
    return widths


def ratios(world: World, studies: int, plans: int) -> dict[str, np.ndarray]:
    """Planned over true widths, by what the planner saw."""
    sizes = LEVEL_SIZES if isinstance(world, Levels) else SIZES
    true = np.array([true_width(world, size, studies) for size in sizes])
    sources = {name: lambda rng, size=size: world.from_pilot(rng, size) for name, size in PILOTS.items()}
    sources["classifiers"] = lambda rng: world.from_classifiers(rng, STAND_IN_PHOTOS)
    return {name: planned_widths(plan, sizes, plans) / true for name, plan in sources.items()}


def within(ratio: np.ndarray) -> str:
    return f"{np.mean(abs(ratio - 1) <= TOLERANCE):.0%}"


def saving(world: LadderWorld, most_photos: int, studies: int) -> str:
    """The default study of four such reductions, and the cheapest that is planned as narrow. Both are then run."""
    from experiments.domain.design import budget
    from experiments.models import Study
    from experiments.worker.planning.job import JUDGEMENTS, TRIALS

    forecast = world.from_pilot(np.random.default_rng(3), PILOTS["pilot of 40"])
    designs = [
        budget.Design(photos, photos, photos, judgements, trials, -(-total // trials), total)
        for photos, judgements, trials in product(range(300, most_photos + 1, 20), JUDGEMENTS, TRIALS)
        if (total := 4 * photos * judgements) and trials % 4 == 0
    ]
    widths = forecast.widths(*np.array([(each.photos, each.people, each.trials / 4) for each in designs]).T)
    draft, plan = Study(photos_per_class=300), {"designs": designs, "widths": [widths]}
    options = budget.priced(draft, plan, budget.WIDEST, budget.Rates(12, 0, budget.usual_seconds(draft), 3))
    advice, cells = budget.advise(draft, options, None, most_minutes=20, least_judgements=1), []
    for option in (advice.default, advice.cheapest):
        design = option.design
        got = np.exp(true_width(world, Size(design.people, design.photos, design.trials_per_person // 4), studies))
        cells.append(
            f"{design.photos} photos × {design.judgements}, {design.people} people × {design.trials_per_person}: "
            f"cost {option.cost:.0f}, planned {option.width:.2f}, got {got:.2f}"
        )
    return f"{' | '.join(cells)} | {advice.saving:.0f}%"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--studies", type=int, default=60)
    parser.add_argument("--plans", type=int, default=20)
    options = parser.parse_args()
    open_site(migrate=False)
    threadpool_limits(1)
    print("Planned over true width: the median plan's, from the lowest design to the highest (plans within 20%)")
    print(f"| World | {' | '.join([*PILOTS, 'classifiers'])} |")
    everything = []
    for name, world in worlds().items():
        everything.append(found := ratios(world, options.studies, options.plans))
        medians = {source: np.nanmedian(ratio, axis=0) for source, ratio in found.items()}
        cells = [f"{own.min():.2f}–{own.max():.2f} ({within(found[source])})" for source, own in medians.items()]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
    pooled = [np.hstack([found[source] for found in everything]) for source in everything[0]]
    print(f"| All | {' | '.join(f'({within(ratio)})' for ratio in pooled)} |")
    name, world = [(name, world) for name, world in worlds().items() if isinstance(world, LadderWorld)][-1]
    print(f"\n{name}\n| Photos at hand | Default | Cheapest | Saving |")
    for most_photos in (400, 1000):
        print(f"| {most_photos} | {saving(world, most_photos, options.studies)} |", flush=True)


if __name__ == "__main__":
    main()
