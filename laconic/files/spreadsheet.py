"""The one writer of CSV: users' text stays text when a spreadsheet opens it, and can be read back exactly."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

# Without it, Excel takes UTF-8 for the local code page. pandas and R skip it.
BYTE_ORDER_MARK = "\ufeff"
ROWS_AT_ONCE = 1000

# Where a cell may begin. Where lists are written with semicolons, Excel splits there, and at any line break.
_CELL_START = r"(?:^|(?<=[;\r\n]))"
# What starts a formula, even after spaces or quotes. The apostrophe is here so that escaping can be undone.
_FORMULA = r"""(?='|(?:[^\S\r\n]|")*[=+\-@＝＋－＠])"""
_TO_ESCAPE = re.compile(rf"^(?=[\t\r\n])|{_CELL_START}{_FORMULA}")
_ESCAPE = re.compile(rf"^'(?=[\t\r\n])|{_CELL_START}'{_FORMULA}")

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|tember|t|ober|ember)?"
_NUMBER_OR_DATE = re.compile(rf"(?=\D*\d)(?:[\d\s.,:/%$€£()+\-et]|[ap]m|{_MONTH})++", re.IGNORECASE)
_PLAIN_NUMBER = re.compile(r"(?=.{1,15}\Z)(?:0|[1-9]\d*)(?:\.\d*[1-9])?", re.ASCII)  # which comes back as it was
_NO_TEXT = re.compile(r"None|NA|[Nn]/[Aa]|NULL|null|NaN|nan|<NA>|(?i:true|false|inf|infinity)|(?:1\.)?#[A-Z].*")


def escaped(text: str) -> str:
    """The text, with an apostrophe wherever a spreadsheet would start a formula."""
    return _TO_ESCAPE.sub("'", text)


def unescaped(text: str) -> str:
    return _ESCAPE.sub("", text)


def guarded(text: str) -> str:
    """Escaped, and also kept from being taken for a number, a date or a missing value, as 007, 3-4 and None are."""
    safe = escaped(text)
    misread = _NO_TEXT.fullmatch(text) or (_NUMBER_OR_DATE.fullmatch(text) and not _PLAIN_NUMBER.fullmatch(text))
    return f"'{safe}" if misread and not safe.startswith("'") else safe


def unguarded(text: str) -> str:
    return re.sub(f"{_CELL_START}'", "", text)


def csv_chunks(header: Sequence[str], rows: Iterable[Iterable[object]], delimiter: str = ",") -> Iterator[bytes]:
    """A CSV file, piece by piece. Give numbers as numbers: a string that starts with a minus is escaped.

    None and NaN are empty cells, and booleans are TRUE and FALSE, which pandas, R and Excel all read as such.
    """
    yield BYTE_ORDER_MARK.encode() + csv_lines([map(_cell, header)], delimiter)
    remaining = iter(rows)
    while batch := list(islice(remaining, ROWS_AT_ONCE)):
        yield csv_lines((map(_cell, row) for row in batch), delimiter)


def csv_bytes(header: Sequence[str], rows: Iterable[Iterable[object]], delimiter: str = ",") -> bytes:
    return b"".join(csv_chunks(header, rows, delimiter))


def csv_lines(rows: Iterable[Iterable[object]], delimiter: str = ",") -> bytes:
    """Rows whose text is escaped already."""
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows(rows)
    return out.getvalue().encode()


def _cell(value: object) -> object:
    if isinstance(value, str):
        return escaped(value)
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    return value if value == value else None
