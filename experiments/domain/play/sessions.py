"""How sessions end, or stop counting. Each of these keeps the cells' counts of judgements true."""

from datetime import datetime, timedelta

from django.db import connection, transaction
from django.db.models import F, QuerySet, Sum
from django.utils import timezone

from experiments.domain.base import statements, wiping
from experiments.domain.play import erasing
from experiments.domain.play.flags import flags_by_session, has_failed_checks
from experiments.models import Cell, PlatformList, Session, Study, Trial

IDLE_LIMIT = timedelta(minutes=30)


def idle_since() -> datetime:
    return timezone.now() - IDLE_LIMIT


def lock_study(study_id: int) -> str:
    """Make whoever else would change the study's counts wait for this transaction. Returns its status."""
    lock = " FOR NO KEY UPDATE" if connection.vendor == "postgresql" else ""  # SQLite's transactions lock everything
    if not (rows := statements.run("SELECT status FROM experiments_study WHERE id = %s" + lock, [study_id])):
        raise Study.DoesNotExist
    return rows[0][0]


def finish(session: Session) -> None:
    session.status = Session.Status.FAILED_CHECKS if has_failed_checks(session) else Session.Status.COMPLETED
    session.finished_at = timezone.now()
    session.save(update_fields=["status", "finished_at"])


def is_playing(session: Session) -> bool:
    return session.status == Session.Status.PLAYING and not session.withdrawn_at


@transaction.atomic
def screen_out(session: Session, why: str) -> None:
    """Only before the first trial, so somebody who is screened out holds no slot."""
    if is_playing(locked(session)) and not session.trials.exists():
        session.status, session.screen_out, session.condition = Session.Status.SCREENED_OUT, why, ""
        session.save(update_fields=["status", "screen_out", "condition"])


def points(session: Session) -> int:
    return session.trials.scored().aggregate(total=Sum("points", default=0))["total"]


def abandon_idle_trials() -> None:
    """Give back the slots of people who have gone. One who returns carries on with the next trial."""
    abandon(Trial.objects.filter(last_action_at__lt=idle_since()))


def abandon(trials: QuerySet[Trial]) -> None:
    """Ends those that are under way, and gives back their slots."""
    trials = trials.filter(outcome=Trial.UNDER_WAY)
    for trial in trials.select_related("session"):
        with transaction.atomic():
            session = locked(trial.session)
            # Filtered again: its person may have acted just now.
            if trials.filter(pk=trial.pk).update(outcome=Trial.Outcome.ABANDONED):
                _count(session, Cell.objects.filter(pk=trial.cell_id), -1)


@transaction.atomic
def exclude(session: Session, reason: str, note: str = "") -> None:
    """The reason is one of Session.Reason, and is published. The note stays private."""
    _count(locked(session), _judged_cells(session), -1)
    session.is_excluded, session.exclusion_reason, session.exclusion_note = True, reason, note
    session.save(update_fields=["is_excluded", "exclusion_reason", "exclusion_note"])


@transaction.atomic
def include(session: Session) -> None:
    if locked(session).is_excluded:
        session.is_excluded, session.exclusion_reason, session.exclusion_note = False, "", ""
        session.save(update_fields=["is_excluded", "exclusion_reason", "exclusion_note"])
        _count(session, _judged_cells(session), +1)


@transaction.atomic
def withdraw(session: Session) -> None:
    """Deletes the person's answers and what was made from them, and keeps only what paying them needs."""
    if locked(session).withdrawn_at:
        return
    # Locked, so that no action lands between the deletions.
    has_trials = bool(list(session.trials.select_for_update().values("pk")))
    session.flags_at_withdrawal = flags_by_session(Session.objects.filter(pk=session.pk)).get(session.pk, [])
    session.points_at_withdrawal = points(session)
    images = set(session.trials.main().filter(outcome=Trial.Outcome.RIGHT).values_list("cell", "setting"))
    _count(session, _judged_cells(session), -1)
    session.trials.all().delete()
    has_told = session.measurements.all().delete()[0] or session.answers
    session.answers, session.tally, session.withdrawn_at = [], None, timezone.now()
    session.group = session.condition = ""
    session.save()
    if has_trials and not session.is_preview:
        erasing.erase_images(session.study, images)
        erasing.discard_results(session.study)
    if (has_trials or has_told) and not session.is_preview:
        wiping.ask_for_wipe()


@transaction.atomic
def forget_platform_id(session: Session) -> None:
    """After this, nothing in the study says who the person was."""
    platform_id = locked(session).platform_id
    if listed := PlatformList.objects.filter(study=session.study_id).first():
        listed.statuses.pop(platform_id.lower(), None)
        listed.save(update_fields=["statuses"])
    session.platform_id = session.exclusion_note = ""
    session.save(update_fields=["platform_id", "exclusion_note"])
    wiping.ask_for_wipe()


def takes_slots(session: Session) -> bool:
    return not (session.is_preview or session.is_excluded)


def locked(session: Session) -> Session:
    """Read afresh, under its study's lock."""
    lock_study(session.study_id)
    session.refresh_from_db()
    return session


def _judged_cells(session: Session) -> QuerySet[Cell]:
    return Cell.objects.filter(pk__in=session.trials.exclude(outcome=Trial.Outcome.ABANDONED).values("cell"))


def _count(session: Session, cells: QuerySet[Cell], change: int) -> None:
    if takes_slots(session):
        cells.update(taken=F("taken") + change)
