"""The figures that are grids of cells: cross-classification, κ and confusion."""

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.ticker import PercentFormatter

from laconic.analysis.sheet import GRID, INK, MUTED, WIDE, Sheet, name_rows
from laconic.analysis.terms import (
    METHOD_NAMES,
    METHODS,
    MOST_NAMED_CLASSES,
    NO_ANSWER,
    ORIGINAL,
    PEOPLE,
    SEARCHES,
)

# A cell's row, column, value and text.
Mark = tuple[int, int, float, str]


class Rows:
    """A row for each observer and method, the same in every panel, with machines under their method's heading."""

    def __init__(self, sheet: Sheet, table: pd.DataFrame, column: str) -> None:
        self.names: list[str] = []
        self.column, self.headings, self._places = column, [], {}
        for method in METHODS:
            own = table[table["method"] == method]
            if len(own) and method not in (ORIGINAL, PEOPLE):
                self.headings.append(len(self.names))
                self.names.append(METHOD_NAMES[method].replace(" minimal", "") + ("*" if method in SEARCHES else ""))
            for name in own[column].unique():
                self._places[name, method] = len(self.names)
                is_provisional = "provisional" in own and own["provisional"].any()
                self.names.append(sheet.name(name) + (" ‡" if is_provisional else ""))

    def places(self, table: pd.DataFrame) -> np.ndarray:
        return np.array([self._places[key] for key in zip(table[self.column], table["method"], strict=True)])

    def label(self, axes: Axes) -> None:
        name_rows(axes, self.names)
        for place, text in enumerate(axes.get_yticklabels()):
            if place in self.headings:
                text.set(weight="bold", color=MUTED)


def matrix(sheet: Sheet, table: pd.DataFrame) -> None:
    rows = Rows(sheet, table, "maker")
    observers = [name for name in sheet.observers if name in set(table["observer"])]
    columns = [sheet.name(name) for name in observers]
    height = _heat_height(0.17 * len(rows.names), columns)
    for part, (axes,) in sheet.panels(table, "reduction", height, across=4 if len(columns) <= 5 else 2):
        marks = [
            (
                y,
                observers.index(r.observer),
                np.nan if r.own_images else r.accuracy,
                _cell_text(r.accuracy, r.own_images),
            )
            for y, r in zip(rows.places(part), part.itertuples(), strict=True)
        ]
        _heat(axes, marks, len(rows.names), columns, "Blues", least=0)
        rows.label(axes)
        axes.set(xlabel="Classified by (% right)", ylabel="Whose images")


def kappa(sheet: Sheet, table: pd.DataFrame) -> None:
    pairs = sorted(set(zip(table["a"], table["b"], strict=True)), key=lambda p: [*map(sheet.observers.index, p)])
    makers = sorted(dict.fromkeys(zip(table["maker"], table["method"], strict=True)), key=lambda m: METHODS.index(m[1]))
    columns = [sheet.name(maker) + (f", {method}*" if method in SEARCHES else "") for maker, method in makers]
    joint = "\n& " if sheet.narrow else " & "
    names = [f"{sheet.name(a)}{joint}{'each other' if a == b else sheet.name(b)}" for a, b in pairs]
    # The originals belong to no reduction, so every panel has them.
    whole = table[table["method"] == ORIGINAL]
    panels = table.drop(whole.index) if len(whole) < len(table) else whole.assign(reduction="originals")
    height = _heat_height((0.24 if sheet.narrow else 0.17) * len(pairs), columns)
    for part, (axes,) in sheet.panels(panels, "reduction", height, across=2 if len(makers) <= 10 else 1):
        marks = [
            (pairs.index((r.a, r.b)), makers.index((r.maker, r.method)), r.kappa, _kappa_text(r.kappa))
            for r in table.loc[part.index.union(whole.index)].itertuples()
        ]
        _heat(axes, marks, len(pairs), columns, "RdBu", least=-1, size=4.5 if sheet.narrow else 5.5)
        name_rows(axes, names)
        axes.set_xlabel("Whose images")
    if not sheet.narrow:
        sheet.figure.set_figwidth(WIDE)  # even one panel needs room for the names of the pairs


def confusion(sheet: Sheet, table: pd.DataFrame) -> None:
    answers = [*sorted({*table["label"], *table["answer"]} - {NO_ANSWER}), NO_ANSWER]
    named = [sheet.name(name) for name in answers] if len(answers) <= MOST_NAMED_CLASSES else []
    is_large = sheet.narrow or table["observer"].nunique() < 3
    size = min(6.5, (150 if is_large else 115) / len(answers))
    for part, (axes,) in sheet.panels(table, "observer", 3.1 if is_large else 2.75, across=3):
        counts = part.pivot(index="label", columns="answer", values="count")
        counts = counts.reindex(index=answers[:-1], columns=answers).fillna(0)
        shares = counts.div(counts.sum(axis=1), axis=0)
        # The square root lets rare confusions show.
        colours = mpl.colormaps["Blues"].with_extremes(bad=GRID)
        image = axes.imshow(shares, cmap=colours, norm=PowerNorm(0.5, 0, 1), interpolation="none", aspect="auto")
        axes.set_xticks(range(len(named)), named, rotation=90, fontsize=size)
        axes.set_yticks(range(len(named[:-1])), named[:-1], fontsize=size)
        axes.set(xlabel="Answer", ylabel="True class")
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
    bar = axes.inset_axes((1.03, 0, 0.04, 1))
    bar.set_in_layout(axes.get_subplotspec().is_last_col())  # type: ignore[union-attr]
    sheet.figure.colorbar(image, cax=bar, ticks=[0, 0.05, 0.25, 0.5, 1], format=PercentFormatter(1))


def _cell_text(accuracy: float, is_own: bool) -> str:
    return "own" if is_own else f"{100 * accuracy:.0f}"


def _kappa_text(value: float) -> str:
    return "0/0" if np.isnan(value) else f"{value:z.2f}".replace("0.", ".").replace("-", "−")


def _heat_height(cells: float, columns: list[str]) -> float:
    """Inches for the cells, the title and axis label, and the columns' slanted names."""
    return cells + 0.55 + 0.04 * max(map(len, columns))


def _heat(
    axes: Axes, marks: list[Mark], rows: int, columns: list[str], colours: str, least: int, size: float = 6
) -> None:
    values = np.full((rows, len(columns)), np.nan)
    for y, x, value, text in marks:
        values[y, x] = value
        ink = MUTED if np.isnan(value) else "white" if abs(value) > 0.6 else INK
        axes.text(x, y, text, ha="center", va="center_baseline", fontsize=size, color=ink, in_layout=False)
    edges = (np.arange(count + 1) - 0.5 for count in (len(columns), rows))
    axes.pcolormesh(*edges, values, cmap=colours, vmin=least, vmax=1, edgecolors="white", linewidth=0.6)
    axes.set_xticks(range(len(columns)), columns, rotation=50, ha="right", rotation_mode="anchor", fontsize=6)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
