"""The figures of a study's results, each drawn from its table alone."""

import threading
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.ticker import PercentFormatter
from matplotlib.transforms import offset_copy

from laconic.analysis import comparison_figures, fonts, grids, ladder_figure
from laconic.analysis.contrasts import figures as split_figures
from laconic.analysis.gap import figures as gap_figures
from laconic.analysis.levels import figures as level_figures
from laconic.analysis.sheet import GRID, INK, MUTED, STYLE, Sheet, amount_axis, beside, name_rows
from laconic.analysis.terms import (
    CONTRASTS,
    GAP,
    KNOWS,
    LADDERS,
    MATCHED,
    METHOD_NAMES,
    ONE_COMPARISON,
    ONE_CURVE,
    PEOPLE,
    SEARCHES,
    SPLIT_CURVES,
    WITHOUT_BLANK_LIKE,
    split_name,
)
from laconic.core.errors import LaconicError

# Matplotlib's settings are global, and a web server has threads.
_drawing = threading.Lock()


def information(sheet: Sheet, table: pd.DataFrame) -> None:
    rows = grids.Rows(sheet, table, "observer")
    for part, (axes,) in sheet.panels(table, "reduction", 0.65 + 0.145 * len(rows.names), across=2):
        _boxes(sheet, axes, part, rows.places(part), 0.62)
        rows.label(axes)
        _box_axis(axes, table, part)


def classes(sheet: Sheet, table: pd.DataFrame) -> None:
    names = pd.Index(sorted(set(table["label"])))
    slots = pd.Index([name for name in sheet.observers if name in set(table["observer"])])
    pitch = len(slots) + 0.6
    for part, (axes,) in sheet.panels(table, "reduction", 0.6 + len(names) * max(0.14, 0.075 * pitch)):
        heights = names.get_indexer(part["label"]) + (slots.get_indexer(part["observer"]) + 0.8) / pitch - 0.5
        _boxes(sheet, axes, part, heights, 0.75 / pitch, text_size=5)
        axes.hlines(np.arange(len(names)) + 0.5, 0, 1, transform=axes.get_yaxis_transform(), color=GRID, linewidth=0.5)
        name_rows(axes, [sheet.name(name) for name in names])
        _box_axis(axes, table, part)
    sheet.legend(table, lines=False)


def originals(sheet: Sheet, table: pd.DataFrame) -> None:
    axes, places = sheet.single(4.6, 0.5 + 0.19 * len(table)), np.arange(len(table))
    colours = [sheet.colours[name] for name in table["observer"]]
    axes.hlines(places, table["accuracy_low"], table["accuracy_high"], colors=colours, linewidth=1)
    axes.scatter(table["accuracy"], places, s=14, c=colours, clip_on=False, zorder=3)
    beside(axes, places, [f"{row.accuracy:.0%} of {row.judgements}" for row in table.itertuples()], 6.5)
    name_rows(axes, [sheet.name(row.observer) + (" †" if row.below_mean_image else "") for row in table.itertuples()])
    axes.set(xlim=(0, 1.02), xlabel="Accuracy on the originals")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="x")


def flow(sheet: Sheet, table: pd.DataFrame) -> None:
    """Stages down the left, and those who left between two stages on the right."""
    boxes: list[tuple[bool, list[str]]] = []
    for row in table.itertuples():
        if row.is_stage or not boxes or boxes[-1][0]:
            boxes.append((row.is_stage, []))
        boxes[-1][1].append(f"{row.group}: {row.participants:,}")
    heights = np.array([len(lines) + 1.6 for _, lines in boxes])
    middles = heights.cumsum() - heights / 2
    axes = sheet.single(3.4, 0.12 * heights.sum() + 0.1)
    axes.set(xlim=(0, 1), ylim=(heights.sum(), 0))
    axes.set_axis_off()
    arrow = {"arrowstyle": "-|>", "color": MUTED, "linewidth": 0.7, "shrinkA": 0, "shrinkB": 0}
    for (is_stage, lines), middle in zip(boxes, middles, strict=True):
        frame = {"boxstyle": "round,pad=0.45", "facecolor": GRID if is_stage else "white", "linewidth": 0.6}
        weight = "bold" if is_stage else "normal"
        axes.text(0.02 if is_stage else 0.25, middle, "\n".join(lines), va="center", weight=weight, bbox=frame)
        if middle > middles[0]:
            tail, tip = ((0.1, middles[0]), (0.1, middle - 0.9)) if is_stage else ((0.1, middle), (0.235, middle))
            axes.annotate("", tip, tail, arrowprops=arrow, zorder=1)


DRAWINGS: Mapping[str, Callable[[Sheet, pd.DataFrame], None]] = {
    "comparison": comparison_figures.factors,
    "cautions": comparison_figures.cautions,
    "recognition": comparison_figures.recognition,
    "information": information,
    "classes": classes,
    "matrix": grids.matrix,
    "originals": originals,
    "confusion": grids.confusion,
    "kappa": grids.kappa,
    "flow": flow,
    "curves": level_figures.curves,
    "consistency": level_figures.consistency,
    CONTRASTS: split_figures.contrasts,
    SPLIT_CURVES: split_figures.curves,
    GAP: gap_figures.gap,
    LADDERS: ladder_figure.ladders,
}


