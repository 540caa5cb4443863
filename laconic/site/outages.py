"""Tells trouble with the server apart from a fault in the code."""

import errno
from enum import StrEnum

from django.db import InterfaceError, OperationalError


class Outage(StrEnum):
    FULL_DISK = "The disk is full"
    DATABASE = "The database is not answering"
    STORE = "The photo store is not answering"


def postgres_code(error: BaseException | None) -> str | None:
    """Of an error of psycopg 2, or of psycopg 3, which Django prefers wherever it is installed."""
    return getattr(error, "pgcode", None) or getattr(error, "sqlstate", None)


def outage_behind(error: BaseException | None) -> Outage | None:
    """Looks at what led to the error too, since a rollback on a full disk may fail with an error of its own."""
    if error is None:
        return None
    if (
        (isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT))
        or getattr(error, "sqlite_errorname", None) in ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE")
        or postgres_code(error) == "53100"
    ):
        return Outage.FULL_DISK
    if type(error).__module__.startswith("botocore."):  # by name, since importing it is slow
        return Outage.STORE
    if earlier := outage_behind(error.__cause__ if error.__suppress_context__ else error.__context__):
        return earlier
    is_bad_query = getattr(error.__cause__, "sqlite_errorname", None) == "SQLITE_ERROR"
    return Outage.DATABASE if isinstance(error, OperationalError | InterfaceError) and not is_bad_query else None


def describe_outage(error: BaseException | None) -> str | None:
    """One line for whoever runs the site, or None if this is no outage."""
    reason = str(error).strip().partition("\n")[0]
    return f"{outage}: {reason}" if (outage := outage_behind(error)) else None
