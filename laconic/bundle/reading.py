"""Opens a bundle, and reads its tables back, with their text exactly as it was typed."""

import csv
import re
import zipfile
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from laconic.bundle.codebook.columns import SIX
from laconic.bundle.package import DESCRIPTOR
from laconic.bundle.table import BOOLEAN, INTEGER, NUMBER, TEXT, Row, Table
from laconic.core.errors import LaconicError
from laconic.core.reductions import AnySetting, Grade, Setting, is_reproducible
from laconic.files.spreadsheet import unguarded

Folder = Path | zipfile.Path

_INNER_PATH = re.compile(r"[\w-][\w.-]*(/[\w-][\w.-]*)*")
_READERS: dict[str, Callable[[str], Any]] = {
    INTEGER: lambda text: int(text) if text else None,
    NUMBER: lambda text: float(text) if text else None,
    BOOLEAN: {"TRUE": True, "FALSE": False}.get,
    TEXT: unguarded,
}


def read_rows(folder: Folder, table: Table) -> Iterator[Row]:
    readers = {column.name: _READERS.get(column.type, str) for column in table.columns}
    with (folder / table.file_name).open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file, restval=""):
            # An earlier version's bundle lacks the columns that came later.
            yield {name: read(row.get(name, "")) for name, read in readers.items()}


def setting_of(row: Row) -> AnySetting:
    if row.get("graded_level") is not None:
        return Grade(row["reduction"], row["graded_level"], row["plugin_version"])
    return Setting(*(row[column.name] for column in SIX))


def plugin_frame_file(row: Row) -> str:
    """Where a bundle keeps the image of a row of frames or of a path. Empty if it can be rendered from the photo."""
    if is_reproducible(setting_of(row)):
        return ""
    return f"plugin-frames/{row['photo']}/{row['reduction']}/{row['graded_level']:g}.png".replace("+", "")


def open_bundle(path: Path) -> Folder:
    """A zip, or the folder that it was unpacked to. Either may have gained a folder around its files."""
    top: Folder = path if path.is_dir() else zipfile.Path(path)
    for folder in chain([top], top.iterdir()):
        if folder.is_dir() and (folder / DESCRIPTOR).exists():
            return folder
    raise LaconicError(f"{path} is not a bundle: it has no {DESCRIPTOR}.")


def member(folder: Folder, name: str) -> Folder:
    """A file that the bundle itself names, and which therefore may not lead out of it."""
    if not _INNER_PATH.fullmatch(name):
        raise LaconicError(f"The bundle names a file outside itself: {name!r}")
    return folder / name
