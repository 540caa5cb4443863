"""A session's answers to the study's questions, before the trials and after them."""

from django.db import transaction
from django.utils import timezone

from experiments.domain.play import sessions
from experiments.models import Session, Study


def are_due(study: Study, session: Session, is_early: bool) -> bool:
    places = study.questions_asked(is_early)
    return bool(places) and (not session.answers or any(session.answers[place] is None for place in places))


@transaction.atomic
def save_early(session: Session, given: dict[int, str]) -> None:
    """Only the first answers count, so that nobody can try again after being screened out."""
    study = session.study
    if not (sessions.is_playing(sessions.locked(session)) and are_due(study, session, is_early=True)):
        return
    session.answers = [given.get(place) for place in range(len(study.questions))]
    session.save(update_fields=["answers"])
    if any(given[place] in question.screens_out for place, question in study.questions_asked(True).items()):
        sessions.screen_out(session, Session.ScreenOut.ANSWER)


@transaction.atomic
def save_closing(session: Session, given: dict[int, str], may_revise: bool) -> bool:
    """Stores the answers, or says that it may not. A blank erases no earlier answer."""
    study = session.study
    if sessions.locked(session).withdrawn_at or not (may_revise or are_due(study, session, is_early=False)):
        return False
    session.answers = session.answers or [None] * len(study.questions)
    for place, answer in given.items():
        session.answers[place] = answer or session.answers[place] or ""
    session.answered_at = session.answered_at or timezone.now()
    session.save(update_fields=["answers", "answered_at"])
    return True
