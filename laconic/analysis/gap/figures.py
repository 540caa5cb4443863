"""The figure of the recognition gap."""

import numpy as np
import pandas as pd
from matplotlib.ticker import FuncFormatter, MaxNLocator

from laconic.analysis.gap.answer import points
from laconic.analysis.sheet import INK, Sheet, beside, name_rows


def gap(sheet: Sheet, table: pd.DataFrame) -> None:
    """Each observer's gap and interval: a panel for each set of images, or for each reduction of the first set."""
    if "reduction" in table:
        table = table[table["origin"] == table["origin"].iloc[0]]
        table = table.assign(title=table["title"] + ": " + table["reduction"])
    known = table[["gap", "gap_low", "gap_high"]].astype(float)
    limits = min(known.min().min(), 0) - 0.04, max(known.max().max(), 0.2) + 0.04
    height = 0.72 + 0.19 * table["observer"].nunique()
    sheet.figure.set_layout_engine("constrained", wspace=0.08, hspace=0.1)  # numbers stay with their own panel
    for part, (axes,) in sheet.panels(table, "title", height, across=2, share=False):
        places, colours = np.arange(len(part)), [sheet.colours[name] for name in part["observer"]]
        axes.axvline(0, color=INK, linewidth=0.8)
        axes.hlines(places, part["gap_low"], part["gap_high"], colors=colours, linewidth=1.4)
        axes.scatter(part["gap"], places, s=20, c=colours, zorder=3)
        shares = zip(part["image_share"], part["descendants_share"], strict=True)
        beside(axes, places, [f"{image:.0%} → {descendants:.0%}" for image, descendants in shares], 6.5)
        name_rows(axes, [sheet.name(name) for name in part["observer"]])
        # Whole and centred, since it is often wider than the plot.
        axes.set_title("", loc="left")
        axes.set_title(part["title"].iloc[0], loc="center")
        axes.set(xlim=limits, xlabel="Gap, in percentage points")
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda share, _: points(share)))
        axes.grid(axis="x")
