"""A participant's tries at measuring their screen, in a study that sets the picture's real size."""

from django.db import transaction

from experiments.domain.play import sessions
from experiments.models import Measurement, Session, Trial

# This many implausible tries screen out somebody who has not yet made a plausible one.
MOST_FAILURES = 4


def in_force(session: Session) -> Measurement | None:
    return session.measurements.filter(fault="").order_by("pk").last()


@transaction.atomic
def record(session: Session, measurement: Measurement, tries_before: int) -> None:
    """The page says how many tries it knew of, so that one that is sent twice counts once."""
    real_size = session.study.real_size
    if not (real_size and sessions.is_playing(sessions.locked(session))):
        return
    if session.measurements.count() != tries_before:
        return
    measurement.session = session
    measurement.trials_before = session.trials.exclude(outcome=Trial.UNDER_WAY).count()
    measurement.fault = measurement.viewing.fault()
    measurement.display_size = None if measurement.fault else measurement.viewing.px_for(real_size)
    measurement.save()
    if tries_before + 1 >= MOST_FAILURES and not in_force(session):
        sessions.screen_out(session, Session.ScreenOut.MEASUREMENT)
