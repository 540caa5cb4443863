"""Which trial comes next."""

import json
import random
from collections import Counter
from itertools import product
from typing import NamedTuple

from django.db import DEFAULT_DB_ALIAS, transaction

from experiments.domain.base import named_sql, pictures, statements, store
from experiments.domain.play import conditions, earlier_studies, sessions
from experiments.domain.play.frames import opening_frames
from experiments.domain.play.preparation.steps import step_due
from experiments.domain.play.rules import Rules, rules_of
from experiments.models import Cell, Session, Study, Trial
from experiments.models.studies import UNREDUCED
from laconic.core.errors import LaconicError
from laconic.core.reductions import setting_from


class Met(NamedTuple):
    """A trial that the person has had."""

    role: str
    reduction: str
    origin: str
    condition: str
    outcome: str
    points: int


class Choice(NamedTuple):
    cell_id: int
    photo_id: int
    role: str
    reduction: str
    frames_json: str | None


class Progress(NamedTuple):
    position: int
    points: int


# In the model's order. Any other field is fetched if it is used.
SESSION_FIELDS = (
    *("id", "study_id", "token", "platform_id", "is_preview", "status", "condition", "is_excluded", "withdrawn_at"),
)
SESSION = f"SELECT {', '.join(SESSION_FIELDS)} FROM experiments_session WHERE token = %(token)s"
ROLE_AS_PLAYED = f"CASE c.role WHEN '{Cell.Role.ERASED}' THEN '{Cell.Role.MAIN}' ELSE c.role END"
MET_COLUMNS = named_sql.columns(
    Met._fields,
    role=ROLE_AS_PLAYED,
    reduction="c.reduction",
    origin="c.origin",
    condition="c.condition",
    outcome="t.outcome",
    points="t.points",
)
HISTORY = f"""
    SELECT {MET_COLUMNS}
    FROM experiments_trial t JOIN experiments_cell c ON c.id = t.cell_id WHERE t.session_id = %(session)s
"""
# The study's cells of one role that a person may still be shown, after all that they met in these sessions.
UNMET_CELLS = """
    experiments_cell WHERE study_id = %(study)s AND role = %(role)s
      AND photo_id NOT IN (SELECT photo_id FROM experiments_trial WHERE session_id IN (%(sessions)s))
      AND (item = '' OR item NOT IN (SELECT c.item FROM experiments_trial t
                                     JOIN experiments_cell c ON c.id = t.cell_id WHERE t.session_id IN (%(sessions)s)))
"""
# A photo without an item is an item of its own.
COUNT_UNMET = f"""
    SELECT COUNT(DISTINCT NULLIF(item, '')) + COUNT(DISTINCT CASE WHEN item = '' THEN photo_id END) FROM {UNMET_CELLS}
"""
CHOICE_COLUMNS = named_sql.columns(
    Choice._fields,
    cell_id="id",
    photo_id="photo_id",
    role="role",
    reduction="reduction",
    frames_json="CAST(frames AS TEXT)",
)
CANDIDATES = f"""
    SELECT {CHOICE_COLUMNS} FROM {UNMET_CELLS}
      AND (reduction NOT IN (%(failing)s) OR frames IS NOT NULL) AND photo_id NOT IN (%(lost)s)
"""
OF_REDUCTIONS, OF_LEVELS = "AND reduction IN (%(among)s)", "AND reduction || origin IN (%(among)s)"
OF_CONDITIONS = "AND reduction || condition IN (%(among)s)"
OF_LEVELS_AND_CONDITIONS = "AND reduction || origin || condition IN (%(among)s)"
LEAST_JUDGED, ANY_CANDIDATE = "ORDER BY taken, lottery LIMIT 1", "ORDER BY RANDOM() LIMIT 1"
BEGIN_TRIAL = """
    INSERT INTO experiments_trial (session_id, cell_id, photo_id, position, setting, bytes, started_at, last_action_at,
                                   outcome, answer, points, step, looked_ms, away_ms)
    VALUES (%(session)s, %(cell)s, %(photo)s, %(position)s, %(setting)s, %(bytes)s, %(now)s, %(now)s,
            '', '', 0, 0, 0, 0)
"""
TAKE_SLOT = "UPDATE experiments_cell SET taken = taken + 1, lottery = %(lottery)s WHERE id = %(cell)s"
NOTE_TRIAL = """
    UPDATE experiments_session SET main_trials_begun = main_trials_begun + %(main)s, last_trial_at = %(now)s
    WHERE id = %(session)s
"""


def next_trial(token: str, may_begin: bool = True) -> Progress | None:
    """Where the session stands, after beginning a trial if none is under way. None if it may not play.

    A session with nothing left to play is finished here, however late it comes."""
    study_id = _session(token).study_id
    with transaction.atomic():
        status = sessions.lock_study(study_id)
        session = _session(token)  # read again under the lock, as all that follows is
        if not sessions.is_playing(session):
            return None
        history = list(map(Met._make, named_sql.run(HISTORY, session=session.pk)))
        points = sum(met.points for met in history if met.role == Cell.Role.MAIN)
        if any(met.outcome == Trial.UNDER_WAY for met in history):
            return None if _is_too_late(session, status) else Progress(len(history) - 1, points)
        rules = rules_of(study_id, session.is_preview)
        if may_begin and not history and step_due(rules.study, session):
            return None
        choice = _choose(rules, session, history)
        if choice is None:
            sessions.finish(session)
            return None
        if _is_too_late(session, status):
            return None
        if may_begin:
            _begin(session, choice, len(history))
    return Progress(len(history), points)


