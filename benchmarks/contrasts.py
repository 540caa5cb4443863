"""How often a contrast reports an effect, in simulated studies of one reduction.

    python -m benchmarks.contrasts [--studies 200]

An observer's evidence for the true class grows along the ladder, against noise that partly lasts from frame to
frame. They guess when they are sure enough. Items differ in difficulty, and people in skill and care; each item and
person also has a quirk in each condition, which averages to nothing. Only in the last scenario does sight differ.
"""

import argparse
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from laconic.analysis.contrasts import estimates
from laconic.analysis.contrasts.estimates import Contrast, Sides
from laconic.analysis.contrasts.terms import Finding
from laconic.analysis.levels.thresholds import Scale
from laconic.core.matched import climb

FRAMES, CLASSES, PER_FRAME = 21, 6, 0.4  # the log of the bytes that a frame adds
LEVELS = np.arange(3, 18, 2)
FOUND = (Finding.HIGHER, Finding.LOWER)


class Scenario(NamedTuple):
    """The last four fields say how the compared side differs."""

    people: int
    items: int
    trials_each: int
    between: float = 0  # the share of people on the compared side; 0 if everybody is on both
    care: float = 0
    slips: float = 0
    gives_up_after: int = FRAMES
    effect: float = 1


SCENARIOS = {
    "within, pilot": Scenario(12, 24, 12),
    "within": Scenario(60, 60, 20),
    "between": Scenario(60, 60, 20, between=0.5),
    "within, in lots": Scenario(600, 600, 4),
    "between, in lots": Scenario(600, 600, 4, between=0.5),
    "a group of 6 in 60": Scenario(60, 60, 20, between=0.1),
    "one side is a little more careful": Scenario(60, 60, 20, between=0.5, care=0.2),
    "one side is much more careful": Scenario(60, 60, 20, between=0.5, care=0.8),
    "one side slips more": Scenario(60, 60, 20, between=0.5, slips=0.2),
    "one side gives up sooner": Scenario(60, 60, 20, between=0.5, gives_up_after=11),
    "within, 1.9× the bytes": Scenario(60, 60, 20, effect=1.9),
}


def look(rng: np.random.Generator, dawn: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Confidence, and whether the top answer is right, as (trials, frames)."""
    lasting, passing = (rng.standard_normal((len(dawn), n, CLASSES), np.float32) for n in (1, FRAMES))
    logits = 0.9 * lasting + 0.3 * passing
    logits[..., 0] += 5 / (1 + np.exp((dawn[:, None] - np.arange(FRAMES)) / 2))
    ranked = np.sort(logits, axis=-1)
    return ranked[..., -1] - ranked[..., -2], logits.argmax(axis=-1) == 0


def study(rng: np.random.Generator, scenario: Scenario, with_fits: bool) -> Iterator[tuple[str, Contrast]]:
    people, items, each = scenario[:3]
    person, item = np.arange(people).repeat(each), rng.random((people, items)).argsort(axis=1)[:, :each].ravel()
    trials = np.arange(len(person))
    compared = person < scenario.between * people if scenario.between else trials % 2 == 1
    side, sides = compared.astype(int), Sides(compared, item, person)
    by_version = 9 + rng.normal(0, 1.5, (items, 1)) + rng.normal(0, 0.5, (items, 2))
    by_version[:, 1] += np.log(scenario.effect) / PER_FRAME
    by_person = rng.normal(0, 0.7, (people, 1)) + rng.normal(0, 0.3, (people, 2))
    sizes = 70 * np.exp(rng.normal(0, 0.3, (items, 1)) + PER_FRAME * np.arange(FRAMES))
    confidence, is_right = look(rng, by_version[item, side] + by_person[person, side])
    slipped = compared & (rng.random(len(trials)) < scenario.slips)
    is_right[slipped] = rng.random((slipped.sum(), 1)) < 1 / CLASSES

    caution = 1.8 + rng.normal(0, 0.25, people)[person] + scenario.care * compared
    step = np.minimum(1 + (np.maximum.accumulate(confidence[:, 1:], axis=1) <= caution[:, None]).sum(1), FRAMES - 1)
    last = np.where(compared, scenario.gives_up_after, FRAMES)
    recognised = is_right[trials, step] & (step <= last)
    yield "ladders", estimates.people_on_ladders(sides, recognised, sizes[item, np.minimum(step, last)])

    if not scenario.between:
        photos = Sides(np.tile([False, True], items), np.arange(items).repeat(2))
        climbs = climb(*look(rng, by_version.ravel()))
        yield "machine", estimates.machine_on_ladders(photos, climbs, sizes.repeat(2, axis=0), recognised.mean())

    if with_fits:  # a forced choice leaves no room for care, or for giving up
        level = LEVELS[(trials // 2 + person) % len(LEVELS)]
        amounts = sizes[item, level]
        scale = Scale.of(amounts, level, 1 / CLASSES)
        yield "fixed levels", estimates.at_fixed_levels(sides, scale, is_right[trials, level], amounts)

    if not scenario.slips:  # accuracy is all that a cross-test measures, so there slips are an effect
        answered = confidence[:, 9] > caution - 1.6
        yield "cross-test", estimates.on_finished_images(sides, is_right[:, 9] & answered, answered)


def row(scenario: Scenario, studies: int, fitted: int) -> str:
    rng = np.random.default_rng(1)
    found: dict[str, list[Contrast]] = {"ladders": [], "machine": [], "fixed levels": [], "cross-test": []}
    fitted *= not (scenario.care or scenario.gives_up_after < FRAMES)
    for number in range(studies):
        for kind, contrast in study(rng, scenario, number < fitted):
            found[kind].append(contrast)
    shares = [f"{np.mean([each.finding in FOUND for each in own]):.1%}" if own else "" for own in found.values()]
    ratio = np.exp(np.nanmean([np.log(each.estimate.value) for each in found["ladders"]]))
    return " | ".join([" × ".join(map(str, scenario[:3])), f"{ratio:.2f}", *shares])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--studies", type=int, default=200)
    parser.add_argument("--fitted", type=int, default=100, help="how many of them also get the slow fixed levels")
    parser.add_argument("--scenario", choices=SCENARIOS, action="append")
    arguments = parser.parse_args()
    print(
        "| Scenario | People × items × trials each | Ratio on ladders | Ladders | Machine | Fixed levels | Cross-test |"
    )
    for name in arguments.scenario or SCENARIOS:
        print(f"| {name.capitalize()} | {row(SCENARIOS[name], arguments.studies, arguments.fitted)} |", flush=True)


if __name__ == "__main__":
    main()
