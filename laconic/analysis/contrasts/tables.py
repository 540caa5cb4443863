"""The tables of each split: a row for each observer and value, and people's curve for each value."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from classifiers.names import readable_name
from laconic.analysis import equal_accuracy, intervals, primary, recognition
from laconic.analysis.contrasts import estimates
from laconic.analysis.contrasts.estimates import Contrast, Sides
from laconic.analysis.contrasts.terms import ACCURACY, Split
from laconic.analysis.intervals import UNDEFINED, Estimate, clusters_of, named
from laconic.analysis.levels import thresholds
from laconic.analysis.levels.tables import LevelData
from laconic.analysis.recognition import is_recognised
from laconic.analysis.report import Measured, StudyData
from laconic.analysis.terms import CONTRASTS, METHOD_NAMES, ORIGINAL, PEOPLE, SPLIT_CURVES, in_measure

Row = dict[str, Any]
# Every row of contrasts has these, so that the table has the same columns in every kind of study.
UNFILLED = {
    **dict.fromkeys(("trials", "people", "items"), np.nan),
    **(named("accuracy", UNDEFINED) | named("amount", UNDEFINED) | {"amount_bound": ""}),
    **(named("factor", UNDEFINED) | {"factor_bound": ""}),
    **(named("contrast", UNDEFINED) | {"contrast_bound": "", "finding": "", "matched_accuracy": np.nan}),
    **named("accuracy_difference", UNDEFINED),
}


def tables(data: StudyData, splits: Sequence[Split], items: Mapping[int, int]) -> dict[str, pd.DataFrame]:
    """`items` is by photo. Versions of one item are alike, so they are resampled together."""
    rows: dict[str, list[Row]] = defaultdict(list)
    for number, split in enumerate(splits, 1):
        splitter = _Splitter(split, items)
        for measure, measured in data.by_measure.items():
            if data.levels:
                found = splitter.at_fixed_levels(data.levels, measure)
            else:
                found = splitter.on_ladders(measured) if len(data.endings) else splitter.on_images(data.judgements)
            for name, row in found:
                rows[f"{name}-{number}{in_measure(measure)}"].append(row)
    return {name: pd.DataFrame(own) for name, own in rows.items()}


class _Splitter:
    """Each public method yields rows, after the name of their table."""

    def __init__(self, split: Split, items: Mapping[int, int]) -> None:
        self.split, self.baseline = split, split.values[0]
        self.items, self.value_of = pd.Series(items), pd.Series(split.value_of, dtype=object)

    def on_ladders(self, measured: Measured) -> Iterator[tuple[str, Row]]:
        for reduction, ended in measured.endings.groupby("reduction", observed=True):
            panel = self._panel(str(reduction), ended["measure"].iloc[0], ended["unit"].iloc[0])
            trials = self._labelled(ended[ended["method"] == PEOPLE])
            attempts = trials.assign(right=is_recognised(trials))[trials["outcome"] != "abandoned"]
            grid = recognition.grid_for(panel["measure"], trials["amount"])
            for value, own, both in self._parts(attempts):
                key, right = panel | {"observer": own["observer"].iloc[0], "value": value}, own[own["right"]]
                amount = Estimate(*np.exp(intervals.mean(np.log(right["amount"]), *clusters_of(right))))
                row = key | _described(own) | named("amount", amount)
                if both is not None:
                    columns = both["right"].to_numpy(), both["amount"].to_numpy()
                    row |= _columns(estimates.people_on_ladders(Sides.of(both, value), *columns))
                yield CONTRASTS, row
                curve = recognition.curve(trials[trials["value"] == value], grid)
                for amount, *share in zip(grid[:-1], *curve, strict=False):
                    yield SPLIT_CURVES, key | {"amount": amount} | named("share", Estimate(*share))
            for machine in (each for each in measured.ladders if each.reduction == reduction):
                yield from ((CONTRASTS, panel | row) for row in self._machine_on_ladders(machine, attempts))

    def _machine_on_ladders(self, machine: primary.Ladders, attempts: pd.DataFrame) -> Iterator[Row]:
        for value, own, both in self._parts(attempts[attempts["photo"].isin(machine.photos)]):
            paired = equal_accuracy.compare(machine.climbs, machine.amounts, primary.attempts_of(own, machine))
            row = {"observer": machine.observer, "value": value} | UNFILLED | {"trials": len(own)}
            row |= named("factor", paired.factor) | {"factor_bound": thresholds.Bound.AT_MOST * paired.is_bound}
            if both is not None and self.split.by == "photo":
                values = machine.photos.map(self.value_of)
                kept = values.isin([value, self.baseline])
                sides = Sides(values[kept] == value, machine.photos[kept].map(self.items).to_numpy())
                climbs = machine.climbs._replace(
                    steps=machine.climbs.steps[:, kept], right=machine.climbs.right[:, kept]
                )
                row |= _columns(
                    estimates.machine_on_ladders(sides, climbs, machine.amounts[kept], both["right"].mean())
                )
            yield row

    def at_fixed_levels(self, data: LevelData, measure: str) -> Iterator[tuple[str, Row]]:
        for reduction, axis in data.axes[measure].items():
            for observer, judged in data.judged(reduction).items():
                panel, scale = self._panel(reduction, *axis), data.scale(reduction, axis.measure)
                for value, own, both in self._parts(self._labelled(judged)):
                    key, clusters = panel | {"observer": observer, "value": value}, clusters_of(own)
                    features = scale.features(own[axis.measure], own["right"])
                    found = thresholds.threshold(scale, features, *clusters)
                    row = key | _described(own) | named("amount", found.estimate) | {"amount_bound": found.bound}
                    if "people_right" in own:
                        people = scale.features(own[axis.measure], own["people_right"])
                        factor = thresholds.ratio(scale, features, people, *clusters)
                        row |= named("factor", factor.estimate) | {"factor_bound": factor.bound}
                    if both is not None and (self.split.by == "photo" or observer == data.people):
                        columns = both["right"].to_numpy(), both[axis.measure].to_numpy()
                        row |= _columns(estimates.at_fixed_levels(Sides.of(both, value), scale, *columns))
                    yield CONTRASTS, row
                    for _, level in own.groupby("fixed_level") if observer == data.people else ():
                        share = intervals.share(level["right"], *clusters_of(level))
                        amount = np.exp(np.log(level[axis.measure]).mean())
                        yield SPLIT_CURVES, key | {"amount": amount} | named("share", share)

    def on_images(self, judgements: pd.DataFrame) -> Iterator[tuple[str, Row]]:
        """A classifier's own minimal images are left out, since it is right on them by construction."""
        judged = self._labelled(judgements.assign(right=judgements["answer"] == judgements["label"]))
        for (maker, method, observer), answers in judged.groupby(["maker", "method", "observer"], observed=True):
            if maker == observer and method != PEOPLE:
                continue
            kind = "minimal image" if method == PEOPLE else METHOD_NAMES[str(method)].lower()
            title = str(maker) if method == ORIGINAL else f"{readable_name(str(maker))}: {kind}s"
            for value, own, both in self._parts(answers):
                row = self._panel(title, ACCURACY, "") | {"observer": observer, "value": value} | _described(own)
                if both is not None:
                    columns = both["right"].to_numpy(), (both["answer"] != "").to_numpy()
                    row |= _columns(estimates.on_finished_images(Sides.of(both, value), *columns))
                yield CONTRASTS, row

    def _panel(self, name: str, measure: str, unit: str) -> Row:
        return {"split": self.split.title, "baseline": self.baseline, "images": name, "measure": measure, "unit": unit}

    def _labelled(self, trials: pd.DataFrame) -> pd.DataFrame:
        return trials.assign(value=trials[self.split.by].map(self.value_of))

    def _parts(self, trials: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame, pd.DataFrame | None]]:
        """Each value that has trials, with those. Then with the baseline's too, if there are both."""
        is_baseline = trials["value"] == self.baseline
        for value in self.split.values:
            if (is_own := trials["value"] == value).any():
                is_compared = value != self.baseline and is_baseline.any()
                yield value, trials[is_own], trials[is_own | is_baseline] if is_compared else None


def _described(trials: pd.DataFrame) -> Row:
    counts = {"trials": len(trials), "people": trials["person"].nunique() or np.nan, "items": trials["item"].nunique()}
    return UNFILLED | counts | named("accuracy", intervals.share(trials["right"], *clusters_of(trials)))


def _columns(contrast: Contrast) -> Row:
    return {
        **named("contrast", contrast.estimate),
        "contrast_bound": contrast.bound,
        "finding": contrast.finding,
        "matched_accuracy": contrast.matched_accuracy,
        **named("accuracy_difference", contrast.accuracy_difference),
    }
