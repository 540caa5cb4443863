"""Which trial comes next."""

import random
from collections import Counter
from typing import NamedTuple

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from experiments.domain import runs, store
from experiments.domain.frames import ensure_frames
from experiments.domain.rules import Rules, rules_of
from experiments.models import Cell, Session, Study, Trial
from experiments.models.studies import UNREDUCED
from laconic.core.ladder import void


class Met(NamedTuple):
    photo: int
    role: str
    reduction: str
    outcome: str
    points: int


class Progress(NamedTuple):
    position: int
    points: int


def next_trial(token: str) -> Progress | None:
    """Where the run stands, with a trial under way, begun now if need be. None once there is nothing more to play."""
    with transaction.atomic():
        status = runs.lock_study(Session.objects.values_list("study", flat=True).get(token=token))
        session = Session.objects.get(token=token)  # read under the lock, as all that follows is
        if session.status != Session.Status.PLAYING or session.withdrawn_at or is_too_late(session, status):
            return None
        fields = ("photo", "cell__role", "cell__reduction", "outcome", "points")
        history = [Met(*row) for row in session.trials.values_list(*fields)]
        points = sum(met.points for met in history if met.role == Cell.Role.MAIN)
        if any(met.outcome == Trial.UNDER_WAY for met in history):
            return Progress(len(history) - 1, points)
        cell = _choose(rules_of(session.study_id, session.is_preview), session, history)
        if cell is None:
            runs.finish(session)
            return None
        _begin(session, cell, len(history))
    return Progress(len(history), points)


def is_too_late(session: Session, study_status: str) -> bool:
    """Closing a study lets those inside finish, but not those who left and come back."""
    return study_status == Study.Status.CLOSED and session.last_trial_at < runs.idle_since()


def met_elsewhere(study: Study, platform_id: str) -> QuerySet:
    """The photos that a cross-test's participant has met in its source, or in another cross-test of it."""
    related = Study.objects.filter(Q(pk=study.source_id) | Q(source=study.source_id)).exclude(pk=study.pk)
    return Trial.objects.filter(session__study__in=related, session__platform_id=platform_id).values("photo")


def _choose(rules: Rules, session: Session, history: list[Met]) -> Cell | None:
    study = rules.study
    unmet = Cell.objects.filter(study=study).exclude(photo__in=[met.photo for met in history])
    if study.source_id and session.platform_id:
        unmet = unmet.exclude(photo__in=met_elsewhere(study, session.platform_id))
    # A preview takes no slots, so by the counts it would meet the same photos every time.
    unmet = unmet.select_related("photo").order_by(*(["?"] if session.is_preview else ["taken", "lottery"]))
    for role in _roles_due(study, session, Counter(met.role for met in history)):
        had = Counter(met.reduction for met in history if met.role == role)
        fewest = min((had[reduction] for reduction in rules.reductions), default=0)
        due = [UNREDUCED, *(reduction for reduction in rules.reductions if had[reduction] == fewest)]
        if cell := unmet.filter(role=role, reduction__in=due).first() or unmet.filter(role=role).first():
            return cell
    return None


def _roles_due(study: Study, session: Session, done: Counter[str]) -> list[str]:
    """The roles that the next trial may have, best first."""
    main, catch = done[Cell.Role.MAIN], done[Cell.Role.CATCH]
    # One catch trial falls somewhere in each equal part of the run, at places that differ between people.
    within_part = random.Random(f"{session.token}{catch}").random()
    catch_at = (catch + within_part) * study.trials_per_person / max(1, study.catch_trials)
    due = {
        Cell.Role.PRACTICE: done[Cell.Role.PRACTICE] < study.practice_trials and not main,
        Cell.Role.CATCH: catch < study.catch_trials and main >= catch_at,
        Cell.Role.MAIN: main < study.trials_per_person,
    }
    return [role for role, is_due in due.items() if is_due]


def _begin(session: Session, cell: Cell, position: int) -> None:
    if cell.frames is None and cell.reduction != UNREDUCED:
        # The worker has not come to this ladder. Everybody needs the lock, so the rest of it is rendered afterwards.
        setting = void(cell.photo.size, cell.reduction)
        size = len(store.render_png(cell.photo.digest, setting))
    else:
        setting, size = ensure_frames(cell)[0]
    Trial.objects.create(
        session=session, cell=cell, photo=cell.photo, position=position, setting=str(setting), bytes=size
    )
    if runs.takes_slots(session):
        Cell.objects.filter(pk=cell.pk).update(taken=F("taken") + 1, lottery=random.random())
    session.main_trials_begun += cell.role == Cell.Role.MAIN
    session.last_trial_at = timezone.now()
    session.save(update_fields=["main_trials_begun", "last_trial_at"])
