"""The figures of a split."""

from collections.abc import Iterator
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter

from laconic.analysis.answer import times
from laconic.analysis.comparison_figures import factor_axis
from laconic.analysis.contrasts.answer import points
from laconic.analysis.contrasts.terms import ACCURACY, Finding
from laconic.analysis.sheet import COLOURS, DASHES, INK, MUTED, Sheet, amount_axis, beside, name_rows, share_axis

MARKERS = {"": "o", "at_most": "<", "at_least": ">"}
# A recognition curve has many more points than a study has fixed levels.
MOST_MARKED = 12


def contrasts(sheet: Sheet, table: pd.DataFrame) -> None:
    shown = table[table["finding"] != ""]
    limits = shown[["contrast", "contrast_low", "contrast_high"]].astype(float).stack().dropna().to_numpy()
    height = 0.72 + 0.19 * shown.groupby("images").size().max()
    for part, axes in _panels(sheet, shown, height):
        places, rows = np.arange(len(part)), part.to_dict("records")
        colours = [sheet.colours[name] for name in part["observer"]]
        axes.hlines(places, part["contrast_low"], part["contrast_high"], colors=colours, linewidth=1.4)
        for place, colour, row in zip(places, colours, rows, strict=True):
            face = "white" if row["finding"] == Finding.MAY_BE_CARE else colour
            axes.plot(row["contrast"], place, MARKERS[row["contrast_bound"]], color=colour, mfc=face, markersize=4.5)
        beside(axes, places, list(map(_size, rows)), 7)
        is_single = shown["value"].nunique() == 1
        name_rows(
            axes, [sheet.name(row["observer"]) + f", {sheet.name(row['value'])}" * (not is_single) for row in rows]
        )
        against = f"{sheet.name(rows[0]['value']) + ' ' if is_single else ''}against {sheet.name(rows[0]['baseline'])}"
        if rows[0]["measure"] == ACCURACY:
            reach = max(0.1, np.abs(limits).max(initial=0)) * 1.1
            axes.axvline(0, color=INK, linewidth=0.8)
            axes.set(xlim=(-reach, reach), xlabel=f"Points of accuracy,\n{against}")
            axes.xaxis.set_major_formatter(FuncFormatter(lambda share, _: points(share)))
            axes.grid(axis="x")
        else:
            axes.axvline(1, color=INK, linewidth=0.8)
            reach = max(2, np.exp(np.abs(np.log(limits)).max(initial=0))) * 1.15
            factor_axis(axes, reach, f"{rows[0]['unit'][:1].upper()}{rows[0]['unit'][1:]} needed,\n{against}")


def curves(sheet: Sheet, table: pd.DataFrame) -> None:
    """The participants' share recognised against information, for each value."""
    values, lines = list(dict.fromkeys(table["value"])), {}
    styles = dict(zip(values, zip(cycle((MUTED, *COLOURS)), cycle(DASHES)), strict=False))
    for part, axes in _panels(sheet, table, 2.3):
        first = part["amount"][part["share"] > 0].min()
        for value, line in part.groupby("value", sort=False):
            (colour, dashes), is_marked = styles[value], len(line) <= MOST_MARKED
            low = line["share_low"].where((line["share"] > 0) | is_marked)
            axes.fill_between(line["amount"], low, line["share_high"], color=colour, alpha=0.14, linewidth=0)
            style: dict[str, Any] = {"color": colour, "linestyle": (0, dashes), "linewidth": 1.3, "markersize": 2.5}
            (lines[value],) = axes.plot(line["amount"], line["share"], marker="o" * is_marked, **style)
        share_axis(axes, "Share recognised")
        amount_axis(axes, part, part["amount"][~(part["amount"] < first)])
    labels, across = [sheet.name(str(value)) for value in lines], 2 if sheet.narrow else 4
    sheet.figure.legend(list(lines.values()), labels, loc="outside upper left", ncols=across)


def notes(table: pd.DataFrame) -> Iterator[str]:
    yield "With 95% intervals."
    if (table["finding"] == Finding.MAY_BE_CARE).any():
        yield "○ The side that needs more is more accurate too."
    if (table["contrast_bound"] != "").any():
        yield "◂ ▸ A bound: a threshold is outside the levels shown."


def _panels(sheet: Sheet, table: pd.DataFrame, height: float) -> Iterator[tuple[pd.DataFrame, Axes]]:
    for part, (axes,) in sheet.panels(table, "images", height, across=2, share=False):
        title = part["images"].iloc[0]
        axes.set_title(title[:1].upper() + title[1:])
        yield part, axes


def _size(row: dict[Any, Any]) -> str:
    if pd.isna(row["contrast"]):
        return "–"
    return points(row["contrast"]) if row["measure"] == ACCURACY else f"{times(row['contrast'])}×"
