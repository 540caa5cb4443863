"""How often the 95% intervals cover a known truth, in simulated studies of one reduction.

    python benchmarks/coverage.py [--studies 1000]

People differ in skill and photos in difficulty. People guess wrongly, give up and walk away; the machine shares
the photos' difficulty in part. The truth is the same model run for four million trials, with nobody walking away,
and counted directly rather than by the estimators under test. The factor has factor_coverage.py.
"""

import argparse
from collections import defaultdict
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from laconic.analysis import agreement, intervals, recognition
from laconic.analysis.intervals import Estimate

STEPS = 20
WALK_AWAY = 0.01  # at each frame


class Design(NamedTuple):
    people: int
    photos: int
    trials_each: int
    person_sd: float = 0.5
    photo_sd: float = 1.0
    versions: int = 1  # photos of one item, which are as hard as each other

    def deal(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Each trial's person and photo. Nobody meets an item twice."""
        items = rng.random((self.people, self.photos // self.versions)).argsort(axis=1)[:, : self.trials_each].ravel()
        person = np.arange(self.people).repeat(self.trials_each)
        return person, items * self.versions + person % self.versions

    def difficulties(self, rng: np.random.Generator) -> np.ndarray:
        return rng.normal(0, self.photo_sd, self.photos)[np.arange(self.photos) // self.versions]


DESIGNS = {
    "pilot": Design(12, 26, 6),
    "laboratory": Design(10, 160, 160),
    "crowd": Design(300, 300, 10),
    "few photos": Design(200, 20, 5),
    "all alike": Design(100, 100, 10, person_sd=0, photo_sd=0),
    "in lots": Design(600, 600, 5),
    "versions": Design(80, 120, 12, versions=4),
}


def simulate(rng: np.random.Generator, design: Design, person: np.ndarray, photo: np.ndarray) -> pd.DataFrame:
    size = len(person)
    skill, haste = rng.normal(0, design.person_sd, (2, design.people))[:, person]
    difficulty = design.difficulties(rng)[photo]
    quirk, luck, luck_when_fixed = rng.normal(size=(3, design.photos))[:, photo]
    void = np.exp(rng.normal(np.log(3e-4), 0.2, design.photos))[photo]

    def frame(lateness: np.ndarray) -> np.ndarray:
        return np.rint(2.5 * lateness).clip(1, STEPS)

    def ratio(frames: np.ndarray) -> np.ndarray:
        return void ** (1 - frames / STEPS)

    guess = frame(4 + difficulty - skill - haste + rng.normal(size=size))
    right = rng.normal(size=size) < 0.8 + 0.5 * (skill - haste - difficulty)
    leave = rng.geometric(WALK_AWAY, size) - 1
    seen = np.minimum(guess, leave)
    return pd.DataFrame(
        {
            "person": person,
            "photo": photo,
            "image": photo,
            "item": photo // design.versions,
            "outcome": np.select([leave <= guess, right, guess > 14], ["abandoned", "recognised", "gave_up"], "wrong"),
            "frame": seen,
            "amount": ratio(seen),
            "had_they_stayed": np.where(right, ratio(guess), np.nan),
            "machine": np.where(luck < 0.7 - 0.5 * difficulty, ratio(frame(4.8 + 0.6 * difficulty + quirk)), np.nan),
            # The same people and machine in a cross-test.
            "right": rng.normal(size=size) < 0.6 + skill - difficulty,
            "machine_right": luck_when_fixed < 0.3 - 0.7 * difficulty,
        }
    )


def truth(design: Design, size: int = 4_000_000) -> dict[str, float]:
    # Every trial has a person of its own, and every photo two trials.
    everyone = np.arange(size)
    world = simulate(np.random.default_rng(0), design._replace(people=size, photos=size // 2), everyone, everyone // 2)
    people, machine = world["had_they_stayed"], world["machine"]

    def gap(ratio: float) -> float:
        return (people <= ratio).mean() - (machine <= ratio).mean()

    def kappa(a: np.ndarray, b: np.ndarray) -> float:
        chance = a.mean() * b.mean() + (1 - a.mean()) * (1 - b.mean())
        return ((a == b).mean() - chance) / (1 - chance)

    right = world["right"].to_numpy()
    return {
        "share recognised by 1%": (people <= 0.01).mean(),
        "share recognised in the end": people.notna().mean(),
        "ratio by which half are recognised": people.fillna(np.inf).median(),
        "paired difference at 1%": gap(0.01),
        "paired difference in the end": gap(np.inf),
        "median ratio, people": world["amount"][world["outcome"] == "recognised"].median(),
        "median ratio, machine": machine.median(),
        "accuracy, people": right.mean(),
        "accuracy, machine": world["machine_right"].mean(),
        "κ, people and machine": kappa(right, world["machine_right"].to_numpy()),
        "κ, among people": kappa(right[::2], right[1::2]),
        "(accuracy, people, as if independent)": right.mean(),
    }


def estimates(trials: pd.DataFrame) -> dict[str, Estimate]:
    curve = recognition.curve(trials)
    comparison = recognition.compare(trials, trials["machine"].to_numpy())
    recognised, photos = trials[trials["outcome"] == "recognised"], trials.drop_duplicates("photo")
    found = photos.dropna(subset="machine")
    clusters = trials["item"], trials["person"]
    naive = stats.binomtest(int(trials["right"].sum()), len(trials))
    return {
        "share recognised by 1%": curve.at(0.01),
        "share recognised in the end": curve.at(np.inf),
        "ratio by which half are recognised": curve.half_point(),
        "paired difference at 1%": comparison.difference.at(0.01),
        "paired difference in the end": comparison.difference.at(np.inf),
        "median ratio, people": intervals.median(recognised["amount"], recognised["item"], recognised["person"]),
        "median ratio, machine": intervals.median(found["machine"], found["item"]),
        "accuracy, people": intervals.share(trials["right"], *clusters),
        "accuracy, machine": intervals.share(photos["machine_right"], photos["item"]),
        "κ, people and machine": agreement.error_consistency(trials["right"], trials["machine_right"], *clusters),
        "κ, among people": agreement.among_people(trials)[0],
        "(accuracy, people, as if independent)": Estimate(naive.statistic, *naive.proportion_ci(method="wilson")),
    }


def coverage(design: Design, studies: int, true: dict[str, float]) -> pd.DataFrame:
    """For each quantity, how many studies gave an interval, and the share of those that held the truth."""
    rng, held = np.random.default_rng(1), defaultdict(list)
    for _ in range(studies):
        for name, (_, low, high) in estimates(simulate(rng, design, *design.deal(rng))).items():
            if not np.isnan([low, high]).any():
                held[name].append(low <= true[name] <= high)
    return pd.DataFrame({name: {"given": len(held[name]), "covered": np.mean(held[name])} for name in true}).T


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--studies", type=int, default=1000)
    parser.add_argument("--design", choices=DESIGNS, action="append")
    arguments = parser.parse_args()
    studies, designs = arguments.studies, {name: DESIGNS[name] for name in arguments.design or DESIGNS}
    results = {name: coverage(design, studies, truth(design)) for name, design in designs.items()}
    print(pd.DataFrame({name: 100 * result["covered"] for name, result in results.items()}).round(1).to_string())
    print(f"\n{studies} studies a design: a true 95% shows as 95 ± {196 * np.sqrt(0.95 * 0.05 / studies):.1f}.")
    for name, result in results.items():
        for quantity, given in result["given"][result["given"] < studies].items():
            print(f"{name}: {studies - given:.0f} studies gave no interval for {quantity}")


if __name__ == "__main__":
    main()
