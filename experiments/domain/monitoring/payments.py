"""Who is owed what. A withdrawal deletes a person's answers, but not their place here."""

import re
from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal
from io import SEEK_END
from typing import IO, NamedTuple

from django.db.models import QuerySet, Sum

from experiments.domain.monitoring.watching import outcome_of
from experiments.domain.play.flags import flags_by_session
from experiments.models import Session, Study, Trial
from laconic.core.errors import LaconicError
from laconic.files.spreadsheet import csv_bytes

COLUMNS = "platform_id participant outcome started_at duration_seconds flags excluded withdrawn points bonus simulated"
LARGEST_BONUS_FILE = 10_000_000
CENT = Decimal("0.01")
# Participants type their own id into the link. One with a comma or a line break could name its own bonus.
PAYABLE_ID = re.compile(r"\w[\w.@-]*", re.ASCII)


class Payment(NamedTuple):
    session: Session
    outcome: str
    seconds: int
    flags: list[str]
    points: int
    bonus: Decimal


def payments(sessions: QuerySet[Session], rate: Decimal) -> list[Payment]:
    """The rate is the bonus for 100 points. Only a completed session that is not excluded earns one."""
    listed = list(sessions.defer("answers"))  # first, so that nobody is listed as finished with the points of earlier
    flags = flags_by_session(sessions)
    trials = Trial.objects.main().filter(session__in=sessions.values("pk"))
    totals = dict(trials.values_list("session").annotate(Sum("points")))
    found = []
    for session in listed:
        points = totals.get(session.pk, session.points_at_withdrawal)
        earning = max(0, points) if session.status == Session.Status.COMPLETED and not session.is_excluded else 0
        bonus = (rate * earning / 100).quantize(CENT, ROUND_HALF_UP)
        seconds = round(((session.finished_at or session.last_trial_at) - session.started_at).total_seconds())
        found.append(Payment(session, outcome_of(session), seconds, flags.get(session.pk, []), points, bonus))
    return found


def payment_list(study: Study, rows: Iterable[Payment]) -> bytes:
    return csv_bytes(
        COLUMNS.split(),
        (
            (
                session.platform_id,
                session.pk,
                outcome,
                session.started_at.isoformat(timespec="seconds"),
                seconds,
                "; ".join(flags),
                session.is_excluded,
                session.withdrawn_at is not None,
                points,
                amount,
                study.is_simulated,
            )
            for session, outcome, seconds, flags, points, amount in rows
        ),
    )


def not_yet_paid(rows: list[Payment], paid_files: Iterable[tuple[str, IO[bytes]]]) -> list[Payment]:
    """Leaves out whoever is in an earlier bonus file. A line that names nobody here might hide someone who was paid."""
    known = {row.session.platform_id for row in rows}
    paid: set[str] = set()
    for name, file in paid_files:
        if file.seek(0, SEEK_END) > LARGEST_BONUS_FILE:
            raise LaconicError(f"{name} is too large to be a bonus file.")
        file.seek(0)
        lines = file.read().decode("utf-8-sig", "replace").splitlines()
        ids = {number: found[0] for number, line in enumerate(lines, 1) if (found := PAYABLE_ID.search(line))}
        if not ids:
            raise LaconicError(f"{name} is empty.")
        for number, platform_id in ids.items():
            if platform_id not in known:
                raise LaconicError(
                    f"Line {number} of {name} does not start with the id of anybody in this study. "
                    "Choose the study's bonus files as they were downloaded."
                )
        paid.update(ids.values())
    return [row for row in rows if row.session.platform_id not in paid]


def bonus_file(rows: Iterable[Payment]) -> str:
    """Prolific's format: no header, and amounts in whole units of the currency."""
    return "".join(
        f"{row.session.platform_id},{row.bonus}\n"
        for row in rows
        if row.bonus and PAYABLE_ID.fullmatch(row.session.platform_id)
    )
