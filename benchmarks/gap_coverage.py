"""How often the 95% intervals of the recognition gap cover a known truth, in simulated cross-tests.

    python benchmarks/gap_coverage.py [--studies 300]

People differ in skill, photos in difficulty and in how much their descendants lose, and each picture has luck of its
own. The machine shares the photos' difficulty. The truth is the same model's mean over a million independent trials.
"""

import argparse
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit
from threadpoolctl import threadpool_limits

from laconic.analysis.gap.tables import gaps, weighted
from laconic.core.descendants import DESCENDANTS

PICTURES = np.array(["", *DESCENDANTS])
EASE, MACHINE_EASE = 1.3, 0  # log odds of recognising an image
PERSON_SD, PHOTO_SD, PICTURE_SD = 0.5, 1, 0.5


class Design(NamedTuple):
    people: int
    photos: int
    trials_each: int
    loss: float = 2  # of a descendant, in log odds
    machine_loss: float = 0.3


DESIGNS = {
    "pilot": Design(12, 12, 12),
    "half done": Design(8, 40, 20),
    "crowd": Design(90, 60, 40),
    "few photos": Design(180, 10, 10),
    "no gap": Design(60, 30, 20, loss=0, machine_loss=0),
    "in lots": Design(520, 520, 7),
}


def log_odds(design: Design, photos: int, luck: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """People's and the machine's, as (photo, picture)."""
    ease = luck.normal(0, PHOTO_SD, (photos, 1))
    lost = luck.gamma(4, 1 / 4, (photos, 1)) * (PICTURES != "")
    people, machine = luck.normal(0, PICTURE_SD, (2, photos, len(PICTURES)))
    return people + EASE + ease - design.loss * lost, machine + MACHINE_EASE + ease - design.machine_loss * lost


def truth(design: Design) -> dict[str, float]:
    luck, photos = np.random.default_rng(0), 10**6 // len(PICTURES)
    people, machine = log_odds(design, photos, luck)
    shares = [expit(odds).mean(axis=0) for odds in (people + luck.normal(0, PERSON_SD, (photos, 1)), machine)]
    of_people, of_machine = (share[0] - share[1:].mean() for share in shares)
    return {"people": of_people, "machine": of_machine, "difference": of_people - of_machine}


def simulate(design: Design, luck: np.random.Generator) -> pd.DataFrame:
    """As on the site, a person gets the least judged pictures, and one of a photo at most."""
    people, machine = log_odds(design, design.photos, luck)
    taken, rows = np.zeros(people.shape), []
    for person in range(design.people):
        queue = taken + luck.random(taken.shape)
        photos = queue.min(axis=1).argsort()[: design.trials_each]
        pictures = queue.argmin(axis=1)[photos]
        taken[photos, pictures] += 1
        right = luck.random(len(photos)) < expit(people[photos, pictures] + luck.normal(0, PERSON_SD))
        rows += [(*trial, "People", person) for trial in zip(photos, PICTURES[pictures], right, strict=True)]
    verdicts = np.ndenumerate(luck.random(machine.shape) < expit(machine))
    rows += [(photo, PICTURES[picture], right, "machine", None) for (photo, picture), right in verdicts]
    answers = pd.DataFrame(rows, columns=["photo", "descendant", "right", "observer", "person"])
    return answers.assign(reduction="crop", origin="people")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=300)
    parser.add_argument("--design", choices=DESIGNS, action="append")
    arguments = parser.parse_args()
    print("| Design | People | Photos | Trials each | People's gap | Machine's gap | Their difference |")
    for name in arguments.design or DESIGNS:
        design = DESIGNS[name]
        true, luck, covered = truth(design), np.random.default_rng(1), []
        for _ in range(arguments.studies):
            people, machine = gaps(weighted(simulate(design, luck)))
            found = {"people": (people, "gap"), "machine": (machine, "gap"), "difference": (machine, "people_less_own")}
            covered.append([row[f"{x}_low"] <= true[key] <= row[f"{x}_high"] for key, (row, x) in found.items()])
        shares = " | ".join(f"{share:.1%}" for share in np.mean(covered, axis=0))
        print(f"| {name} | {design.people} | {design.photos} | {design.trials_each} | {shares} |", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
