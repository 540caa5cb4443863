"""The one reader of users' tables: CSV, TSV or .xlsx, as people type them and spreadsheets save them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import IO, NamedTuple

from laconic.core.errors import LaconicError
from laconic.files import workbooks

MAX_BYTES = 128 * 2**20  # Kaggle's table of ImageNet's training boxes has 23 MB
MAX_ROWS = 2_000_000
MAX_LINE = 250_000  # characters
HEADER_WITHIN = 50  # lines from the top
SEPARATORS = "\t,;|"

Column = str | tuple[str, ...]
# Looks at a table's first row. If that is data, it gives names for the columns of a table without a header. It gives
# the same cells back to accept them as a header that lacks the required names, and None to accept neither.
Namer = Callable[[list[str]], list[str] | None]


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


class Table(NamedTuple):
    columns: list[str]  # lower-cased
    rows: list[Row]


class _Start(NamedTuple):
    """The line where a table begins."""

    line: int
    separator: str
    cells: list[str]


def read_table(
    file: Path | IO[bytes], required: Sequence[Column], optional: Sequence[Column] = (), namer: Namer | None = None
) -> list[Row]:
    """The rows under the first line that names every required column.

    A tuple gives a column's spellings, of which the first is its key in each row. Spellings match whatever their
    letter case, spaces, hyphens and underscores. Every other named column is kept too.
    """
    tables, refusals = {}, []
    for name, sheet in sheets_of(file).items():
        try:
            tables[name] = read_sheet(sheet, required, optional, namer)
        except NoHeader as error:
            refusals.append(error)
    if len(tables) > 1:
        raise LaconicError(f"the sheets {' and '.join(map(repr, tables))} each hold such a table: keep only one")
    if not tables:
        raise refusals[0]
    return next(iter(tables.values())).rows


def sheets_of(file: Path | IO[bytes]) -> dict[str, bytes]:
    """A workbook's sheets by name, as TSV. Any other file is one sheet without a name."""
    if isinstance(file, Path):
        with file.open("rb") as opened:
            return sheets_of(opened)
    data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise LaconicError(f"the table is larger than {MAX_BYTES // 2**20} MB")
    return workbooks.sheets(data, MAX_BYTES, MAX_ROWS) if workbooks.is_workbook(data) else {"": data}


def read_sheet(
    sheet: bytes, required: Sequence[Column], optional: Sequence[Column] = (), namer: Namer | None = None
) -> Table:
    check_text(sheet)
    start, header = _start_and_header(sheet, required, namer)
    places = _places(header, start.line)
    columns = list(places)
    _add_spellings(places, [*required, *optional])
    lines = chain(islice(_lines(sheet), start.line - 1, None), ["\n", "\n"])
    reader = csv.reader(lines, delimiter=start.separator, skipinitialspace=True)
    rows: list[Row] = []
    line = start.line
    try:
        for raw in reader:
            cells = [cell.strip() for cell in raw]
            if any(cells[len(header) :]):
                raise LaconicError(
                    f"line {line} has more cells than the {len(header)} of line {start.line}: "
                    f"put quotes round any text that holds {start.separator!r}"
                )
            # Files joined end to end repeat their header, and one copied out of Markdown ends with its fence.
            if any(cells) and cells not in (header, ["```"]):
                rows.append(Row(line, places, cells))
            if len(rows) > MAX_ROWS:
                raise LaconicError(f"the table has more than {MAX_ROWS:,} rows")
            last_line, last_cells, line = line, raw, start.line + reader.line_num
    except csv.Error as error:
        raise LaconicError(f"line {line} cannot be read ({error}): is a quotation mark left open?") from error
    # The reader runs an open quote to the end of the file, where it swallows the blank lines that were added above.
    if last_cells:
        raise LaconicError(f"line {last_line} opens a quotation mark that is never closed")
    return Table(columns, rows)


def check_text(data: bytes) -> None:
    try:
        data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise LaconicError(f'line {line} is not UTF-8 text: save the table as "CSV UTF-8"') from error
    if b"\0" in data:  # which no database would store
        line = data.count(b"\n", 0, data.index(b"\0")) + 1
        raise LaconicError(f'line {line} holds a NUL character: save the table as "CSV UTF-8"')


def plain_name(column: str) -> str:
    """A column's name as it is compared: File_Name is filename."""
    return re.sub(r"[\s_-]+", "", column).lower()


def _lines(sheet: bytes) -> Iterator[str]:
    text = io.TextIOWrapper(io.BytesIO(sheet), "utf-8-sig", newline="")
    for number, line in enumerate(iter(lambda: text.readline(MAX_LINE + 1), ""), 1):
        if len(line) > MAX_LINE:
            raise LaconicError(f"line {number} is longer than the limit of {MAX_LINE:,} characters")
        yield line


def _start_and_header(sheet: bytes, required: Sequence[Column], namer: Namer | None) -> tuple[_Start, list[str]]:
    top = list(islice(_lines(sheet), HEADER_WITHIN))
    first = _first_full_row(top) if namer else None
    names = namer(first.cells) if namer and first else None
    # A row of data may hold a column's name by chance, as "a.jpg,photo" does.
    if first and names and names != first.cells:
        return first, names
    try:
        start = _find_header(top, required)
    except NoHeader:
        if not (first and names):
            raise
        start = first
    return start, start.cells


def _first_full_row(lines: list[str]) -> _Start | None:
    """The first line that has as many cells as most have. Spaces part cells only where nothing else does."""
    for separators in (SEPARATORS, " "):
        starts = [
            _Start(number, separator, cells)
            for separator in separators
            for number, line in enumerate(lines, 1)
            if len(cells := _split(line, separator)) > 1 and any(cells)
        ]
        for shape, count in Counter((start.separator, len(start.cells)) for start in starts).most_common(1):
            if 2 * count >= sum(1 for line in lines if line.strip()):
                alike = [start for start in starts if (start.separator, len(start.cells)) == shape]
                # A spreadsheet pads a title with empty cells.
                return next((start for start in alike if sum(map(bool, start.cells)) > 1), alike[0])
    return None


def _find_header(lines: list[str], required: Sequence[Column]) -> _Start:
    nearest: tuple[int, Sequence[Column]] = 0, required
    for number, line in enumerate(lines, 1):
        # A single column shows no separator, and gets the first: its text may hold commas, but hardly tabs.
        splits = {separator: _split(line, separator) for separator in SEPARATORS}
        for separator, cells in sorted(splits.items(), key=lambda split: -len(split[1])):
            names = {plain_name(cell) for cell in cells}
            missing = [column for column in required if names.isdisjoint(map(plain_name, _spellings(column)))]
            if any(cells) and not missing:
                return _Start(number, separator, cells)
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


def _places(header: list[str], line: int) -> dict[str, int]:
    places: dict[str, int] = {}
    for place, name in enumerate(header):
        if name and places.setdefault(name.lower(), place) != place:
            raise LaconicError(f"the header on line {line} has two columns named {name!r}")
    return places


def _add_spellings(places: dict[str, int], known: Sequence[Column]) -> None:
    by_plain_name = {plain_name(name): name for name in places}
    for spellings in map(_spellings, known):
        found = [by_plain_name[plain] for plain in map(plain_name, spellings) if plain in by_plain_name]
        if found:
            places[spellings[0].lower()] = places[found[0]]


def _spellings(column: Column) -> tuple[str, ...]:
    return (column,) if isinstance(column, str) else column
