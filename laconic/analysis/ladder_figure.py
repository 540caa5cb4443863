"""Example ladders, for a paper's Methods: a row of frames for each reduction, as participants saw them."""

from textwrap import fill

import pandas as pd

from laconic.analysis.sheet import MUTED, NARROW, WIDE, Sheet
from laconic.core.reductions.base import spread
from laconic.core.square import in_square

SIDE = 300  # pixels of a frame: about 300 an inch in print
TITLE, CAPTION = 0.17, 0.34  # inches above and below a row


def ladders(sheet: Sheet, table: pd.DataFrame) -> None:
    """From a table with the columns reduction, step, description and image."""
    width, across = (NARROW, 4) if sheet.narrow else (WIDE, 8)
    parts = list(table[table["step"] > 0].groupby("reduction", sort=False))
    sheet.figure.set_size_inches(width, len(parts) * (width / across + TITLE + CAPTION))
    grid = sheet.figure.subplots(len(parts), across, squeeze=False)
    for axes in grid.flat:
        axes.set_axis_off()
    for (reduction, part), row in zip(parts, grid, strict=True):
        row[0].set_title(str(reduction).capitalize())
        for frame, axes in zip(spread(part.to_dict("records"), across), row, strict=False):
            axes.imshow(in_square(frame["image"], SIDE), interpolation="none")
            caption = f"Step {frame['step']}\n{fill(frame['description'], 20, max_lines=2, placeholder='…')}"
            axes.text(0.5, -0.04, caption, transform=axes.transAxes, ha="center", va="top", size=5.5, color=MUTED)
