"""Tells trouble with the server apart from a fault in the code."""

import errno
from enum import StrEnum

from django.db import InterfaceError, OperationalError


class Outage(StrEnum):
    FULL_DISK = "The disk is full"
    DATABASE = "The database is not answering"


def outage_behind(error: BaseException | None) -> Outage | None:
    """Looks at what led to the error too, since a rollback on a full disk may fail with an error of its own."""
    if error is None:
        return None
    if (
        (isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT))
        or getattr(error, "sqlite_errorname", None) in ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE")
        or getattr(error, "pgcode", None) == "53100"
    ):
        return Outage.FULL_DISK
    earlier = outage_behind(error.__cause__ or error.__context__)
    return earlier or (Outage.DATABASE if isinstance(error, OperationalError | InterfaceError) else None)
