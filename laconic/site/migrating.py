"""Brings the database up to date while people may be playing."""

import logging
import time

from django.conf import settings
from django.core.files import locks
from django.core.management import call_command
from django.db import OperationalError, connection

from laconic.site.outages import postgres_code

logger = logging.getLogger(__name__)

LOCK_NOT_AVAILABLE = "55P03"


def migrate() -> None:
    """Commands that start together take turns, or both would try to make the same change."""
    with (settings.DATA_DIR / "migration.lock").open("w") as turn:
        locks.lock(turn, locks.LOCK_EX)
        _migrate_giving_way()


def _migrate_giving_way() -> None:
    """While Postgres waits to change a table, every other use of that table queues behind it.

    So behind a backup or a long export, a migration would stop the game. It gives way instead, and tries again."""
    if connection.vendor != "postgresql":
        call_command("migrate", verbosity=0)
        return
    connection.cursor().execute("SET lock_timeout = '100ms'")
    while not _migrated():
        logger.warning("A table that has to change is in use, perhaps by a backup or an export. Trying again.")
        time.sleep(2)
    connection.cursor().execute("RESET lock_timeout")


def _migrated() -> bool:
    try:
        call_command("migrate", verbosity=0)  # each migration is a transaction of its own
    except OperationalError as error:
        if postgres_code(error.__cause__) != LOCK_NOT_AVAILABLE:
            raise
        return False
    return True
