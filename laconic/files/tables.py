"""The one reader of users' tables: CSV or TSV, as people type them and spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import IO

from laconic.core.errors import LaconicError

MAX_BYTES = 128 * 2**20  # Kaggle's table of ImageNet's training boxes has 23 MB
MAX_ROWS = 2_000_000
HEADER_WITHIN = 50  # lines from the top
SEPARATORS = "\t,;|"

Column = str | tuple[str, ...]


class NoHeader(LaconicError):
    """No line names the required columns: it may be a table of something else."""


class Row(Mapping[str, str]):
    """Stripped text by lower-cased column name. `line` is where the row starts in its file."""

    __slots__ = ("_cells", "_places", "line")

    def __init__(self, line: int, places: dict[str, int], cells: list[str]) -> None:
        self.line, self._places, self._cells = line, places, cells

    def __getitem__(self, column: str) -> str:
        place = self._places[column]
        return self._cells[place] if place < len(self._cells) else ""

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)

    def __repr__(self) -> str:
        return f"Row({self.line}, {dict(self)})"


def read_table(file: Path | IO[bytes], required: Sequence[Column], optional: Sequence[Column] = ()) -> list[Row]:
    """The rows under the first line that names every required column.

    A tuple gives a column's spellings, of which the first is its key in each row. Spellings match whatever their
    letter case, spaces, hyphens and underscores. Every other named column is kept too.
    """
    lines = io.StringIO(_text(file), newline="")
    header_line, separator, header = _find_header(lines, required)
    places = _places(header, [*required, *optional], header_line)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows: list[Row] = []
    line = header_line + 1
    try:
        for raw in reader:
            cells = [cell.strip() for cell in raw]
            if any(cells[len(header) :]):
                raise LaconicError(
                    f"line {line} has more cells than the header's {len(header)}: "
                    f"put quotes round any text that holds {separator!r}"
                )
            # Files joined end to end repeat their header, and one copied out of Markdown ends with its fence.
            if any(cells) and cells not in (header, ["```"]):
                rows.append(Row(line, places, cells))
            if len(rows) > MAX_ROWS:
                raise LaconicError(f"the table has more than {MAX_ROWS:,} rows")
            last, line = (line, raw), header_line + reader.line_num + 1
    except csv.Error as error:
        raise LaconicError(f"line {line} cannot be read ({error}): is a quotation mark left open?") from error
    # The reader runs an open quote to the end of the file, where it swallows the blank line that _text added.
    if last[1]:
        raise LaconicError(f"line {last[0]} opens a quotation mark that is never closed")
    return rows


def _text(file: Path | IO[bytes]) -> str:
    if isinstance(file, Path):
        with file.open("rb") as opened:
            return _text(opened)
    data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise LaconicError(f"the table is larger than {MAX_BYTES // 2**20} MB")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise LaconicError(f'line {line} is not UTF-8 text: save the table as "CSV UTF-8"') from error
    if "\0" in text:  # which no database would store
        line = text.count("\n", 0, text.index("\0")) + 1
        raise LaconicError(f'line {line} holds a NUL character: save the table as "CSV UTF-8"')
    return text + "\n\n"


def _find_header(lines: Iterator[str], required: Sequence[Column]) -> tuple[int, str, list[str]]:
    """Reads up to and including the header, and gives its line number, separator and cells."""
    nearest: tuple[int, Sequence[Column]] = 0, required
    for number, line in enumerate(islice(lines, HEADER_WITHIN), 1):
        # A single column shows no separator, and gets the first: its text may hold commas, but hardly tabs.
        splits = {separator: _split(line, separator) for separator in SEPARATORS}
        for separator, cells in sorted(splits.items(), key=lambda split: -len(split[1])):
            names = {_plain(cell) for cell in cells}
            missing = [column for column in required if names.isdisjoint(map(_plain, _spellings(column)))]
            if any(cells) and not missing:
                return number, separator, cells
            if len(missing) < len(nearest[1]):
                nearest = number, missing
    number, lacking = nearest
    wanted = " and ".join("a column named " + " or ".join(map(repr, _spellings(column)[:3])) for column in lacking)
    if number:
        raise NoHeader(f"the header on line {number} needs {wanted}")
    raise NoHeader(f"found no header in the first {HEADER_WITHIN} lines: the table needs {wanted or 'one'}")


def _split(line: str, separator: str) -> list[str]:
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]
    except csv.Error:
        return []


def _places(header: list[str], known: Sequence[Column], line: int) -> dict[str, int]:
    places: dict[str, int] = {}
    for place, name in enumerate(header):
        if name and places.setdefault(name.lower(), place) != place:
            raise LaconicError(f"the header on line {line} has two columns named {name!r}")
    by_plain_name = {_plain(name): name for name in places}
    for spellings in map(_spellings, known):
        found = [by_plain_name[plain] for plain in map(_plain, spellings) if plain in by_plain_name]
        if found:
            places[spellings[0].lower()] = places[found[0]]
    return places


def _spellings(column: Column) -> tuple[str, ...]:
    return (column,) if isinstance(column, str) else column


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name).lower()
