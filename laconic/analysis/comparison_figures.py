"""The figures of the primary comparison."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FixedLocator, FuncFormatter, NullLocator

from laconic.analysis.answer import Verdict, times
from laconic.analysis.sheet import INK, MUTED, Sheet, amount_axis, beside, name_rows, share_axis

# With more machines than this, their bands would hide each other.
MOST_BANDED = 1
NO_FACTOR = {Verdict.NEVER_AS_ACCURATE: "never as accurate", Verdict.NOTHING_TO_MATCH: "nothing to match yet"}


def factors(sheet: Sheet, table: pd.DataFrame, reduction: str = "") -> None:
    """Each machine's factor and interval. One reduction's figure has the axis of them all, so that they compare."""
    known = table[["factor", "factor_low", "factor_high"]].stack().dropna().astype(float)
    reach = max(2, np.exp(np.abs(np.log(known.to_numpy())).max(initial=0))) * 1.15
    shown = table[table["reduction"] == reduction] if reduction else table
    height = (0.55 if reduction else 0.72) + 0.19 * shown["observer"].nunique()
    for part, (axes,) in sheet.panels(shown, "reduction", height, across=2, share=False):
        places, colours = np.arange(len(part)), [sheet.colours[name] for name in part["observer"]]
        axes.axvline(1, color=INK, linewidth=0.8)
        axes.hlines(places, part["factor_low"], part["factor_high"], colors=colours, linewidth=1.4)
        for place, colour, row in zip(places.tolist(), colours, part.to_dict("records"), strict=True):
            axes.plot(row["factor"], place, "<" if row["is_bound"] else "o", color=colour, markersize=4.5)
            if words := NO_FACTOR.get(row["verdict"]):
                backing = {"facecolor": "white", "linewidth": 0, "pad": 1}
                axes.text(1, place, words, ha="center", va="center_baseline", size=6.5, color=MUTED, bbox=backing)
        beside(axes, places, [_factor_text(row) for row in part.to_dict("records")], 7)
        name_rows(axes, [sheet.name(name) for name in part["observer"]])
        if reduction:
            axes.set_title("", loc="left")  # it stands under a heading
        factor_axis(axes, reach, f"← needs less  ·  {part['unit'].iloc[0]}  ·  needs more →")


def cautions(sheet: Sheet, table: pd.DataFrame) -> None:
    """Each machine's line from haste to care, and people's point."""
    for part, (axes,) in sheet.panels(table, "reduction", 2.3, across=2):
        for observer, line in part.groupby("observer", sort=False):
            x, y = line["geometric_mean"], line["accuracy"]
            if observer == sheet.people:
                axes.axhline(y.item(), color=MUTED, linewidth=0.5, linestyle=":")
                axes.hlines(y, line["geometric_mean_low"], line["geometric_mean_high"], INK, linewidth=0.9, zorder=4)
                axes.vlines(x, line["accuracy_low"], line["accuracy_high"], INK, linewidth=0.9, zorder=4)
                axes.plot(x, y, "D", color=INK, markersize=4, zorder=4)
            else:
                axes.plot(x, y, **sheet.line(observer))
                at = line["is_matching"].astype(bool)
                axes.plot(x[at], y[at], "o", color=sheet.colours[observer], markerfacecolor="white", markersize=3.5)
        share_axis(axes, "Accuracy")
        amount_axis(axes, part, part.filter(like="geometric_mean"), " at right guesses (geometric mean)")
    sheet.legend(table, people_as={"marker": "D", "markersize": 4, "linestyle": ""})


def recognition(sheet: Sheet, table: pd.DataFrame) -> None:
    machines = set(table["observer"]) - {sheet.people}
    for part, (axes,) in sheet.panels(table, "reduction", 2.3, across=2):
        # Below everybody's first right guess there may be no frames at all, and so nothing to be unsure of.
        first = part["amount"][part["share"] > 0].min()
        for observer, line in part.groupby("observer", sort=False):
            style: dict[str, Any] = sheet.line(observer) | {"zorder": 3 if observer == sheet.people else 2}
            if observer == sheet.people or len(machines) <= MOST_BANDED:
                limits = line["share_low"].where(line["amount"] >= first), line["share_high"]
                axes.fill_between(line["amount"], *limits, color=style["color"], alpha=0.12, linewidth=0, step="post")
            axes.plot(line["amount"], line["share"], drawstyle="steps-post", **style)
        share_axis(axes, "Share recognised")
        amount_axis(axes, part, part["amount"][~(part["amount"] < first)])
    sheet.legend(table)


def _factor_text(row: dict[Any, Any]) -> str:
    return "–" if row["verdict"] in NO_FACTOR else f"{'≤ ' * row['is_bound']}{times(row['factor'])}×"


def factor_axis(axes: Axes, reach: float, label: str) -> None:
    step = next((step for step in (2, 4, 10, 100) if step**3 > reach * 1.5), 1000)
    axes.set_xscale("log")
    axes.set(xlim=(1 / reach, reach), xlabel=label)
    axes.xaxis.set_major_locator(FixedLocator([float(step) ** power for power in range(-2, 3)]))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda x, _: f"{x:g}×" if x >= 1 else f"1/{1 / x:g}"))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.grid(axis="x")
