"""Letting people into a study, or back into their session."""

from django.db import transaction
from django.utils import timezone

from experiments.domain.play import capacity, conditions, earlier_studies, sessions
from experiments.domain.play.assignment import main_trials_for
from experiments.models import Session, Study

TURNED_BACK = (Session.Status.NO_CONSENT, Session.Status.SCREENED_OUT)


class TurnedAway(Exception):
    """Its argument says why: the study's status, "full", "seen_before" or "no_group"."""


def preview(study: Study) -> Session:
    session = Session(study=study, is_preview=True)
    conditions.assign(session)
    session.save()
    return session


def earlier_session(study: Study, platform_id: str, key: str = "") -> Session | None:
    """Ids that differ only by case are one person. Older data may hold a session for each spelling: both resume."""
    found = study.sessions.filter(platform_id__iexact=platform_id).order_by("pk") if platform_id else ()
    best = min(found, key=lambda one: (one.may_start_again, one.platform_id != platform_id), default=None)
    return best or (study.sessions.filter(key=key).first() if key else None)


def is_returning(study: Study, platform_id: str, key: str = "") -> bool:
    earlier = earlier_session(study, platform_id, key)
    return earlier is not None and not earlier.may_start_again


def check_room(study: Study, platform_id: str) -> None:
    """Raises TurnedAway unless a newcomer may start."""
    if study.status != Study.Status.OPEN:
        raise TurnedAway(study.status)
    if capacity.is_full(study):
        raise TurnedAway("full")
    earlier = earlier_studies.sessions_of(study, platform_id)
    # Withdrawal deleted the record of what they saw, so any photo might be one of them.
    if any(one.withdrawn_at for one in earlier) or not main_trials_for(study, [one.pk for one in earlier]):
        raise TurnedAway("seen_before")


def group_from_link(study: Study, typed: str) -> str:
    """As the researcher spelt it. Where there are groups, a newcomer without one could be in no comparison."""
    for group in study.link_groups:
        if group.casefold() == typed.strip().casefold():
            return group
    if study.link_groups:
        raise TurnedAway("no_group")
    return ""


def enrol(
    study: Study,
    key: str,
    platform_id: str,
    status: str = Session.Status.PLAYING,
    group: str = "",
    screen_out: str = Session.ScreenOut.EQUIPMENT,
) -> str:
    """Start or resume a session, or record that the person turned back. Returns the secret that opens its page.

    The key comes with the form, so sending the form twice makes one session."""
    sessions.abandon_idle_trials()
    with transaction.atomic():
        study.status = sessions.lock_study(study.pk)
        session = earlier_session(study, platform_id, key)
        if session and not session.may_start_again:
            return session.key if session.key == key else session.token
        if status == Session.Status.PLAYING or study.status != Study.Status.OPEN:
            check_room(study, platform_id)
        group = group_from_link(study, group)
        if session:  # it starts afresh, since whoever has the platform id now gets its private key
            session.measurements.all().delete()
        session = session or Session(study=study)
        session.answers, session.screen_out = [], screen_out if status == Session.Status.SCREENED_OUT else ""
        session.key, session.status, session.platform_id = key, status, platform_id
        session.started_at = session.last_trial_at = timezone.now()
        session.consent_version = study.consent_version if status == Session.Status.PLAYING else ""
        session.group = group
        if status == Session.Status.PLAYING:
            conditions.assign(session)
        session.save()
        return key
