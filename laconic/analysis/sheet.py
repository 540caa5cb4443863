"""What every figure shares: a page's width, each observer's colour and name, and the axes."""

import io
from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator, PercentFormatter

from laconic.core.reductions.measures import RATIO

INK, MUTED, GRID = "#1c1c1c", "#5a5a5a", "#e4e4e4"
# Okabe and Ito's colours, then Tol's: both sets were made for colour-blind readers.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#882255", "#999933", "#332288")
# So that lines can be told apart in grey print, too.
DASHES = ((), (4, 1.2), (1.2, 1), (5, 1.2, 1.2, 1.2))
STYLE: dict[Any, Any] = {
    "font.size": 7,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "axes.titlesize": 7.5,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#777777",
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "grid.color": GRID,
    "grid.linewidth": 0.5,
    **{f"{axis}tick.{key}": value for axis in "xy" for key, value in [("labelsize", 6.5), ("major.size", 2.5)]},
    **{f"{axis}tick.major.width": 0.6 for axis in "xy"},
    "legend.frameon": False,
    "text.parse_math": False,  # a class may have a $ in its name
    "svg.fonttype": "none",  # text stays text, so that it can be edited for print
    "svg.hashsalt": "laconic",
    "pdf.fonttype": 42,
}
# Inches: a journal's full page, and one of its two columns, which also suits a phone.
WIDE, NARROW = 7.2, 3.4
LONGEST_NAME = 24


