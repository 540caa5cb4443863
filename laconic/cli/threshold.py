import json
import math
import re
from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd

from laconic.analysis.levels.thresholds import Bound, Scale, threshold
from laconic.analysis.terms import FEWEST
from laconic.analysis.trial_files import NUMBER, read_trials, stray_answers
from laconic.core.errors import LaconicError
from laconic.core.fixed_levels import FEWEST_LEVELS
from laconic.core.words import quoted

PERSON = re.compile(r"(simulated-)?subject[-_ ]?\d+", re.IGNORECASE)
FALLING_BOUNDS = {Bound.AT_MOST: Bound.AT_LEAST, Bound.AT_LEAST: Bound.AT_MOST}


@click.command()
@click.argument(
    "files", metavar="CSV...", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.option("--classes", type=click.IntRange(2), help="How many answers were offered.  [default: all that occur]")
@click.option("--prefix", default="", help="Take the conditions that start with this, such as c in c05, or blur-.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object instead of sentences.")
def command(files: tuple[Path, ...], classes: int | None, prefix: str, as_json: bool) -> None:
    """Fit a psychometric curve to trial files in model-vs-human's format, and print its threshold.

    The column condition must hold numbers, and accuracy may rise or fall with them. Observers are pooled. If some
    are named like subject-01, only those are pooled, and each of the others is fitted alone."""
    trials = read_trials(files)
    if strays := stray_answers(trials):
        click.echo(f"These answers are no trial's category, and count as wrong: {quoted(strays)}", err=True)
    classes = classes or trials["label"].nunique()
    if classes < 2:
        raise LaconicError("Every trial has the same category. Say with --classes how many answers were offered.")
    trials = _with_amounts(trials, prefix.lower())
    is_pooled = trials["observer"].str.fullmatch(PERSON)
    is_pooled |= not is_pooled.any()
    pooled = _fit(trials[is_pooled], classes)
    others = {name: _fit(own, classes) for name, own in trials[~is_pooled].groupby("observer")}
    if as_json:
        click.echo(json.dumps(pooled | {"classes": classes, "others": others}))
        return
    click.echo(_in_words("Threshold", pooled))
    for name, fitted in others.items():
        click.echo(_in_words(f"Threshold of {name}", fitted))


def _with_amounts(trials: pd.DataFrame, prefix: str) -> pd.DataFrame:
    conditions = list(trials["condition"].cat.categories)
    numbers = {name: name.removeprefix(prefix) for name in conditions if name.startswith(prefix)}
    if len(conditions) > 1 and (words := [name for name, rest in numbers.items() if not NUMBER.fullmatch(rest)]):
        raise LaconicError(
            f"These conditions are not numbers: {quoted(words)}. --prefix drops a start that they share."
        )
    amounts = {name: float(rest.replace(",", ".")) for name, rest in numbers.items() if NUMBER.fullmatch(rest)}
    if unusable := [name for name, amount in amounts.items() if not 0 <= amount < math.inf]:
        raise LaconicError(f"The curve is fitted to the log of the condition, and these have none: {quoted(unusable)}.")
    trials = trials.assign(amount=trials["condition"].astype(str).map(amounts))
    if zeros := (trials["amount"] == 0).sum():
        click.echo(f"Condition 0 has no log, so its {zeros:,} trials are left out.", err=True)
    trials = trials[trials["amount"] > 0]
    if (count := trials["amount"].nunique()) < FEWEST_LEVELS:
        starting = f" that start with “{prefix}”" if prefix else ""
        raise LaconicError(f"A curve needs {FEWEST_LEVELS} conditions above 0{starting}, and these files have {count}.")
    return trials


def _fit(trials: pd.DataFrame, classes: int) -> dict[str, Any]:
    logs = np.log(trials["amount"])
    falls = bool(((logs - logs.mean()) * trials["right"]).sum() < -1e-9)
    # A falling curve is a rising one of the reciprocal.
    power = -1 if falls else 1
    amounts, observers = trials["amount"] ** power, trials["observer"].nunique()
    scale = Scale.of(amounts, amounts, 1 / classes)
    people = trials["observer"] if observers >= FEWEST else None
    found = threshold(scale, scale.features(amounts, trials["right"]), trials["image"], people)
    value, *limits = (None if math.isnan(each) else float(f"{each**power:.6g}") for each in found.estimate)
    return {
        "threshold": value,
        **dict(zip(("low", "high"), limits[::power], strict=True)),
        "bound": (FALLING_BOUNDS.get(found.bound) if falls else found.bound) or None,
        "interval_over": ["images"] if people is None else ["observers", "images"],
        "direction": "falling" if falls else "rising",
        "ceiling": None if found.curve is None else round(found.curve.ceiling.item(), 4),
        "trials": len(trials),
        "observers": observers,
    }


def _in_words(title: str, fitted: dict[str, Any]) -> str:
    if fitted["threshold"] is None:
        return f"{title}: none, as it has trials in fewer than {FEWEST_LEVELS} conditions."
    if fitted["ceiling"] is None:
        return f"{title}: none among these conditions, as accuracy never clearly leaves chance."
    value = f"{fitted['threshold']:.3g}"
    if fitted["bound"]:
        value = f"{fitted['bound'].replace('_', ' ')} {value}, since it lies outside the conditions"
    elif fitted["low"] is not None:
        over = " and ".join(fitted["interval_over"])
        value += f" (95% interval {fitted['low']:.3g} to {fitted['high']:.3g}, over {over})"
    shape = f"Accuracy is {fitted['direction']}, with a ceiling of {fitted['ceiling']:.0%}"
    return f"{title}: {value}. {shape}, in {fitted['trials']:,} trials."
