"""Applies a study's exclusion rules to those who have finished or dropped out. Workers and the researcher's pages do
this, so that it never delays the game."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from experiments.domain.monitoring.watching import FINISHED, participants
from experiments.domain.play import sessions
from experiments.domain.play.flags import PEERS, conduct, rests_on_peers
from experiments.models import Session, Study

# People can still finish for a while after closing. Any later ones are checked when a page or an export is asked for.
WATCHED_AFTER_CLOSING = timedelta(days=1)


def apply_everywhere() -> None:
    is_active = Q(closed_at=None) | Q(closed_at__gte=timezone.now() - WATCHED_AFTER_CLOSING)
    for study in Study.objects.filter(is_active, opened_at__isnull=False).exclude(exclusion_rules={}):
        apply_rules(study)


def apply_rules(study: Study) -> None:
    """A person who dropped out and comes back is checked again, on their whole session."""
    if not study.exclusion_rules:
        return
    now, ended = timezone.now(), _ended(study)
    due = ended.filter(Q(rules_checked_at=None) | Q(rules_checked_at__lt=Coalesce("finished_at", "last_trial_at")))
    if not due.exists():
        return
    if any(rests_on_peers(study, flag) for flag in study.exclusion_rules) and _lacks_peers(ended):
        due = ended  # what counts as early or easy is still changing, and everybody is held to the same measure
    before = dict(due.values_list("pk", "rule_broken"))
    conduct_of = conduct(due)
    checked = [pk for pk in before if pk in conduct_of]
    for pk in checked:
        broken = next((flag.name.value for flag in conduct_of[pk].flags if flag.name in study.exclusion_rules), "")
        if broken != before[pk]:
            _record(study, pk, broken, now)
    with transaction.atomic():
        sessions.lock_study(study.pk)  # two updates of the same rows could otherwise deadlock
        study.sessions.filter(pk__in=checked).exclude(rules_checked_at__gt=now).update(rules_checked_at=now)


def _ended(study: Study) -> QuerySet[Session]:
    dropped_out = Q(status=Session.Status.PLAYING, last_trial_at__lt=sessions.idle_since())
    return participants(study).filter(Q(status__in=FINISHED) | dropped_out, withdrawn_at=None)


def _lacks_peers(ended: QuerySet[Session]) -> bool:
    """Whether there were fewer than the full number when the rules were last applied."""
    peers = ended.filter(status=Session.Status.COMPLETED, is_excluded=False, rules_checked_at__gte=F("finished_at"))
    return peers.count() < PEERS


@transaction.atomic
def _record(study: Study, pk: int, broken: str, checked_at: datetime) -> None:
    """Only a change from keeping the rules to breaking them, or back, has an effect. So a decision by hand stays."""
    sessions.lock_study(study.pk)
    session = study.sessions.get(pk=pk)
    if session.withdrawn_at or (session.rules_checked_at and session.rules_checked_at > checked_at):
        return
    if broken and not session.rule_broken and not session.is_excluded:
        sessions.exclude(session, reason="")
    elif not broken and session.is_excluded and not session.forfeits_bonus:
        sessions.include(session)
    study.sessions.filter(pk=pk).update(rule_broken=broken, rules_checked_at=checked_at)