class Sheet:
    """A figure with its panels side by side, or if narrow one above the other."""

    def __init__(self, observers: Mapping[str, str], narrow: bool) -> None:
        """`observers` gives each one's readable name, in the order that fixes the colours."""
        self.figure, self.narrow, self.observers = Figure(layout="constrained"), narrow, list(observers)
        self.people, *machines = observers
        self.colours = {self.people: INK} | dict(zip(machines, cycle(COLOURS)))
        self.dashes = {self.people: ()} | dict(zip(machines, cycle(DASHES)))
        self._names = observers

    def name(self, text: str) -> str:
        """A name that leaves room for the plot. Its middle goes, since names differ at their ends."""
        text = self._names.get(text, text)
        return text if len(text) <= LONGEST_NAME else f"{text[: LONGEST_NAME - 10]}…{text[-9:]}"

    def single(self, width: float, height: float) -> Axes:
        self.figure.set_size_inches(min(width, NARROW if self.narrow else WIDE), height)
        return self.figure.subplots()

    def panels(
        self, table: pd.DataFrame, by: str, height: float, rows: int = 1, across: int = 4, share: bool = True
    ) -> Iterator[tuple[pd.DataFrame, list[Axes]]]:
        """For each value of a column, its part of the table and a stack of `rows` axes, `height` inches in all."""
        parts = list(table.groupby(by, sort=False))
        columns = 1 if self.narrow else min(across, len(parts))
        bands = -(-len(parts) // columns)
        self.figure.set_size_inches(WIDE if columns > 1 else NARROW, bands * height)
        grid = self.figure.subplots(bands * rows, columns, squeeze=False, sharey="row" if share else False)
        for place in range(bands * columns):
            band, column = divmod(place, columns)
            stack = list(grid[band * rows : (band + 1) * rows, column])
            if place >= len(parts):
                stack[0].remove()
                continue
            name, part = parts[place]
            stack[0].set_title(str(name).capitalize() if by == "reduction" else self.name(str(name)))
            yield part, stack
            for axes in stack if column and share else []:
                axes.set_ylabel("")

    def line(self, observer: str) -> dict[str, Any]:
        width = 1.5 if observer == self.people else 1
        return {"color": self.colours[observer], "linestyle": (0, self.dashes[observer]), "linewidth": width}

    def legend(self, table: pd.DataFrame, lines: bool = True, people_as: Mapping[str, Any] = {}) -> None:
        names = [name for name in self.observers if name in set(table["observer"])]
        swatch: dict[str, Any] = {} if lines else {"linestyle": "-", "linewidth": 4}
        marks = {self.people: dict(people_as)}
        keys = [Line2D([], [], **self.line(name) | swatch | marks.get(name, {})) for name in names]
        labels = [self.name(name) for name in names]
        # As many across as fit, at about 0.06 inches a letter.
        room, widths = self.figure.get_figwidth(), [0.45 + 0.058 * len(label) for label in labels]
        columns = len(names) if sum(widths) < room else max(1, int(room / max(widths)))
        self._grow(0.08 + 0.14 * -(-len(names) // columns))
        self.figure.legend(keys, labels, loc="outside upper left", ncols=columns, columnspacing=1.2)

    def footnote(self, notes: Sequence[str]) -> None:
        """What a reader must know even if the figure travels without its caption."""
        if notes:
            # Lines break between notes only, at about 20 letters an inch.
            text = "  ".join(note.replace(" ", "\N{NO-BREAK SPACE}") for note in notes)
            text = fill(text, int(20 * self.figure.get_figwidth()), break_long_words=False, break_on_hyphens=False)
            text = text.replace("\N{NO-BREAK SPACE}", " ")
            self._grow(0.06 + 0.1 * len(text.splitlines()))
            self.figure.supxlabel(text, x=0.01, ha="left", fontsize=6, color=MUTED)

    def files(self, formats: Sequence[str]) -> dict[str, bytes]:
        """It is laid out once, here. Left to itself, matplotlib would lay it out and draw it twice for each format."""
        FigureCanvasSVG(self.figure)  # which measures the text
        if engine := self.figure.get_layout_engine():
            engine.execute(self.figure)
        self.figure.set_layout_engine(None)
        files = {format: io.BytesIO() for format in formats}
        for format, file in files.items():
            self.figure.savefig(file, format=format, metadata={"Date" if format == "svg" else "CreationDate": None})
        return {format: file.getvalue() for format, file in files.items()}

    def _grow(self, inches: float) -> None:
        self.figure.set_figheight(self.figure.get_figheight() + inches)


def name_rows(axes: Axes, names: Sequence[str]) -> None:
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)


def beside(axes: Axes, heights: np.ndarray, texts: list[str], size: float) -> None:
    longest = max(range(len(texts)), key=lambda place: len(texts[place]))  # measuring the others would only take time
    edge = axes.get_yaxis_transform()
    for index, (height, text) in enumerate(zip(heights, texts, strict=True)):
        axes.text(1.02, height, text, transform=edge, va="center_baseline", size=size, in_layout=index == longest)


def amount_axis(axes: Axes, part: pd.DataFrame, values: pd.DataFrame | pd.Series, what: str = "") -> None:
    """The x axis of one reduction's rows, in their measure."""
    unit, is_ratio = part["unit"].iloc[0], part["measure"].iloc[0] == RATIO.name
    log_axis(axes, unit[:1].upper() + unit[1:] + what, values, as_percent=is_ratio)


def log_axis(axes: Axes, label: str, values: pd.DataFrame | pd.Series, as_percent: bool = True) -> None:
    """A logarithmic x axis that starts on a whole decade and holds all the values."""
    known = values.to_numpy(dtype=float)[values.notna().to_numpy()]
    least, most = (known.min(), known.max()) if known.size else (0.01, 0.1)
    start = np.floor(np.log10(least) + 1e-9)
    axes.set_xscale("log")
    axes.set_xlim(10**start / 1.2, max(most, 10 ** (start + 1)) * 1.3)
    is_cramped = axes.get_subplotspec().get_geometry()[1] > 2 and np.log10(most) - start > 3.2  # type: ignore[union-attr]

    def tick(value: float, _: int) -> str:
        if as_percent:
            return "" if is_cramped and round(np.log10(value)) % 2 else f"{100 * value:g}%"
        if value >= 10**6:
            return f"{value / 10**6:g}M"
        return f"{value / 1000:g}k" if value >= 1000 else f"{value:g}"

    is_short = np.log10(most) - start <= 2  # whole decades alone would leave it nearly bare
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if is_short else (1,), numticks=9))
    axes.xaxis.set_major_formatter(FuncFormatter(tick))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xlabel(label)
    axes.grid(axis="x")


def share_axis(axes: Axes, label: str) -> None:
    axes.set(ylim=(-0.02, 1.02), ylabel=label)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
