"""Recomputes this study's headline from the tables beside it, without Laconic. It needs pandas and scipy.

    python headline.py [FOLDER] > headline.csv

Ladder and steered studies get the factor at equal accuracy, fixed-level studies the thresholds and their factor, and
cross-tests each observer's accuracy. Intervals and verdicts are left to Laconic. headline.R does the same in R.
"""

import sys
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import optimize, special, stats

FOLDER = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent
IMAGE = ["photo", "reduction", "origin"]
Rows = Iterator[dict[str, Any]]


def read(name: str) -> pd.DataFrame:
    texts = ["observer", "origin", "label", "answer"]
    table = pd.read_csv(FOLDER / f"{name}.csv", dtype=dict.fromkeys(texts, str), keep_default_na=False, na_values="")
    return table.fillna(dict.fromkeys(texts, ""))


def equal_accuracy(design: Any, frames: pd.DataFrame, trials: pd.DataFrame, scores: pd.DataFrame) -> Rows:
    for observer, own in scores.groupby("observer", sort=False):
        # A row for each photo and a column for each frame after the void. A short ladder repeats its original.
        own = own[(own["step"] > 0) | (own.groupby("photo")["step"].transform("max") == 0)]
        own = own.assign(step=own["step"].clip(lower=1), right=own["right"].astype(float))
        confidence, right, log = (
            own.pivot(index="photo", columns="step", values=name).ffill(axis=1)
            for name in ("confidence", "right", "log")
        )
        paired = trials[trials["photo"].isin(right.index)]
        times_shown = paired["photo"].value_counts().reindex(right.index, fill_value=0).to_numpy()
        highest = confidence.cummax(axis=1).to_numpy()
        hits, logs = [], []
        for caution in [-np.inf, *np.quantile(highest, np.arange(1, 51) / 50, method="lower")]:
            guess = np.arange(len(highest)), (highest <= caution).sum(axis=1).clip(max=highest.shape[1] - 1)
            hits.append(times_shown @ right.to_numpy()[guess])
            logs.append(times_shown @ (right * log).to_numpy()[guess])
        wanted, factor = paired["recognised"].sum(), np.nan
        if 0 < wanted <= max(hits):
            # The least caution that is as accurate as people, mixed with the one before so that it is exactly so.
            at = int(np.argmax(np.array(hits) >= wanted))
            need = np.interp(wanted, hits[at - 1 : at + 1], logs[at - 1 : at + 1]) / wanted if at else logs[0] / hits[0]
            factor = np.exp(need - paired["log"][paired["recognised"]].mean())
        found = {"trials": len(paired), "people_accuracy": paired["recognised"].mean(), "factor": factor}
        yield {"observer": observer, "measure": design.measure, **found, "is_bound": bool(0 < wanted < hits[0])}


