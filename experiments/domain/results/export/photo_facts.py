"""Adds the photos' items and attributes, as they were when the study opened, to the tables about photos."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count
from typing import Any

from experiments.models import Study
from laconic.bundle.codebook.machines import MACHINE_RESULTS
from laconic.bundle.codebook.people import TRIALS
from laconic.bundle.codebook.stimuli import MINIMAL_IMAGES, PHOTOS
from laconic.bundle.table import TEXT, Column, Table

WIDENED = {table.name: table for table in (PHOTOS, TRIALS, MACHINE_RESULTS, MINIMAL_IMAGES)}
ITEM = Column("item", TEXT, "Photos of one item are versions of one picture. Nobody met an item twice.")


class FactColumns:
    """A study whose photos have neither gets no more columns."""

    def __init__(self, study: Study) -> None:
        cells = study.cells.exclude(item="", attributes={}).values_list("photo", "item", "attributes", named=True)
        photos = list(cells.distinct())
        names = sorted({name for photo in photos for name in photo.attributes})
        has_items = any(photo.item for photo in photos)
        self.columns = [ITEM] * has_items + _attribute_columns(names)
        self._values = {
            photo.photo: (*[photo.item] * has_items, *(photo.attributes.get(name, "") for name in names))
            for photo in photos
        }

    def widened(self, table: Table) -> Table:
        if table.name not in WIDENED or not self.columns:
            return table
        return replace(table, own_columns=[*WIDENED[table.name].own_columns, *self.columns])

    def added_to(self, table: Table, rows: Iterable[tuple[Any, ...]]) -> Iterator[tuple[Any, ...]]:
        if table.name not in WIDENED or not self.columns:
            return iter(rows)
        place, empty = [column.name for column in table.columns].index("photo"), ("",) * len(self.columns)
        return ((*row, *self._values.get(row[place], empty)) for row in rows)


def _attribute_columns(names: list[str]) -> list[Column]:
    return [
        Column(column, TEXT, f"The photo's attribute “{name}”, as it was when the study opened.")
        for column, name in column_names("attribute_", names).items()
    ]


def column_names(prefix: str, attributes: list[str]) -> dict[str, str]:
    """Each with its attribute. Named so that R and pandas take them as they are, and so that none is one of ours."""
    columns: dict[str, str] = {}
    for name in attributes:
        stem = prefix + re.sub(r"\W+", "_", name).strip("_")
        columns[next(each for n in count(1) if (each := stem if n == 1 else f"{stem}_{n}") not in columns)] = name
    return columns
