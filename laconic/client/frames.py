"""The site's tables as DataFrames: text as it was typed, and each column in its own type whatever it holds."""

from collections.abc import Callable, Mapping
from typing import IO, Any

import pandas as pd

from laconic.bundle.table import BOOLEAN, INTEGER, NUMBER, TEXT, TIME, WORD
from laconic.files.spreadsheet import unguarded

# Integers and booleans may be missing, so they have pandas's types that allow it.
DTYPES: dict[str, Any] = {INTEGER: "Int64", NUMBER: "float64", BOOLEAN: "boolean", TEXT: "string", WORD: "string"}


def from_csv(file: IO[bytes], types: Mapping[str, str], restore: Callable[[str], str] = unguarded) -> pd.DataFrame:
    """Only an empty cell is missing, so that an answer such as “None” stays an answer."""
    table = pd.read_csv(
        file,
        encoding="utf-8-sig",
        # pandas reads Int64 cell by cell. Floats are quick, and hold every count and id exactly.
        dtype={name: {INTEGER: "float64", NUMBER: "float64"}.get(kind, "string") for name, kind in types.items()},
        keep_default_na=False,
        na_values={name: ["", "NaN"] if kind == NUMBER else [""] for name, kind in types.items()},
    )
    for name, kind in types.items():
        column = table[name]
        if kind == TEXT:
            column = column.map({text: restore(text) for text in column.dropna().unique()})
        elif kind == BOOLEAN:
            column = column == "TRUE"
        table[name] = _typed(column, kind)
    return table


def from_rows(rows: list[Any], types: Mapping[str, str]) -> pd.DataFrame:
    """Each row is a list in the order of `types`, or a dict with those keys."""
    table = pd.DataFrame(rows, columns=list(types), dtype=object)
    for name, kind in types.items():
        table[name] = _typed(table[name], kind)
    return table


def _typed(column: pd.Series, kind: str) -> pd.Series:
    if kind == TIME:
        return pd.to_datetime(column.astype(object), utc=True, format="ISO8601").dt.as_unit("us")
    return column.astype(DTYPES.get(kind, object))