def draw(
    name: str,
    rows: list[dict[str, Any]],
    observers: Mapping[str, str],
    formats: Sequence[str],
    narrow: bool = False,
    notes: Sequence[str] = (),
) -> dict[str, bytes]:
    """One of FIGURES, by format: "svg" or "pdf". `observers` gives readable names, with the participants' first."""
    table = pd.DataFrame(rows)
    with _drawing, mpl.rc_context(STYLE | _fonts(table, observers, formats)), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # an SVG's reader brings its own fonts
        sheet = Sheet(observers, narrow)
        if name.startswith(ONE_COMPARISON):
            comparison_figures.factors(sheet, table, split_name(name)[0].removeprefix(ONE_COMPARISON))
        elif name.startswith(ONE_CURVE):
            level_figures.curves(sheet, table, split_name(name)[0].removeprefix(ONE_CURVE))
        else:
            DRAWINGS[name.split("-")[0]](sheet, table)
        sheet.footnote([*notes, *_notes(name, table)])
        return sheet.files(formats)


def draw_for_print(*, name: str, **arguments: Any) -> tuple[dict[str, bytes], str]:
    """Both formats by file name, or else the SVG and why there is no PDF."""
    try:
        files, trouble = draw(name, formats=["svg", "pdf"], **arguments), ""
    except LaconicError as error:
        files, trouble = draw(name, formats=["svg"], **arguments), f"No {name}.pdf: {error}"
    return {f"{name}.{format}": file for format, file in files.items()}, trouble


def _fonts(table: pd.DataFrame, observers: Mapping[str, str], formats: Sequence[str]) -> dict[Any, Any]:
    texts = [
        *observers.values(),
        *map(
            str,
            pd.unique(table.drop(columns="image", errors="ignore").select_dtypes(exclude="number").to_numpy().ravel()),
        ),
    ]
    families, missing = fonts.fallbacks(frozenset("".join(texts)))
    if missing and "pdf" in formats:
        raise LaconicError(
            f"No font on this computer has the letters {missing[:10]}. Install one, such as Debian's fonts-noto-cjk, "
            "and start Laconic again. Or take the SVG, which uses its reader's fonts."
        )
    # Most such fonts are not TrueType, so a PDF can hold them only as outlines.
    return {"font.family": [fonts.OWN, *families, "sans-serif"], "pdf.fonttype": 3} if families else {}


def _notes(name: str, table: pd.DataFrame) -> Iterator[str]:
    methods = set(table.get("method", []))
    if name.startswith("classes"):
        for method in methods - {PEOPLE}:
            yield f"Machines: {METHOD_NAMES[method].lower()}" + ("." if method == MATCHED else f"; {KNOWS}.")
    elif methods & set(SEARCHES):
        yield f"* {KNOWS.capitalize()}."
    if name == LADDERS and (credit := table["credit"].iloc[0]):
        yield f"Photo: {credit[:100]}."
    if split_name(name)[0] == "comparison":
        yield "At equal accuracy, with 95% intervals."
        if table["is_bound"].any():
            yield "◂ At most: more accurate on the first frame already."
    if split_name(name)[0] == "curves":
        yield "◇ Thresholds, with 95% intervals."
        if table["bound"].any():
            yield "◁ ▷ Outside the levels shown."
    if name.startswith(CONTRASTS):
        yield from split_figures.notes(table)
    if name.startswith(GAP):
        yield from ("With 95% intervals.", "Numbers: images → descendants recognised.")
        yield "A machine’s own images are left out."
    if "attempts" in table:
        yield "Numbers: recognised / attempts."
    if "at_most" in table and table["at_most"].any():
        yield "◂ At most: most answers came at the first step."
    if "provisional" in table and table["provisional"].any():
        yield "‡ Includes provisional images (under 3 right guesses)."
    if "below_mean_image" in table and table["below_mean_image"].any():
        yield "† Worse than the mean image."
    if name.endswith(WITHOUT_BLANK_LIKE):
        yield "Blank-like results are left out."


def _boxes(
    sheet: Sheet,
    axes: Axes,
    table: pd.DataFrame,
    heights: np.ndarray,
    thick: float,
    text_size: float = 6,
) -> None:
    """Boxes as a few collections, since a figure by class has hundreds."""
    low, q1, median, q3, high = (table[f"{name}_amount"] for name in ("p5", "q1", "median", "q3", "p95"))
    colours = [sheet.colours[observer] for observer in table["observer"]]
    top, bottom = heights + thick / 2, heights - thick / 2
    corners = np.array([(q1, bottom), (q3, bottom), (q3, top), (q1, top)]).transpose(2, 0, 1)
    axes.hlines(heights, low, high, colors=colours, linewidth=0.6)
    axes.add_collection(PolyCollection(list(corners), facecolors=colours, alpha=0.45), autolim=False)
    axes.vlines(median, bottom, top, colors=colours, linewidth=1.4)
    _at_most(axes, low[table["at_most"]], heights[table["at_most"]])
    # A median always stands beside its accuracy.
    beside(axes, heights, [f"{row.recognised}/{row.attempts}" for row in table.itertuples()], text_size)


def _at_most(axes: Axes, x: pd.Series, y: Any) -> None:
    aside = offset_copy(axes.transData, axes.figure, x=-4.5, units="points")  # type: ignore[arg-type]
    axes.plot(x, y, "<", color=INK, markersize=3, markeredgewidth=0, transform=aside, clip_on=False, in_layout=False)


def _box_axis(axes: Axes, table: pd.DataFrame, part: pd.DataFrame) -> None:
    """Panels in one unit have one range, so that they compare."""
    alike = table[table["unit"] == part["unit"].iloc[0]]
    amount_axis(axes, part, alike[["p5_amount", "p95_amount"]])
