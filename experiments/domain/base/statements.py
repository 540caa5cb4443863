"""Plain SQL for the game, where the ORM would take longer to build a query than the database takes to run it."""

import zlib
from collections.abc import Sequence
from functools import cache
from typing import Any
from weakref import WeakKeyDictionary

from django.db import DEFAULT_DB_ALIAS, connections
from django.utils import timezone

_prepared: WeakKeyDictionary[Any, set[str]] = WeakKeyDictionary()  # by the driver's connection


def run(sql: str, values: Sequence[Any]) -> list[tuple]:
    """The statement's rows. Postgres plans each text once for each connection, so no value may be written into it."""
    connection = connections[DEFAULT_DB_ALIAS]
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            prepare, sql = _prepare_and_execute(sql, len(values))
            known = _prepared.setdefault(connection.connection, set())
            if sql not in known:
                cursor.execute(prepare)
                known.add(sql)
        cursor.execute(sql, values)
        return cursor.fetchall() if cursor.description else []


def marks(values: Sequence[Any]) -> str:
    return ", ".join(["%s"] * len(values))


def now() -> Any:
    return connections[DEFAULT_DB_ALIAS].ops.adapt_datetimefield_value(timezone.now())


@cache
def _prepare_and_execute(sql: str, value_count: int) -> tuple[str, str]:
    name = f"statement_{zlib.crc32(sql.encode())}"
    numbered = sql % tuple(f"${number + 1}" for number in range(value_count))
    return f"PREPARE {name} AS {numbered}", f"EXECUTE {name}({marks(range(value_count))})"
