"""Plain SQL for the game, where the ORM would take longer to build a query than the database takes to run it."""

import zlib
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from django.db import DEFAULT_DB_ALIAS, DataError, NotSupportedError, ProgrammingError, connections
from django.utils import timezone

T = TypeVar("T")

_prepared: WeakKeyDictionary[Any, set[str]] = WeakKeyDictionary()  # by the driver's connection
_is_preparing = ContextVar("is_preparing", default=False)


def with_prepared(work: Callable[[], T]) -> T:
    """Runs work that is safe to repeat. Postgres plans each of its statements only once for each connection.

    A prepared statement fails once a migration has changed the type of a column that it uses. The work is then done
    again without them, and they are prepared afresh the next time."""
    connection = connections[DEFAULT_DB_ALIAS]
    if connection.vendor != "postgresql":
        return work()
    token = _is_preparing.set(True)
    try:
        return work()
    except (DataError, NotSupportedError, ProgrammingError):
        if connection.in_atomic_block:  # the caller's transaction has failed, and nothing more can run in it
            raise
        connection.close()  # which discards its prepared statements
    finally:
        _is_preparing.reset(token)
    return work()


def run(sql: str, values: Sequence[Any]) -> list[tuple]:
    """The statement's rows. Its text may be prepared, so no value may be written into it."""
    connection = connections[DEFAULT_DB_ALIAS]
    with connection.cursor() as cursor:
        if _is_preparing.get():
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
