"""The tables of the primary comparison: people against each machine on the same ladders, at equal accuracy."""

from collections import defaultdict
from collections.abc import Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from laconic.analysis import equal_accuracy, intervals, recognition
from laconic.analysis.answer import Verdict
from laconic.analysis.equal_accuracy import Attempts, Comparison
from laconic.analysis.intervals import UNDEFINED, Estimate, Floats, clusters_of, named
from laconic.analysis.recognition import Curve, is_recognised
from laconic.analysis.terms import MATCHED, PEOPLE
from laconic.core.matched import Climbs
from laconic.core.reductions.measures import RATIO

# Where the measure is the ratio, the table of landmarks gives the paired difference at these.
LANDMARKS = {"1_percent": 0.01, "10_percent": 0.1}
NOT_COMPARED = Comparison(UNDEFINED, False, np.nan, np.nan, UNDEFINED)

Row = dict[str, Any]


class Ladders(NamedTuple):
    """One machine on the ladders of one reduction."""

    observer: str
    reduction: str
    photos: pd.Index  # one for each ladder
    climbs: Climbs
    matching: int  # the place among the cautions of its matched guesses
    amounts: Floats  # on each frame, as (ladders, frames), in the measure that the reduction's endings have


def tables(endings: pd.DataFrame, ladders: Sequence[Ladders]) -> dict[str, pd.DataFrame]:
    rows: dict[str, list[Row]] = defaultdict(list)
    for reduction, ended in endings.groupby("reduction", observed=True):
        people = ended[ended["method"] == PEOPLE]
        machines = [machine for machine in ladders if machine.reduction == reduction]
        scale = {"reduction": reduction, "measure": ended["measure"].iloc[0], "unit": ended["unit"].iloc[0]}
        guessed = ended["amount"][ended["method"].isin([PEOPLE, MATCHED])]
        grid = recognition.grid_for(scale["measure"], guessed)
        if len(people):
            key = scale | {"observer": people["observer"].iloc[0], "method": PEOPLE}
            _add_curves(rows, key, grid, people, recognition.curve(people, grid))
            if machines:
                rows["cautions"].append(key | _point_of_people(people))
        rows["machines"] += (scale | row for row in _against_each_other(machines))
        for machine in machines:
            paired = people[people["photo"].isin(machine.photos)]
            attempts = attempts_of(paired, machine)
            key = scale | {"observer": machine.observer}
            rows["comparison"].append(key | _comparison(machine, attempts))
            key |= {"method": MATCHED}
            rows["cautions"] += (key | row for row in _cautions(machine, attempts))
            matched = ended[(ended["method"] == MATCHED) & (ended["observer"] == machine.observer)]
            if len(paired):
                matched = paired[["photo"]].merge(matched)  # each photo as often as people were given it
                recognised_at = matched["amount"].where(is_recognised(matched)).to_numpy()
                _add_curves(rows, key, grid, matched, *recognition.compare(paired, recognised_at, grid))
            else:
                _add_curves(rows, key, grid, matched, recognition.curve(matched.drop(columns="person"), grid))
    return {name: pd.DataFrame(table) for name, table in rows.items()}


def attempts_of(trials: pd.DataFrame, machine: Ladders) -> Attempts:
    ended = trials[trials["outcome"] != "abandoned"]
    ladders = machine.photos.get_indexer(pd.Index(ended["photo"]))
    return Attempts(
        ladders=ladders,
        people=ended["person"].to_numpy(),
        recognised=is_recognised(ended).to_numpy(),
        values=ended["amount"].to_numpy(),
        items=intervals.items_of(ended).to_numpy(),
    )


def _comparison(machine: Ladders, attempts: Attempts) -> Row:
    trials = len(attempts.ladders)
    found = equal_accuracy.compare(machine.climbs, machine.amounts, attempts) if trials else NOT_COMPARED
    people_need = _geometric_mean(attempts.values[attempts.recognised])
    return {
        **named("factor", found.factor),
        "verdict": _verdict(found),
        "is_bound": found.is_bound,
        "people_accuracy": found.people_accuracy,
        "machine_best_accuracy": found.best_accuracy,
        **named("shortfall", found.shortfall),
        "people_geometric_mean": people_need,
        "machine_geometric_mean": people_need * found.factor.value,
        "caution": machine.climbs.cautions[machine.matching],
        "trials": trials,
        "people": len(np.unique(attempts.people)),
        "photos": len(np.unique(attempts.ladders)),
    }