def threshold(judged: pd.DataFrame, frames: pd.DataFrame, chance: float) -> tuple[float, str, float]:
    """The midpoint of a logistic from chance to a free ceiling, whether it is a bound, and the ceiling."""
    least, most = frames.groupby("origin")["log"].mean().agg(["min", "max"])
    points = np.unique(frames["log"])
    if len(points) > 32:  # near amounts share their mean
        points = frames["log"].groupby(((frames["log"] - points[0]) / np.ptp(points) * 31).round()).mean().to_numpy()
    place = np.searchsorted((points[1:] + points[:-1]) / 2, judged["log"])
    hits, count = np.bincount(place, judged["right"], len(points)), np.bincount(place, minlength=len(points))
    if np.count_nonzero(count) < 3 or least == most:
        return np.nan, "", np.nan
    if stats.binom.sf(hits[::-1].cumsum() - 1, count[::-1].cumsum(), chance).min() >= 0.01 / 3:
        return np.exp(most), "at_least", np.nan  # no better than guessing
    x = (points - least) / (most - least)

    def misfit(fit: Any) -> float:
        """A fit is a midpoint, a log slope and a height."""
        p = chance + (1 - chance) * fit[2] * special.expit(np.exp(fit[1]) * (x - fit[0]))
        return float(-hits @ np.log(p) - (count - hits) @ np.log1p(-p))

    def gradient(fit: Any) -> Any:
        """Exact, since with few trials the misfit is too flat for the optimiser's own estimate."""
        rise = special.expit(np.exp(fit[1]) * (x - fit[0]))
        p, steepness = chance + (1 - chance) * fit[2] * rise, fit[2] * np.exp(fit[1]) * rise * (1 - rise)
        return (
            (1 - chance)
            * np.stack([-steepness, steepness * (x - fit[0]), rise])
            @ ((count - hits) / (1 - p) - hits / p)
        )

    limits = optimize.Bounds([-0.5, np.log(2), 0.01], [1.5, np.log(6 / np.median(np.diff(x))), 1 - 1e-6])
    grid = product(np.linspace(-0.3, 1.3, 17), np.log([3, 6, 12, 25, 50]), [0.1, 0.3, 0.5, 0.7, 0.85, 0.97])
    start = min(np.clip(list(grid), limits.lb, limits.ub), key=misfit)
    midpoint, _, height = optimize.minimize(misfit, start, jac=gradient, bounds=limits, tol=1e-15).x
    bound = "at_most" if midpoint < 0 else "at_least" if midpoint > 1 else ""
    return np.exp(least + np.clip(midpoint, 0, 1) * (most - least)), bound, chance + (1 - chance) * height


def thresholds(design: Any, frames: pd.DataFrame, trials: pd.DataFrame, scores: pd.DataFrame) -> Rows:
    """Machines are scored on people's own trials. Until there are five people, on every frame and with no factor."""
    is_paired, chance = trials["session"].nunique() >= 5, 1 / design.classes
    for observer, own in pd.concat([trials, scores]).groupby("observer", sort=False):
        people = np.nan, "", np.nan
        if is_paired and observer != design.participants:
            people = threshold(trials.merge(own[IMAGE]), frames, chance)
            own = own.merge(trials[IMAGE])
        value, bound, ceiling = threshold(own, frames, chance)
        factor = np.nan if bound and bound == people[1] else value / people[0]
        opposite = {"at_most": "at_least", "at_least": "at_most"}.get(people[1], "")
        found = {"threshold": value, "bound": bound, "ceiling": ceiling, "factor": factor}
        yield {"observer": observer, "measure": design.measure, **found} | {
            "factor_bound": "" if np.isnan(factor) else bound or opposite
        }


def accuracies(design: Any, frames: pd.DataFrame, trials: pd.DataFrame, scores: pd.DataFrame) -> Rows:
    judged = pd.concat([trials, scores])
    is_blank = (judged["levels"] == 1) | (judged["width"] * judged["height"] == 1)
    for (origin, observer), own in judged[~is_blank].groupby(["origin", "observer"], sort=False):
        yield {"origin": origin, "observer": observer, "judgements": len(own), "accuracy": own["right"].mean()}


def main() -> None:
    frames, trials, rows = read("frames").query("role == 'main'"), read("trials"), []
    trials = trials[trials["counted"].astype(bool) & (trials["outcome"] != "abandoned")]
    scores = read("machine_scores").merge(frames).merge(read("photos")[["photo", "label"]])
    for design in read("headline-settings").itertuples():
        own = [table[table["reduction"] == design.reduction].copy() for table in (frames, trials, scores)]
        for table in own:
            amounts = table[design.column].astype(float)
            table["log"] = np.log(amounts.where(amounts > 0))
        own[1]["observer"] = design.participants
        for table in own[1:]:
            table["right"] = table["answer"] == table["label"]
        headline = {"fixed": thresholds, "cross_test": accuracies}.get(str(design.kind), equal_accuracy)
        rows += [
            {"reduction": design.reduction, **row, "simulated": design.simulated} for row in headline(design, *own)
        ]
    if not rows:
        sys.exit("The tables hold nothing to compare yet.")
    sys.stdout.buffer.write(pd.DataFrame(rows).to_csv(index=False).encode())


if __name__ == "__main__":
    main()
