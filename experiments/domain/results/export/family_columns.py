"""Adds to a cross-test's tables which image each descendant comes from, so that nobody need take origins apart."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any

from experiments.models import Study
from laconic.bundle.codebook.columns import FAMILY
from laconic.bundle.codebook.machines import MACHINE_RESULTS
from laconic.bundle.codebook.people import TRIALS
from laconic.bundle.codebook.stimuli import MINIMAL_IMAGES
from laconic.bundle.table import Table
from laconic.core.descendants import split_origin

# Each table that gains them, with its column that holds the origin.
ORIGIN_COLUMNS = {TRIALS.name: "origin", MACHINE_RESULTS.name: "origin", MINIMAL_IMAGES.name: "observer"}


def widened(study: Study, table: Table) -> Table:
    if not _has_them(study, table):
        return table
    return replace(table, own_columns=[*table.own_columns, *FAMILY])


def added_to(study: Study, table: Table, rows: Iterator[tuple[Any, ...]]) -> Iterator[tuple[Any, ...]]:
    if not _has_them(study, table):
        return rows
    place, split = [column.name for column in table.columns].index(ORIGIN_COLUMNS[table.name]), cache(split_origin)
    return ((*row, *split(row[place])) for row in rows)


def _has_them(study: Study, table: Table) -> bool:
    return study.shows_descendants and table.name in ORIGIN_COLUMNS