def main_trials_for(study: Study, elsewhere: list[int]) -> int:
    """How many main trials a person gets, who has met the photos of these sessions in other studies.

    Only a cross-test can run short: of photos that are new to them, or because some of its images were erased."""
    if not study.source_id:
        return study.trials_per_person
    [(unmet,)] = named_sql.run(COUNT_UNMET, study=study.pk, role=str(Cell.Role.MAIN), sessions=elsewhere or None)
    return min(study.trials_per_person, unmet)


def _is_too_late(session: Session, study_status: str) -> bool:
    """Closing a study lets those inside finish, but not those who left and come back."""
    return study_status == Study.Status.CLOSED and session.last_trial_at < sessions.idle_since()


def _session(token: str) -> Session:
    if not (rows := named_sql.run(SESSION, token=token)):
        raise Session.DoesNotExist
    return Session.from_db(DEFAULT_DB_ALIAS, SESSION_FIELDS, rows[0])


def _choose(rules: Rules, session: Session, history: list[Met]) -> Choice | None:
    """A cell is given out only with its first frame, so that a lost photo or a failing plug-in stops nobody."""
    failing, lost = [""], [0]  # SQL has no empty list
    while choice := _next_cell(rules, session, history, failing, lost):
        if choice.frames_json:
            return choice
        cell = Cell.objects.select_related("photo", "study").get(pk=choice.cell_id)
        try:
            return choice._replace(frames_json=json.dumps(opening_frames(cell)))
        except store.LostPhoto:
            if pictures.are_all_missing():  # people wait for the store, as they would otherwise finish with no trials
                raise
            lost.append(choice.photo_id)
        except LaconicError:
            # A preview's researcher should see why.
            if session.is_preview or choice.reduction not in rules.study.plugin_reductions:
                raise
            failing.append(choice.reduction)
    return None


def _next_cell(
    rules: Rules, session: Session, history: list[Met], failing: list[str], lost: list[int]
) -> Choice | None:
    study = rules.study
    elsewhere = earlier_studies.session_ids(study, session.platform_id)
    # A preview takes no slots, so by the counts it would meet the same photos every time.
    order = ANY_CANDIDATE if session.is_preview else LEAST_JUDGED
    done = Counter(met.role for met in history)
    for role in _roles_due(study, session, done, main_trials_for(study, elsewhere)):
        avoided = [[session.pk, *elsewhere]]
        if role != Cell.Role.MAIN:  # it is not measured, so a photo from an earlier study is better than none
            avoided.append([session.pk])
        for session_ids, (clause, among) in product(avoided, _preferences(rules, session, role, history)):
            wanted = {"study": study.pk, "role": str(role), "among": among, "failing": failing, "lost": lost}
            if rows := named_sql.run(f"{CANDIDATES} {clause} {order}", sessions=session_ids, **wanted):
                return Choice._make(rows[0])
    return None


def _preferences(rules: Rules, session: Session, role: str, history: list[Met]) -> list[tuple[str, list[str]]]:
    """Which cells keep the person's trials balanced, best first: a clause of SQL, and its list of values."""
    own = [met for met in history if met.role == role]
    if rules.conditions and role == Cell.Role.MAIN:
        served = [conditions.Served(met.reduction + met.origin * bool(rules.levels), met.condition) for met in own]
        clause = OF_LEVELS_AND_CONDITIONS if rules.levels else OF_CONDITIONS
        return [(clause, among) for among in conditions.due(rules, session.condition, served)]
    if rules.study.shows_descendants and role == Cell.Role.MAIN:
        # Images without descendants leave some reductions with far fewer cells, and equal turns would waste trials.
        return [(OF_REDUCTIONS, [UNREDUCED, *rules.reductions])]
    had = Counter(met.reduction for met in own)
    fewest = min((had[reduction] for reduction in rules.reductions), default=0)
    due = [reduction for reduction in rules.reductions if had[reduction] == fewest]
    preferences = [(OF_REDUCTIONS, [UNREDUCED, *reductions]) for reductions in (due, rules.study.reductions)]
    if rules.levels and role == Cell.Role.MAIN:
        preferences.insert(0, (OF_LEVELS, _levels_due(rules, history)))
    return preferences


def _levels_due(rules: Rules, history: list[Met]) -> list[str]:
    """Those that the person has had least, of any reduction: one with more levels gets more trials."""
    had = Counter((met.reduction, met.origin) for met in history if met.role == Cell.Role.MAIN)
    fewest = min(had[level] for level in rules.levels)
    return ["".join(level) for level in rules.levels if had[level] == fewest]


def _roles_due(study: Study, session: Session, done: Counter[str], main_trials: int) -> list[str]:
    """The roles that the next trial may have, best first."""
    main, catch = done[Cell.Role.MAIN], done[Cell.Role.CATCH]
    # One catch trial falls somewhere in each equal part of the session, at places that differ between people.
    within_part = random.Random(f"{session.token}{catch}").random()
    catch_at = (catch + within_part) * main_trials / max(1, study.catch_trials)
    due = {
        Cell.Role.PRACTICE: done[Cell.Role.PRACTICE] < study.practice_trials and not main,
        Cell.Role.CATCH: catch < study.catch_trials and main >= catch_at,
        Cell.Role.MAIN: main < main_trials,
    }
    return [role for role, is_due in due.items() if is_due]


def _begin(session: Session, choice: Choice, position: int) -> None:
    assert choice.frames_json
    values, size = json.loads(choice.frames_json)[0]
    named_sql.run_all(
        [BEGIN_TRIAL, NOTE_TRIAL, TAKE_SLOT] if sessions.takes_slots(session) else [BEGIN_TRIAL, NOTE_TRIAL],
        session=session.pk,
        cell=choice.cell_id,
        photo=choice.photo_id,
        position=position,
        setting=str(setting_from(values)),
        bytes=size,
        main=int(choice.role == Cell.Role.MAIN),
        lottery=random.random(),
        now=statements.now(),
    )
