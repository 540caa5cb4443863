"""Writes a study's tables. Each is written whole before any of it is sent, so its size and row count are known."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import IO

from experiments.domain.base.snapshot import snapshot
from experiments.domain.monitoring.watching import participants
from experiments.domain.results.export import machines, model_vs_human, people, stimuli
from experiments.domain.results.export.actions import action_lines
from experiments.domain.results.export.extra_columns import Extra, extras_of
from experiments.models import Action, Study
from laconic.bundle.codebook import TABLES
from laconic.bundle.codebook.people import ACTIONS, MODEL_VS_HUMAN
from laconic.bundle.table import Row, Table
from laconic.files.spreadsheet import csv_bytes

ROWS: dict[str, Callable[[Study], Iterator[Row]]] = {
    "sessions": people.sessions,
    "trials": people.trials,
    "answers": people.answers,
    "measurements": people.measurements,
    "machine_results": machines.results,
    "machine_scores": machines.frame_scores,
    "class_scores": machines.class_scores,
    "search_paths": machines.paths,
    "observers": machines.observers,
    "prompts": machines.prompts,
    "chat_replies": machines.chat_replies,
    "minimal_images": stimuli.images,
    "verdicts": stimuli.verdicts,
    "frames": stimuli.frames,
    "photos": stimuli.photos,
    "model_vs_human": model_vs_human.trials,
}


def tables_of(study: Study) -> dict[str, Table]:
    shows_one_frame, extras = not study.traits.has_ladders, extras_of(study)
    return {
        name: _widened(table, extras)
        for name, table in TABLES.items()
        if shows_one_frame or table is not MODEL_VS_HUMAN
    }


def write_table(study: Study, table: Table, file: IO[bytes]) -> int:
    """Returns the number of rows under the header."""
    count, extras = 0, extras_of(study)
    table = _widened(TABLES[table.name], extras)
    file.write(csv_bytes([column.name for column in table.columns], []))
    with snapshot():
        if table.name == ACTIONS.name:
            pieces = action_lines(study)
        else:
            pieces = table.lines(_rows(study, table, extras), study.is_simulated)
        for lines in pieces:
            file.write(lines.csv)
            count += lines.rows
    return count


def _widened(table: Table, extras: list[Extra]) -> Table:
    added = [column for extra in extras if table.name in extra.keys for column in extra.columns]
    return replace(table, own_columns=[*table.own_columns, *added])


def _rows(study: Study, table: Table, extras: list[Extra]) -> Iterator[Row]:
    own = [extra for extra in extras if table.name in extra.keys]
    for row in ROWS[table.name](study):
        for extra in own:
            row |= extra.values(row[extra.keys[table.name]])
        yield row


def stem(study: Study) -> str:
    """How the study's downloads are named."""
    return f"{study.slug}-simulated" if study.is_simulated and "simulated" not in study.slug else study.slug


def table_file_name(study: Study, table: Table, rows: int) -> str:
    """The count travels with the file, so that a copy that was cut short shows. CSV has no other place for it."""
    return f"{stem(study)}-{table.name}-{rows}-rows.csv"


def row_counts(study: Study) -> dict[str, int]:
    """Of the tables whose rows the database can count."""
    trials = people.trials_of(study)
    return {
        "sessions": participants(study).count(),
        "trials": trials.count(),
        "actions": Action.objects.filter(trial__in=trials).count(),
        "machine_results": machines.scores_of(study).count(),
    }
