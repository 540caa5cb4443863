"""The tables of a fixed-level study's results."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from laconic.analysis import agreement, fixed_images, intervals
from laconic.analysis.answer import Verdict
from laconic.analysis.intervals import UNDEFINED, clusters_of, named
from laconic.analysis.levels.thresholds import Bound, Ratio, Scale, ratio, threshold
from laconic.analysis.terms import FEWEST, in_measure

Row = dict[str, Any]


class Axis(NamedTuple):
    measure: str  # a column of LevelData.frames
    unit: str


@dataclass(frozen=True)
class LevelData:
    classes: list[str]
    people: str  # their name as an observer
    frames: pd.DataFrame  # by cell: photo, item, label, reduction, fixed_level, and a column for each measure
    trials: pd.DataFrame  # people's attempts: cell, person, answer
    machine_answers: pd.DataFrame  # by cell, a column for each machine: missing if not yet scored, "" for a tie
    axes: dict[str, dict[str, Axis]]  # by choice of measure ("" is the default), then by reduction

    def judged(self, reduction: str) -> dict[str, pd.DataFrame]:
        """For each observer: cell, person, answer, right, and the frame's columns.

        A machine is scored on people's own trials, and then has `people_right` too. Until there are enough people
        to compare with, it is scored on every frame."""
        frames = self.frames[self.frames["reduction"] == reduction]
        trials = self.trials.join(frames, on="cell", how="inner")
        judged = {self.people: trials.assign(right=trials["answer"] == trials["label"])}
        if trials["person"].nunique() >= FEWEST:
            shown = trials.assign(people_right=judged[self.people]["right"])
        else:
            shown = frames.reset_index(names="cell").assign(person=np.nan)
        for machine in self.machine_answers:
            own = shown.assign(answer=shown["cell"].map(self.machine_answers[machine])).dropna(subset="answer")
            judged[str(machine)] = own.assign(right=own["answer"] == own["label"])
        return {observer: own for observer, own in judged.items() if len(own)}

    def scale(self, reduction: str, measure: str) -> Scale:
        frames = self.frames[self.frames["reduction"] == reduction]
        return Scale.of(frames[measure], frames["fixed_level"], 1 / len(self.classes))


def tables(data: LevelData) -> dict[str, pd.DataFrame]:
    rows: dict[str, list[Row]] = {"consistency": []}
    answers = []
    for reduction in data.axes[""]:
        if not (judged := data.judged(reduction)):
            continue
        answers += [own[["label", "answer"]].assign(observer=observer) for observer, own in judged.items()]
        accuracies, kappas = [], []
        for level, frames in data.frames[data.frames["reduction"] == reduction].groupby("fixed_level"):
            at_level = {observer: own[own["fixed_level"] == level] for observer, own in judged.items()}
            accuracies += [{"fixed_level": level} | row for row in _accuracies(at_level)]
            kappas += [{"fixed_level": level} | row for row in _consistency(data, frames, at_level)]
        for choice, axes in data.axes.items():
            axis, suffix = axes[reduction], in_measure(choice)
            place = {"reduction": reduction, **axis._asdict()}
            fits = {observer: _fit(data, reduction, axis, observer, own) for observer, own in judged.items()}
            _mark_low_ceilings(fits, data.people)
            amounts = _level_amounts(data, reduction, axis)
            rows.setdefault("thresholds" + suffix, []).extend(place | fit for fit in fits.values())
            rows.setdefault("curves" + suffix, []).extend(
                place | row | {"amount": amounts[row["fixed_level"]]} | _curve_of(fits[row["observer"]])
                for row in accuracies
            )
            if not choice:
                rows["consistency"] += [place | row | {"amount": amounts[row["fixed_level"]]} for row in kappas]
    found = {name: pd.DataFrame(own) for name, own in rows.items()}
    if answers:
        observers = pd.CategoricalDtype([data.people, *data.machine_answers])
        found["confusion"] = fixed_images.confusion(pd.concat(answers).astype({"observer": observers}), data.classes)
    return found


def _level_amounts(data: LevelData, reduction: str, axis: Axis) -> pd.Series:
    frames = data.frames[data.frames["reduction"] == reduction]
    means = np.exp(np.log(frames[axis.measure]).groupby(frames["fixed_level"]).mean())
    return means.map(lambda mean: float(f"{mean:.6g}"))


def _accuracies(at_level: dict[str, pd.DataFrame]) -> Iterator[Row]:
    for observer, own in at_level.items():
        if len(own):
            accuracy = intervals.share(own["right"], *clusters_of(own))
            yield {"observer": observer, "trials": len(own), **named("accuracy", accuracy)}


def _consistency(data: LevelData, frames: pd.DataFrame, at_level: dict[str, pd.DataFrame]) -> Iterator[Row]:
    """Within one level, or two observers would agree merely because one level is harder than another."""
    found = []
    if len(people := at_level.get(data.people, pd.DataFrame())):
        found.append((data.people, data.people, *agreement.among_people(people.assign(image=people["cell"]))))
    for machine, own in at_level.items():
        if "people_right" in own and len(own):
            kappa = agreement.error_consistency(own["people_right"], own["right"], *clusters_of(own))
            found.append((data.people, machine, kappa, len(own)))
    for a, b in combinations(data.machine_answers, 2):
        both = data.machine_answers[[a, b]].reindex(frames.index).dropna()
        if len(own := frames.loc[both.index]):
            kappa = agreement.error_consistency(
                both[a] == own["label"], both[b] == own["label"], intervals.items_of(own)
            )
            found.append((str(a), str(b), kappa, len(own)))
    return ({"a": a, "b": b, "judgements": count, **named("kappa", kappa)} for a, b, kappa, count in found if count)


def _fit(data: LevelData, reduction: str, axis: Axis, observer: str, own: pd.DataFrame) -> Row:
    scale, clusters = data.scale(reduction, axis.measure), clusters_of(own)
    features = scale.features(own[axis.measure], own["right"])
    found, factor = threshold(scale, features, *clusters), Ratio(UNDEFINED, Bound.NONE)
    verdict = "" if observer == data.people else Verdict.TOO_LITTLE_DATA
    if "people_right" in own:
        factor = ratio(scale, features, scale.features(own[axis.measure], own["people_right"]), *clusters)
        verdict = _verdict(factor)
    return {
        "observer": observer,
        "trials": len(own),
        **named("threshold", found.estimate),
        "bound": found.bound,
        # The logistic's own numbers. Its midpoint is the threshold, unless that is a bound.
        "chance": scale.chance,
        "ceiling": found.curve.ceiling.item() if found.curve else np.nan,
        "slope": found.curve.slope.item() if found.curve else np.nan,
        "midpoint": np.exp(found.curve.midpoint).item() if found.curve else np.nan,
        **named("factor", factor.estimate),
        "factor_bound": factor.bound,
        "verdict": verdict,
    }


def _mark_low_ceilings(fits: dict[str, Row], people: str) -> None:
    """A machine that is nearly blind reaches its own ceiling early, and must not be said to need less."""
    if people in fits and fits[people]["bound"] != Bound.AT_LEAST:
        at_threshold = (fits[people]["chance"] + fits[people]["ceiling"]) / 2
        for fit in fits.values():
            if fit["ceiling"] < at_threshold and fit["verdict"] in (Verdict.NEEDS_LESS, Verdict.CANNOT_TELL):
                fit["verdict"] = Verdict.NEVER_AS_ACCURATE


def _curve_of(fit: Row) -> Row:
    columns = ("threshold", "threshold_low", "threshold_high", "bound", "chance", "ceiling", "slope", "midpoint")
    return {column: fit[column] for column in columns}


def _verdict(factor: Ratio) -> Verdict:
    """“At most 3×” leaves open who needs less, while “at most 0.3×” does not."""
    if factor.estimate.high < 1 and factor.bound != Bound.AT_LEAST:
        return Verdict.NEEDS_LESS
    if factor.estimate.low > 1 and factor.bound != Bound.AT_MOST:
        return Verdict.NEEDS_MORE
    return Verdict.CANNOT_TELL
