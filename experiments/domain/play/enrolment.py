"""Letting people into a study, or back into their session."""

from django.db import transaction
from django.db.models import F, Sum
from django.utils import timezone

from experiments.domain.play import sessions
from experiments.domain.play.assignment import sessions_elsewhere
from experiments.models import Session, Study

TURNED_BACK = (Session.Status.NO_CONSENT, Session.Status.SCREENED_OUT)


class TurnedAway(Exception):
    """Its argument says why: the study's status, "full", or "seen_before"."""


def preview(study: Study) -> Session:
    return Session.objects.create(study=study, is_preview=True)


def earlier_session(study: Study, platform_id: str) -> Session | None:
    return study.sessions.filter(platform_id=platform_id).first() if platform_id else None


def check_room(study: Study, platform_id: str) -> None:
    """Raises TurnedAway unless a newcomer may start."""
    if study.status != Study.Status.OPEN:
        raise TurnedAway(study.status)
    if is_full(study):
        raise TurnedAway("full")
    if study.source and platform_id:
        earlier = sessions_elsewhere(study, platform_id)
        unmet = study.cells.main().exclude(photo__trials__session__in=earlier)
        # Withdrawal deleted the record of what they saw, so any photo might be one of them.
        if earlier.exclude(withdrawn_at=None).exists() or not unmet.exists():
            raise TurnedAway("seen_before")


def is_full(study: Study) -> bool:
    """Whether the people now playing will give all the judgements that are still wanted."""
    if study.judgements_wanted is None:
        return False
    short = study.cells.main().filter(taken__lt=study.judgements_wanted)
    wanted = short.aggregate(total=Sum(study.judgements_wanted - F("taken"), default=0))["total"]
    playing = study.sessions.filter(
        status=Session.Status.PLAYING,
        last_trial_at__gte=sessions.idle_since(),
        is_preview=False,
        is_excluded=False,
        withdrawn_at=None,
    )
    promised = playing.aggregate(total=Sum(study.trials_per_person - F("main_trials_begun"), default=0))["total"]
    return wanted <= promised


def enrol(study: Study, key: str, platform_id: str, status: str = Session.Status.PLAYING) -> str:
    """Start or resume a session, or record that the person turned back. Returns the secret that opens its page.

    The key comes with the form, so sending the form twice makes one session."""
    sessions.abandon_idle_trials()
    with transaction.atomic():
        study.status = sessions.lock_study(study.pk)
        session = earlier_session(study, platform_id) or study.sessions.filter(key=key).first()
        if session and session.status not in TURNED_BACK:
            return session.key if session.key == key else session.token
        if status == Session.Status.PLAYING or study.status != Study.Status.OPEN:
            check_room(study, platform_id)
        # A person who turned back has given nothing to protect, and may change their mind, or their screen.
        session = session or Session(study=study)
        session.key, session.status, session.platform_id = key, status, platform_id
        session.started_at = session.last_trial_at = timezone.now()
        session.consent_version = study.consent_version if status == Session.Status.PLAYING else ""
        session.save()
        return key
