"""The figures of a fixed-level study."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from laconic.analysis.levels.psychometric import Curve, accuracy_at
from laconic.analysis.sheet import MUTED, Sheet, amount_axis, share_axis

BOUND_MARKS = {"": "D", "at_most": "<", "at_least": ">"}


def curves(sheet: Sheet, table: pd.DataFrame, reduction: str = "") -> None:
    """Accuracy at each level, the fitted curves, and their thresholds with intervals."""
    shown = table[table["reduction"] == reduction] if reduction else table
    for part, (axes,) in sheet.panels(shown, "reduction", 2.2, across=2):
        axes.axhline(part["chance"].iloc[0], color=MUTED, linewidth=0.5, linestyle=":")
        x = np.geomspace(part["amount"].min(), part["amount"].max(), 100)
        for observer, own in part.groupby("observer", sort=False):
            style, fit = sheet.line(observer), own.iloc[0]
            style["zorder"] = 3 if observer == sheet.people else 2
            _points(axes, own, "accuracy", style["color"])
            if pd.isna(fit["ceiling"]):
                continue
            curve = Curve(np.log(fit["midpoint"]), fit["slope"], fit["ceiling"])
            axes.plot(x, accuracy_at(np.log(x), curve, fit["chance"]), **style)
            height = accuracy_at(np.log(fit["threshold"]), curve, fit["chance"])
            axes.hlines(height, fit["threshold_low"], fit["threshold_high"], style["color"], linewidth=1, zorder=4)
            mark: dict[str, Any] = {"color": style["color"], "markerfacecolor": "white", "markersize": 4, "zorder": 5}
            axes.plot(fit["threshold"], height, BOUND_MARKS[fit["bound"]], **mark)
        share_axis(axes, "Accuracy")
        amount_axis(axes, part, part["amount"])
        if reduction:
            axes.set_title("", loc="left")  # it stands under a heading
    sheet.legend(shown)


def consistency(sheet: Sheet, table: pd.DataFrame) -> None:
    """People's κ with each other and with each machine. Without people, each machine's with the first."""
    anchor = next(name for name in sheet.observers if name in set(table["a"]))
    shown = table[table["a"] == anchor].rename(columns={"b": "observer"})
    for part, (axes,) in sheet.panels(shown, "reduction", 2, across=2):
        axes.axhline(0, color=MUTED, linewidth=0.5, linestyle=":")
        for observer, own in part.groupby("observer", sort=False):
            axes.plot(own["amount"], own["kappa"], **sheet.line(observer))
            _points(axes, own, "kappa", sheet.colours[observer])
        axes.set(ylim=(min(-0.2, shown["kappa"].min()) - 0.05, 1.05), ylabel=f"κ with {sheet.name(anchor)}")
        amount_axis(axes, part, part["amount"])
    sheet.legend(shown)


def _points(axes: Axes, own: pd.DataFrame, name: str, colour: str) -> None:
    axes.vlines(own["amount"], own[f"{name}_low"], own[f"{name}_high"], colour, linewidth=0.6, alpha=0.45)
    axes.plot(own["amount"], own[name], "o", color=colour, markersize=2.2)
