"""Who is owed what. A withdrawal deletes a person's answers, but not their place here."""

from decimal import ROUND_HALF_UP, Decimal
from operator import itemgetter
from typing import NamedTuple

from django.db.models import QuerySet

from experiments.domain.monitoring.platform_list import statuses_of
from experiments.domain.monitoring.watching import outcome_of, participants
from experiments.domain.play.flags import Conduct, Flag, conduct
from experiments.models import Bonus, Session, Study
from laconic.files.spreadsheet import csv_bytes

COLUMNS = (
    *("platform_id", "participant", "outcome", "started_at", "duration_seconds", "flags", "excluded", "withdrawn"),
    *("points", "bonus", "simulated", "bonus_paid", "platform_status"),
)
CENT = Decimal("0.01")


class Payment(NamedTuple):
    session: Session
    outcome: str
    seconds: int
    flags: list[Flag]
    points: int
    bonus: Decimal


def payments(sessions: QuerySet[Session], rate: Decimal) -> list[Payment]:
    """The rate is the bonus for 100 points. Only a completed session that was not excluded by hand earns one."""
    # First, so that nobody is listed as finished with the points of earlier.
    listed = list(sessions.defer("answers", "tally", "flags_at_withdrawal", "token", "key"))
    conduct_of, found = conduct(sessions), []
    for session in listed:
        points, flags = conduct_of.get(session.pk) or Conduct(0, [])
        earning = max(0, points) if session.status == Session.Status.COMPLETED and not session.forfeits_bonus else 0
        bonus = (rate * earning / 100).quantize(CENT, ROUND_HALF_UP)
        ended_at = session.answered_at or session.finished_at or session.last_trial_at
        seconds = round((ended_at - session.started_at).total_seconds())
        found.append(Payment(session, outcome_of(session), seconds, flags, points, bonus))
    return found


def payment_list(study: Study, rate: Decimal) -> bytes:
    statuses = statuses_of(study)
    paid = dict(Bonus.objects.filter(file__study=study, file__paid_at__isnull=False).values_list("session", "amount"))

    def line(row: Payment) -> dict[str, object]:
        session = row.session
        status = "" if statuses is None else statuses.get(session.platform_id.lower(), "not listed") or "listed"
        return {
            "platform_id": session.platform_id,
            "participant": session.pk,
            "outcome": row.outcome,
            "started_at": session.started_at.isoformat(timespec="seconds"),
            "duration_seconds": row.seconds,
            "flags": "; ".join(map(str, row.flags)),
            "excluded": session.is_excluded,
            "withdrawn": session.withdrawn_at is not None,
            "points": row.points,
            "bonus": row.bonus,
            "simulated": study.is_simulated,
            "bonus_paid": paid.get(session.pk),
            "platform_status": status,
        }

    lines = map(line, payments(participants(study).order_by("pk"), rate))
    return csv_bytes(COLUMNS, map(itemgetter(*COLUMNS), lines))
