"""Puts a backup's rows into the database quickly. Plain SQL, since bulk_create() would stamp auto_now fields anew."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from django.db import connection, transaction
from django.db.models import (
    BooleanField,
    CharField,
    DateTimeField,
    Field,
    FloatField,
    IntegerField,
    JSONField,
    Model,
    TextField,
)

FOREIGN_KEYS = """
    SELECT conrelid::regclass::text, quote_ident(conname), pg_get_constraintdef(oid)
    FROM pg_constraint WHERE contype = 'f' AND conrelid = ANY(%s::regclass[])
"""


@contextmanager
def loading(models: list[type[Model]]) -> Iterator[None]:
    """One transaction, at whose end the foreign keys are checked. So the tables can come in any order."""
    with transaction.atomic(), connection.cursor() as cursor:
        keys = []
        if connection.vendor == "postgresql":  # which checks a new key in one query, but an existing one row by row
            cursor.execute("SET CONSTRAINTS ALL IMMEDIATE")  # a table with checks pending cannot be altered
            cursor.execute(FOREIGN_KEYS, [[model._meta.db_table for model in models]])
            keys = cursor.fetchall()
        for table, name, _ in keys:
            cursor.execute(f"ALTER TABLE {table} DROP CONSTRAINT {name}")
        yield
        for table, name, definition in keys:
            cursor.execute(f"ALTER TABLE {table} ADD CONSTRAINT {name} {definition}")


def insert(model: type[Model], columns: list[str], line: bytes) -> int:
    """Adds the rows of a line of JSON, and returns how many there were."""
    by_name, quote = {field.attname: field for field in model._meta.concrete_fields}, connection.ops.quote_name
    fields = [by_name[column] for column in columns]
    start = f"INSERT INTO {quote(model._meta.db_table)} ({', '.join(quote(str(f.column)) for f in fields)})"
    with connection.cursor() as cursor:
        if values := _read_by_postgres(fields, line):
            cursor.execute(f"{start} SELECT {values} FROM jsonb_array_elements(%s::jsonb) AS item", [line.decode()])
            return cursor.rowcount
        rows = json.loads(line)
        for index, field in enumerate(fields):
            if convert := _converter(field):
                for row in rows:
                    row[index] = None if row[index] is None else convert(row[index])
        marks, size = f"({', '.join(['%s'] * len(fields))})", connection.ops.bulk_batch_size(fields, rows) or 1
        for at in range(0, len(rows), size):
            batch = rows[at : at + size]
            cursor.execute(f"{start} VALUES {', '.join([marks] * len(batch))}", [each for row in batch for each in row])
        return len(rows)


def _read_by_postgres(fields: list[Field], line: bytes) -> str | None:
    """SQL for the values of a row, `item`, if Postgres can read this line as it is."""
    if connection.vendor != "postgresql" or b"NaN" in line or b"Infinity" in line:  # which only Python's JSON has
        return None
    values = []
    for index, field in enumerate(getattr(field, "target_field", field) for field in fields):
        if isinstance(field, CharField | TextField):
            values.append(f"item->>{index}")  # not cast, which would cut a long text short instead of refusing it
        elif isinstance(field, JSONField):
            values.append(f"NULLIF(item->{index}, 'null')")
        elif isinstance(field, BooleanField | DateTimeField | FloatField | IntegerField):
            values.append(f"(item->>{index})::{field.rel_db_type(connection)}")
        else:
            return None
    return ", ".join(values)


def _converter(field: Field) -> Callable[[Any], Any] | None:
    """From a value in JSON to one for the database's driver, where the two differ."""
    plain = BooleanField | CharField | FloatField | IntegerField | TextField
    if isinstance(getattr(field, "target_field", field), plain):
        return None
    database = transaction.get_connection()  # `connection` is a proxy, and slow to ask once a value
    if isinstance(field, DateTimeField) and database.vendor == "sqlite":
        return _as_sqlite_time
    return lambda value: field.get_db_prep_save(field.to_python(value), database)


def _as_sqlite_time(text: str) -> str:
    """A backup's times are in UTC, and SQLite's are the same text without the offset."""
    if datetime.fromisoformat(text).utcoffset():
        raise ValueError(f"{text} is not in UTC")
    return text.removesuffix("+00:00")
