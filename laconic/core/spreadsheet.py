"""The one writer of CSV: users' text stays text when a spreadsheet opens it, and can be read back exactly."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

# Without it, Excel takes UTF-8 for the local code page. pandas and R skip it.
BYTE_ORDER_MARK = "\ufeff"
ROWS_AT_ONCE = 1000

# What starts a formula, even after spaces. The apostrophe is here so that escaping can be undone.
_RISKY_START = re.compile(r"['\t\r\n]|\s*[=+\-@＝＋－＠]")


def escaped(text: str) -> str:
    """The text, after an apostrophe if a spreadsheet would run it as a formula."""
    return f"'{text}" if _RISKY_START.match(text) else text


def unescaped(text: str) -> str:
    return text[1:] if text.startswith("'") and _RISKY_START.match(text, 1) else text


def csv_chunks(header: Sequence[str], rows: Iterable[Iterable[object]], delimiter: str = ",") -> Iterator[bytes]:
    """A CSV file, piece by piece. Give numbers as numbers: a string that starts with a minus is escaped.

    None and NaN are empty cells, and booleans are TRUE and FALSE, which pandas, R and Excel all read as such.
    """
    yield BYTE_ORDER_MARK.encode() + _lines([header], delimiter)
    remaining = iter(rows)
    while batch := list(islice(remaining, ROWS_AT_ONCE)):
        yield _lines(batch, delimiter)


def csv_bytes(header: Sequence[str], rows: Iterable[Iterable[object]], delimiter: str = ",") -> bytes:
    return b"".join(csv_chunks(header, rows, delimiter))


def _lines(rows: Iterable[Iterable[object]], delimiter: str) -> bytes:
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows(map(_cell, row) for row in rows)
    return out.getvalue().encode()


def _cell(value: object) -> object:
    if isinstance(value, str):
        return escaped(value)
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    return value if value == value else None
