"""Where a table says that a photo's subject is, and where that lies once the photo is upright and shrunk."""

import io
import math
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from PIL import Image
from PIL.TiffImagePlugin import TiffImageFile

from laconic.core.decoding import decoded
from laconic.core.errors import LaconicError
from laconic.core.orientation import orientation_of
from laconic.core.source import to_source
from laconic.files.tables import Row, plain_name

CORNERS = ("xmin ymin xmax ymax", "x1 y1 x2 y2", "left top right bottom")
SIZES = ("x y width height", "x y w h", "left top width height")
POINTS = ("x y", "centerx centery", "centrex centrey", "xcenter ycenter", "cx cy")


class Focus(NamedTuple):
    """A point in the photo's file, before it is turned or shrunk."""

    x: float
    y: float
    area: float = 0  # of its box: of several, the largest counts
    is_share: bool = False  # of the width and height, and not pixels


class FocusColumns(NamedTuple):
    names: list[str]
    has_size: bool = False  # a width and height, and not a second corner
    are_shares: bool = False
    has_decimal_commas: bool = False

    def read(self, row: Row) -> Focus | None:
        if not (numbers := _numbers([row[name] for name in self.names], self.has_decimal_commas)):
            return None
        if len(numbers) == 2:
            return Focus(numbers[0], numbers[1], is_share=self.are_shares)
        left, top, right, bottom = numbers
        if self.has_size:
            right, bottom = left + right, top + bottom
        return box_focus(left, top, right, bottom)._replace(is_share=self.are_shares)


def box_focus(left: float, top: float, right: float, bottom: float) -> Focus:
    if right < left or bottom < top:
        raise LaconicError("its box ends before it begins")
    return Focus((left + right) / 2, (top + bottom) / 2, (right - left) * (bottom - top))


def focus_columns(columns: Sequence[str], rows: Sequence[Row]) -> FocusColumns | None:
    """The columns that hold a point or a box, if their names leave no doubt about it."""
    by_name = {plain_name(column): column for column in columns}
    # A bare x and y may be anything, and beside a width and height they may be a box's corner or its centre.
    spellings = [("focus", names) for names in (*CORNERS, *SIZES, *POINTS)]
    spellings += [(prefix, names) for prefix in ("box", "bbox") for names in (*CORNERS, *SIZES)]
    spellings += [("", names) for names in (*CORNERS, *POINTS[1:], "focus")]
    for prefix, names in spellings:
        found = [by_name.get(prefix + name, "") for name in names.split()]
        if all(found):
            # Three digits after a comma may be a thousand's, so they prove nothing.
            cells = (row[name] for row in rows for name in found if len(found) > 1)
            numbers, commas = [], any(re.search(r",(\d{1,2}|\d{4,})$|^0,", cell) for cell in cells)
            for row in rows:
                with suppress(LaconicError):
                    numbers += _numbers([row[name] for name in found], commas)
            if numbers:
                are_shares = max(numbers) <= 1 and any(0 < number < 1 for number in numbers)
                return FocusColumns(found, names in SIZES, are_shares, commas)
    return None


def source_and_point(file: bytes, focus: Focus) -> tuple[Image.Image, tuple[int, int] | None]:
    """The file's source, and the focus in the source's pixels: None if it lies outside the photo."""
    with decoded(io.BytesIO(file)) as image:
        source, orientation, (width, height) = to_source(image), orientation_of(image), image.size
        if image.format == "TIFF":  # Pillow has turned it already, and forgotten how
            orientation = orientation_of(TiffImageFile(io.BytesIO(file)))
            width, height = orientation.upright_size(image.size)
    x, y = (focus.x, focus.y) if focus.is_share else (focus.x / width, focus.y / height)
    if not (0 <= x <= 1 and 0 <= y <= 1):
        return source, None
    x, y = (y, x) if orientation.swaps else (x, y)
    shares = (1 - x if orientation.mirrors_x else x, 1 - y if orientation.mirrors_y else y)
    across, down = (min(int(share * side + 1e-6), side - 1) for share, side in zip(shares, source.size, strict=True))
    return source, (across, down)


def _numbers(cells: list[str], has_decimal_commas: bool) -> list[float]:
    if len(cells) == 1:
        cells = re.findall(r"[^\s,;()\[\]]+", cells[0])
    if all(cell.lower() in ("", "na", "nan") for cell in cells):
        return []
    with suppress(ValueError):
        thousands = rf"[\s{'.' if has_decimal_commas else ','}](?=\d{{3}}(?!\d))"
        numbers = [float(re.sub(thousands, "", unicodedata.normalize("NFKC", c)).replace(",", ".")) for c in cells]
        if len(numbers) in (2, 4) and all(map(math.isfinite, numbers)):
            return numbers
    raise LaconicError(f"“{' '.join(cells)[:60]}” is neither a point nor a box")
