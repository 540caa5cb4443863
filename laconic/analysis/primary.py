"""The primary comparison: people against each machine on the same ladders."""

from typing import Any

import numpy as np
import pandas as pd

from laconic.analysis import recognition
from laconic.analysis.intervals import UNDEFINED, Estimate, named
from laconic.analysis.recognition import RATIOS, Curve
from laconic.analysis.terms import MATCHED, PEOPLE, THRESHOLDS
from laconic.core.matched import THRESHOLD

USUAL = THRESHOLDS.index(THRESHOLD)
# The ratios at which the table gives the paired difference.
LANDMARKS = {"1_percent": 0.01, "10_percent": 0.1, "end": np.inf}
NO_CURVE = Curve(*np.full((3, len(RATIOS)), np.nan))

Row = dict[str, Any]


def tables(endings: pd.DataFrame, guesses: pd.DataFrame) -> dict[str, pd.DataFrame]:
    summaries: list[Row] = []
    points: list[Row] = []
    thresholds: list[Row] = []

    def add(key: Row, trials: pd.DataFrame, curve: Curve, difference: Curve, lead: Estimate) -> None:
        summaries.append(key | _summary(trials, curve, difference, lead))
        columns = named("share", curve) | named("difference", difference)
        points.extend(
            key | {"ratio": ratio} | {name: values[step] for name, values in columns.items()}
            for step, ratio in enumerate(RATIOS[:-1])
        )

    guesses_of = dict(iter(guesses.groupby(["reduction", "observer"], observed=True)))
    for reduction, ended in endings.groupby("reduction", observed=True):
        people = ended[ended["method"] == PEOPLE]
        if len(people):
            key = {"reduction": reduction, "observer": people["observer"].iloc[0], "method": PEOPLE}
            add(key, people, recognition.curve(people), NO_CURVE, UNDEFINED)
            if guesses_of:  # as a point to set the machines' lines against
                attempts = people[people["outcome"] != "abandoned"]
                ratios = attempts["ratio"].where(recognition.is_recognised(attempts))
                thresholds.append(key | _trade(np.nan, ratios, attempts["frame"], UNDEFINED))
        for observer, matched in ended[ended["method"] == MATCHED].groupby("observer", observed=True):
            key = {"reduction": reduction, "observer": observer, "method": MATCHED}
            own = guesses_of[reduction, observer]
            own = own.assign(ratio=own["ratio"].where(own["right"])).pivot(index="photo", columns="threshold")
            paired = people[people["photo"].isin(own.index)]
            if len(paired):
                # The machine is given each photo as often as people were.
                own, matched = own.loc[paired["photo"]], paired[["photo"]].merge(matched)
                curve, difference, leads = recognition.compare(paired, own["ratio"].to_numpy(), USUAL)
                add(key, matched, curve, difference, leads[USUAL])
            else:
                leads = [UNDEFINED] * len(THRESHOLDS)
                add(key, matched, recognition.curve(matched.drop(columns="person")), NO_CURVE, UNDEFINED)
            for threshold, lead in zip(THRESHOLDS, leads, strict=True):
                thresholds.append(key | _trade(threshold, own["ratio"][threshold], own["frame"][threshold], lead))
    return {
        "comparison": pd.DataFrame(summaries),
        "recognition": pd.DataFrame(points),
        "thresholds": pd.DataFrame(thresholds),
    }


def _trade(threshold: float, ratios: pd.Series, frames: pd.Series, lead: Estimate) -> Row:
    """Accuracy against haste, from each trial's last frame and its ratio, which is NaN unless it was recognised."""
    right = ratios.notna()
    row = {"threshold": threshold, "trials": len(ratios), "accuracy": right.mean()}
    row |= {"median_ratio": ratios[right].median(), "at_most": (frames[right] == 1).mean() > 0.5}
    return row | named("lead", lead)


def _summary(trials: pd.DataFrame, curve: Curve, difference: Curve, lead: Estimate) -> Row:
    at_first_step = recognition.is_recognised(trials) & (trials["frame"] == 1)
    row = {"trials": len(trials), "photos": trials["photo"].nunique(), "at_most": at_first_step.mean() > 0.5}
    row |= named("recognised", curve.at(np.inf)) | named("half_by", curve.half_point()) | named("lead", lead)
    for name, ratio in LANDMARKS.items():
        row |= named(f"difference_at_{name}", difference.at(ratio))
    return row
