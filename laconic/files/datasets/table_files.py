"""The tables among a data set's files: CSV, TSV, plain text, the sheets of a workbook, and JSON lines."""

import io
import json
import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from laconic.core.errors import LaconicError
from laconic.files.datasets.found import Skipped
from laconic.files.datasets.photo_index import PHOTO, PhotoIndex
from laconic.files.tables import MAX_LINE, NoHeader, Row, Table, check_text, plain_name, read_sheet, sheets_of

TABLE = re.compile(r"\.(csv|tsv|txt|xlsx|jsonl)$", re.IGNORECASE)
FILE = (
    "file", "file name", "fname", "file path", "path", "image", "image name", "image file", "image path", "image id",
    "photo", "img", "name", "id",
)  # fmt: skip
FILE_NAMES = [plain_name(name) for name in FILE]


class NamedTable(NamedTuple):
    name: str  # a workbook's sheet is "book.xlsx#sheet", if there are several
    columns: list[str]
    rows: list[Row]

    @property
    def has_header(self) -> bool:
        """Without one, the columns are called 1, 2, 3 and so on."""
        return self.columns != _numbered(len(self.columns))


def tables_in(name: str, data: bytes, index: PhotoIndex) -> Iterator[NamedTable | Skipped]:
    """Raises where the file may well be a table of the photos, and cannot be read."""
    sheets = sheets_of(io.BytesIO(data))
    for title, sheet in sheets.items():
        full_name = f"{name}#{title}" if len(sheets) > 1 else name
        try:
            is_json = name.lower().endswith(".jsonl")
            table = _json_lines(sheet) if is_json else read_sheet(sheet, [FILE], namer=partial(_column_names, index))
            if not table.rows:
                raise NoHeader("it has no rows")
            yield NamedTable(full_name, table.columns, table.rows)
        except LaconicError as error:
            if not isinstance(error, NoHeader) and _seems_to_name_photos(name, sheet):
                raise
            yield Skipped(full_name, f"not a table of labels: {error}")


def _seems_to_name_photos(name: str, sheet: bytes) -> bool:
    words = re.findall(r"[\w.-]+", sheet[:2000].decode(errors="ignore").replace("\0", ""))
    if name.lower().endswith(".txt"):  # mostly prose, which may mention anything
        return any(map(PHOTO.search, words[:1]))
    return any(PHOTO.search(word) or plain_name(word) in FILE_NAMES for word in words)


def _column_names(index: PhotoIndex, cells: list[str]) -> list[str]:
    is_header = any(plain_name(cell) in FILE_NAMES for cell in cells)
    is_data = any(map(PHOTO.search, cells)) or (not is_header and any(map(index.find, cells)))
    return _numbered(len(cells)) if is_data else cells


def _numbered(count: int) -> list[str]:
    return [str(number + 1) for number in range(count)]


def _json_lines(data: bytes) -> Table:
    check_text(data)
    places: dict[str, int] = {}
    rows = []
    for line, text in enumerate(io.TextIOWrapper(io.BytesIO(data), "utf-8-sig"), 1):
        if not text.strip():
            continue
        try:
            record = json.loads(text) if len(text) <= MAX_LINE else None
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise LaconicError(f"line {line} is not one JSON object of at most {MAX_LINE:,} characters")
        cells = {places.setdefault(_cell(key).lower(), len(places)): _cell(value) for key, value in record.items()}
        if len(places) > 1000:
            raise LaconicError(f"by line {line} it has more than 1,000 different keys")
        rows.append(Row(line, places, [cells.get(place, "") for place in range(len(places))]))
    return Table(list(places), rows)


def _cell(value: object) -> str:
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    text = "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    # JSON can spell characters that no database would store.
    return text.encode(errors="replace").decode().replace("\0", "?").strip()