def _against_each_other(machines: Sequence[Ladders]) -> list[Row]:
    """What each machine needs on the photos that all have scored, at the least of their matched accuracies."""
    if len(machines) < 2:
        return []
    photos = reduce(pd.Index.intersection, (machine.photos for machine in machines))
    sums = [_hits_and_logs(machine, machine.photos.isin(photos).astype(float)) for machine in machines]
    wanted = min(hits[machine.matching] for machine, (hits, _) in zip(machines, sums, strict=True))
    if not wanted:
        return []
    needs = [float(np.exp(equal_accuracy.log_need(hits, logs, wanted))) for hits, logs in sums]
    return [
        {
            "observer": machine.observer,
            "accuracy": wanted / len(photos),
            "geometric_mean": need,
            "is_bound": bool(hits[0] > wanted),
            "times_least": need / min(needs),
            "best_accuracy": hits.max() / len(photos),
            "photos": len(photos),
        }
        for machine, (hits, _), need in zip(machines, sums, needs, strict=True)
    ]


def _hits_and_logs(machine: Ladders, weights: Floats) -> tuple[Floats, Floats]:
    """At each caution, its right guesses and the sum of their log amounts. Each ladder counts by its weight."""
    climbs, values = machine.climbs, machine.amounts
    logs = np.log(values[np.arange(len(values)), climbs.steps])
    return climbs.right @ weights, (climbs.right * logs) @ weights


def _verdict(found: Comparison) -> Verdict:
    if not found.people_accuracy > 0:
        return Verdict.NOTHING_TO_MATCH
    if np.isnan(found.factor.value):
        return Verdict.NEVER_AS_ACCURATE
    if np.isnan(found.factor.low):
        return Verdict.TOO_LITTLE_DATA
    if found.factor.high < 1:
        return Verdict.NEEDS_LESS
    return Verdict.NEEDS_MORE if found.factor.low > 1 and not found.is_bound else Verdict.CANNOT_TELL


def _cautions(machine: Ladders, attempts: Attempts) -> list[Row]:
    """On people's trials, or until there are any on each photo once."""
    climbs, values = machine.climbs, machine.amounts
    weights = np.bincount(attempts.ladders, minlength=len(values)) if len(attempts.ladders) else np.ones(len(values))
    hits, logs = _hits_and_logs(machine, weights.astype(float))
    means = np.exp(np.divide(logs, hits, out=np.full(len(hits), np.nan), where=hits > 0))
    return [
        {"caution": climbs.cautions[place], "is_matching": place == machine.matching}
        | named("accuracy", UNDEFINED._replace(value=hits[place] / weights.sum()))
        | named("geometric_mean", UNDEFINED._replace(value=means[place]))
        for place in np.unique(climbs.cautions, return_index=True)[1].tolist()
    ]


def _point_of_people(trials: pd.DataFrame) -> Row:
    attempts, right = trials[trials["outcome"] != "abandoned"], trials[is_recognised(trials)]
    accuracy = intervals.share(is_recognised(attempts), *clusters_of(attempts))
    mean = Estimate(*np.exp(intervals.mean(np.log(right["amount"]), *clusters_of(right))))
    return {"caution": np.nan, "is_matching": None} | named("accuracy", accuracy) | named("geometric_mean", mean)


def _geometric_mean(values: Floats) -> float:
    return float(np.exp(np.log(values).mean())) if len(values) else np.nan


def _add_curves(
    rows: dict[str, list[Row]],
    key: Row,
    grid: Floats,
    trials: pd.DataFrame,
    curve: Curve,
    difference: Curve | None = None,
) -> None:
    difference = difference or Curve(*np.full((3, len(grid)), np.nan))
    at_first_step = is_recognised(trials) & (trials["frame"] == 1)
    row = {"trials": len(trials), "photos": trials["photo"].nunique(), "at_most": at_first_step.mean() > 0.5}
    row |= named("recognised", curve.at(np.inf, grid)) | named("half_by", curve.half_point(grid))
    for name, ratio in LANDMARKS.items():
        row |= named(f"difference_at_{name}", difference.at(ratio) if key["measure"] == RATIO.name else UNDEFINED)
    row |= named("difference_at_end", difference.at(np.inf, grid))
    rows["landmarks"].append(key | row)
    columns = named("share", curve) | named("difference", difference)
    rows["recognition"] += (
        key | {"amount": amount} | {name: values[step] for name, values in columns.items()}
        for step, amount in enumerate(grid[:-1])
    )
