"""Which trial comes next."""

import json
import random
from collections import Counter
from typing import NamedTuple

from django.db import DEFAULT_DB_ALIAS, transaction
from django.db.models import Q, QuerySet

from experiments.domain.base import statements, store
from experiments.domain.play import sessions
from experiments.domain.play.frames import ensure_frames
from experiments.domain.play.rules import Rules, rules_of
from experiments.models import Cell, Session, Study, Trial
from experiments.models.studies import UNREDUCED
from laconic.core.ladder import void
from laconic.core.reductions import Setting

# In the model's order. Any other field is fetched if it is used.
SESSION_FIELDS = ("id", "study_id", "token", "platform_id", "is_preview", "status", "is_excluded", "withdrawn_at")
SESSION = f"SELECT {', '.join(SESSION_FIELDS)} FROM experiments_session WHERE token = %s"
HISTORY = """
    SELECT c.role, c.reduction, t.outcome, t.points
    FROM experiments_trial t JOIN experiments_cell c ON c.id = t.cell_id WHERE t.session_id = %s
"""
LEAST_JUDGED = """
    SELECT id, photo_id, role, CAST(frames AS TEXT) FROM experiments_cell
    WHERE study_id = %s AND role = %s AND reduction IN ({reductions})
      AND photo_id NOT IN (SELECT photo_id FROM experiments_trial WHERE session_id IN ({sessions}))
    ORDER BY {order} LIMIT 1
"""
BEGIN_TRIAL = """
    INSERT INTO experiments_trial (session_id, cell_id, photo_id, position, setting, bytes, started_at, last_action_at,
                                   outcome, answer, points, step, looked_ms, away_ms)
    VALUES (%s, %s, %s, %s, %s, %s, %s, %s, '', '', 0, 0, 0, 0)
"""
TAKE_SLOT = "UPDATE experiments_cell SET taken = taken + 1, lottery = %s WHERE id = %s"
NOTE_TRIAL = """
    UPDATE experiments_session SET main_trials_begun = main_trials_begun + %s, last_trial_at = %s WHERE id = %s
"""


class Met(NamedTuple):
    role: str
    reduction: str
    outcome: str
    points: int


class Choice(NamedTuple):
    cell_id: int
    photo_id: int
    role: str
    frames_json: str | None


class Progress(NamedTuple):
    position: int
    points: int


def next_trial(token: str) -> Progress | None:
    """Where the session stands, after beginning a trial if none is under way. None once there is no more to play."""
    study_id = _session(token).study_id
    with transaction.atomic():
        status = sessions.lock_study(study_id)
        session = _session(token)  # read again under the lock, as all that follows is
        if session.status != Session.Status.PLAYING or session.withdrawn_at or is_too_late(session, status):
            return None
        history = [Met(*row) for row in statements.run(HISTORY, [session.pk])]
        points = sum(met.points for met in history if met.role == Cell.Role.MAIN)
        if any(met.outcome == Trial.UNDER_WAY for met in history):
            return Progress(len(history) - 1, points)
        choice = _choose(rules_of(study_id, session.is_preview), session, history)
        if choice is None:
            sessions.finish(session)
            return None
        _begin(session, choice, len(history))
    return Progress(len(history), points)


def is_too_late(session: Session, study_status: str) -> bool:
    """Closing a study lets those inside finish, but not those who left and come back."""
    return study_status == Study.Status.CLOSED and session.last_trial_at < sessions.idle_since()


def sessions_elsewhere(study: Study, platform_id: str) -> QuerySet[Session]:
    """A cross-test participant's sessions in its source, and in other cross-tests of that."""
    related = Study.objects.filter(Q(pk=study.source_id) | Q(source=study.source_id)).exclude(pk=study.pk)
    return Session.objects.filter(study__in=related, platform_id=platform_id)


def _session(token: str) -> Session:
    if not (rows := statements.run(SESSION, [token])):
        raise Session.DoesNotExist
    return Session.from_db(DEFAULT_DB_ALIAS, SESSION_FIELDS, rows[0])


def _choose(rules: Rules, session: Session, history: list[Met]) -> Choice | None:
    study, session_ids = rules.study, [session.pk]
    if study.source_id and session.platform_id:
        session_ids += sessions_elsewhere(study, session.platform_id).values_list("pk", flat=True)
    # A preview takes no slots, so by the counts it would meet the same photos every time.
    order = "RANDOM()" if session.is_preview else "taken, lottery"
    for role in _roles_due(study, session, Counter(met.role for met in history)):
        had = Counter(met.reduction for met in history if met.role == role)
        fewest = min((had[reduction] for reduction in rules.reductions), default=0)
        due = [reduction for reduction in rules.reductions if had[reduction] == fewest]
        for reductions in ([UNREDUCED, *due], [UNREDUCED, *rules.reductions]):
            marks = {"reductions": statements.marks(reductions), "sessions": statements.marks(session_ids)}
            values = [study.pk, str(role), *reductions, *session_ids]
            if rows := statements.run(LEAST_JUDGED.format(order=order, **marks), values):
                return Choice(*rows[0])
    return None


def _roles_due(study: Study, session: Session, done: Counter[str]) -> list[str]:
    """The roles that the next trial may have, best first."""
    main, catch = done[Cell.Role.MAIN], done[Cell.Role.CATCH]
    # One catch trial falls somewhere in each equal part of the session, at places that differ between people.
    within_part = random.Random(f"{session.token}{catch}").random()
    catch_at = (catch + within_part) * study.trials_per_person / max(1, study.catch_trials)
    due = {
        Cell.Role.PRACTICE: done[Cell.Role.PRACTICE] < study.practice_trials and not main,
        Cell.Role.CATCH: catch < study.catch_trials and main >= catch_at,
        Cell.Role.MAIN: main < study.trials_per_person,
    }
    return [role for role, is_due in due.items() if is_due]


def _begin(session: Session, choice: Choice, position: int) -> None:
    setting, size = _first_frame(choice)
    now = statements.now()
    statements.run(BEGIN_TRIAL, [session.pk, choice.cell_id, choice.photo_id, position, str(setting), size, now, now])
    if sessions.takes_slots(session):
        statements.run(TAKE_SLOT, [random.random(), choice.cell_id])
    statements.run(NOTE_TRIAL, [int(choice.role == Cell.Role.MAIN), now, session.pk])


def _first_frame(choice: Choice) -> tuple[Setting, int]:
    if choice.frames_json:
        values, size = json.loads(choice.frames_json)[0]
        return Setting(*values), size
    cell = Cell.objects.select_related("photo").get(pk=choice.cell_id)
    if cell.reduction == UNREDUCED:
        return ensure_frames(cell)[0]
    # The worker has not come to this ladder. Everybody needs the lock, so the rest of it is rendered afterwards.
    setting = void(cell.photo.size, cell.reduction)
    return setting, len(store.render_png(cell.photo.digest, setting))
