"""The sheets of an .xlsx workbook as TSV, so that one reader serves every kind of table."""

import csv
import datetime
import io
import warnings
import zipfile
from collections.abc import Iterable

from laconic.core.errors import LaconicError

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLD_EXCEL))


def sheets(data: bytes, max_bytes: int, max_rows: int) -> dict[str, bytes]:
    """The visible sheets by name. A row of a sheet is the same line of its text, and a formula gives its last value."""
    from openpyxl import load_workbook  # slow to import

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > max_bytes:
                raise LaconicError(f"the workbook unpacks to more than {max_bytes // 2**20} MB: save it as CSV")
        with warnings.catch_warnings(action="ignore"):  # about styles and drop-down lists, which are not read
            book = load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
            texts: dict[str, bytes] = {}
            for sheet in book.worksheets:
                if sheet.sheet_state == "visible":
                    sheet.reset_dimensions()  # the size that a file states may be wrong
                    room = max_bytes - sum(map(len, texts.values()))
                    texts[sheet.title] = _tsv(sheet.iter_rows(values_only=True), room, max_rows)
            return texts or {"": b""}
    except LaconicError:
        raise
    except Exception as error:  # openpyxl has no error of its own for a damaged file
        raise LaconicError('it is damaged, or no .xlsx workbook: save it as .xlsx or as "CSV UTF-8"') from error


def _tsv(rows: Iterable[tuple[object, ...]], max_bytes: int, max_rows: int) -> bytes:
    writer = csv.writer(text := io.StringIO(), delimiter="\t")
    for number, row in enumerate(rows):
        writer.writerow(map(_text, row))
        if number > max_rows or text.tell() > max_bytes:
            raise LaconicError(f"the workbook is past the limit of {max_rows:,} rows or its size: save it as CSV")
    return text.getvalue().encode()


def _text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        value = value.date()
    return " ".join(str(value).splitlines())
