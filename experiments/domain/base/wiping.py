"""Deleted rows linger in a database's files, in free space and in its log. This clears them out."""

from datetime import timedelta

from django.db import OperationalError, connection, transaction
from django.utils import timezone

from experiments.domain.base import jobs
from experiments.models import Job, Session

# Rewriting shuts everybody out for a moment, so it waits until nobody has played for this long.
QUIET = timedelta(minutes=30)
PATIENCE_MS = 50  # players queue behind a wipe that waits for a long reader, so it soon gives up
WIPE = {"database": True}
# Whatever holds a participant's answers, or something made from them.
TABLES = """
    session measurement trial action cell crossverdict ladderscores chatreply report reportfile platformlist receipt job
"""


def ask_for_wipe(delay: timedelta = timedelta(0)) -> None:
    """One waiting job serves any number of erasures."""
    due_at = timezone.now() + delay
    waiting = Job.objects.filter(kind=Job.Kind.TIDY, status=Job.Status.QUEUED, payload=WIPE)
    if not waiting.exists():
        jobs.enqueue([Job(kind=Job.Kind.TIDY, payload=WIPE, due_at=due_at)])
    else:
        waiting.filter(due_at__gt=due_at).update(due_at=due_at)
        transaction.on_commit(jobs.wake_a_worker)


def is_quiet() -> bool:
    return not Session.objects.filter(last_trial_at__gte=timezone.now() - QUIET).exists()


def wipe(rewrite: bool) -> bool:
    """Does what disturbs nobody, and if asked rewrites the tables too. True if they are now rewritten."""
    if connection.in_atomic_block:
        return False  # neither database does this inside a transaction
    try:
        return (_wipe_sqlite if connection.vendor == "sqlite" else _wipe_postgres)(rewrite)
    except OperationalError as error:
        if "lock" not in str(error):
            raise
        return False


def _wipe_sqlite(rewrite: bool) -> bool:
    """Deleting has overwritten the rows (secure_delete), but the log has older copies, and so may a page's slack."""
    with connection.cursor() as cursor:
        (usual_ms,) = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute(f"PRAGMA busy_timeout = {PATIENCE_MS}")
        try:
            if rewrite:
                cursor.execute("VACUUM")
            is_busy, *_ = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {usual_ms}")
    return rewrite and not is_busy


def _wipe_postgres(rewrite: bool) -> bool:
    if not rewrite:
        return False
    with connection.cursor() as cursor:
        # A rewrite keeps deleted rows that an open snapshot, such as a backup's, can still see.
        cursor.execute(
            "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
            " AND backend_type = 'client backend' AND backend_xmin IS NOT NULL AND xact_start < now() - interval '1s'"
        )
        if cursor.fetchone():
            return False
        cursor.execute(f"SET lock_timeout = {PATIENCE_MS}")
        try:
            for table in TABLES.split():
                cursor.execute(f"VACUUM (FULL, ANALYZE) experiments_{table}")
        finally:
            cursor.execute("RESET lock_timeout")
    return True
