"""The table of actions. It runs to millions of rows, so the database writes its lines, and Python passes them on."""

from collections.abc import Iterator
from tempfile import TemporaryFile

from django.db import connection

from experiments.models import Study
from laconic.bundle.table import TIME_LENGTH, TRUTH, Lines
from laconic.files.spreadsheet import ROWS_AT_ONCE, csv_lines, guarded

QUERY = """
    SELECT {fields}
    FROM experiments_session s
    JOIN experiments_trial t ON t.session_id = s.id
    JOIN experiments_action a ON a.trial_id = t.id
    WHERE s.study_id = %s AND NOT s.is_preview
    ORDER BY {order}
"""
# Our fields are CSV already, and COPY cannot be told not to quote. So it quotes with this, which is then deleted.
# No class name holds a control character, be it this or a line break.
NO_QUOTE = b"\x1f"


def action_lines(study: Study) -> Iterator[Lines]:
    choice, parameters = _choice_as_csv(study)
    # In the codebook's order. A stored setting is six numbers with commas between them, and so is six fields.
    fields = ["s.id", "t.position", "a.step", "a.kind", choice, "a.setting", "a.bytes", "a.looked_ms", "a.away_ms"]
    fields += ["a.display_size", "a.pixel_ratio"]
    read = _copy if connection.vendor == "postgresql" else _select
    ending = f",{TRUTH[study.is_simulated]}\r\n".encode()
    for piece in read(fields, [*parameters, study.pk]):
        yield Lines(piece.count(b"\n"), piece.replace(b"\n", ending))


def _copy(fields: list[str], parameters: list[str | int]) -> Iterator[bytes]:
    order = "(s.id << 32) + (t.position << 16) + a.step"  # Postgres sorts one number faster than three
    query = QUERY.format(fields=", ".join([*fields, "date_trunc('second', a.at::timestamp)"]), order=order)
    with connection.cursor() as cursor, TemporaryFile() as file:
        copy = cursor.mogrify(f"COPY ({query}) TO STDOUT (FORMAT csv, QUOTE %s)", [*parameters, NO_QUOTE.decode()])
        with connection.wrap_database_errors:
            cursor.copy_expert(copy, file)
        file.seek(0)
        while piece := file.read(2**18):
            yield piece.translate(None, NO_QUOTE)


def _select(fields: list[str], parameters: list[str | int]) -> Iterator[bytes]:
    line = " || ',' || ".join([*fields, f"substr(a.at, 1, {TIME_LENGTH}) || char(10)"])
    with connection.cursor() as cursor:
        cursor.execute(QUERY.format(fields=line, order="s.id, t.position, a.step"), parameters)
        while rows := cursor.fetchmany(ROWS_AT_ONCE):
            yield "".join([line for (line,) in rows]).encode()


def _choice_as_csv(study: Study) -> tuple[str, list[str]]:
    """SQL and its parameters. A choice is a move or one of the study's classes, and few of those need any escaping."""
    fields = {
        name: csv_lines([[guarded(name)]]).decode().removesuffix("\r\n") for name in study.class_set.mapping().names
    }
    changed = [(name, field) for name, field in fields.items() if field != name]
    if not changed:
        return "a.choice", []
    return f"CASE a.choice {'WHEN %s THEN %s ' * len(changed)}ELSE a.choice END", [x for pair in changed for x in pair]
