"""Reasons to look twice at a session. A flag excludes nobody: that is the researcher's decision."""

from collections.abc import Iterator
from datetime import timedelta
from math import log
from typing import Any

from django.db.models import Count, F, FilteredRelation, Q, QuerySet, Sum

from experiments.kinds import KINDS
from experiments.models import Cell, ImageClass, Session, Trial
from experiments.models.studies import ORIGINAL, PEOPLE

CHANCE_ODDS = 100
FEWEST_VOID_GUESSES = 3
VOID_SHARE = 0.25
FEWEST_FOR_SPEED = 5
# Only the guess is timed, so that somebody who runs up the ladder on the space bar is not taken for a bot.
QUICKEST_GUESS_MS = 250
QUICKEST_TRIAL = timedelta(milliseconds=500)
LONG_ABSENCE = timedelta(minutes=2)
CATCH_COUNTS = {
    "catches": Count("pk", filter=Q(cell__role=Cell.Role.CATCH)),
    "failed_catches": Count("pk", filter=Q(cell__role=Cell.Role.CATCH) & ~Q(outcome=Trial.Outcome.RIGHT)),
}


def flags_by_session(sessions: QuerySet[Session]) -> dict[int, list[str]]:
    """Each session's flags, in words. A withdrawn one keeps those that it had. Takes three queries in all."""
    fields = ("pk", "flags_at_withdrawal", "started_at", "last_trial_at", "study__kind", "study__class_set")
    by_id = {session["pk"]: session for session in sessions.values(*fields)}
    classes = ImageClass.objects.filter(class_set__in={session["study__class_set"] for session in by_id.values()})
    class_counts = dict(classes.order_by().values_list("class_set").annotate(Count("pk")))
    flags = {pk: session["flags_at_withdrawal"] for pk, session in by_id.items()}
    for tally in _tallies(sessions):
        if session := by_id.get(tally["session"]):  # not one that arrived between the two queries
            flags[session["pk"]] = list(_reasons(session, tally, class_counts[session["study__class_set"]]))
    return flags


def has_failed_checks(session: Session) -> bool:
    return _failed_most_catches(_ended(session.trials.all()).aggregate(**CATCH_COUNTS))


def _failed_most_catches(tally: dict[str, int]) -> bool:
    return 2 * tally["failed_catches"] > tally["catches"]


def _ended(trials: QuerySet[Trial]) -> QuerySet[Trial]:
    """A trial that was abandoned, perhaps for a lost connection, is held against nobody."""
    return trials.exclude(outcome__in=[Trial.UNDER_WAY, Trial.Outcome.ABANDONED])


def _tallies(sessions: QuerySet[Session]) -> QuerySet[Any]:
    outcome = Trial.Outcome
    main = Q(cell__role=Cell.Role.MAIN)
    right, guessed = Q(outcome=outcome.RIGHT), Q(outcome__in=[outcome.RIGHT, outcome.WRONG])
    # Nobody is at fault for not reading a machine's minimal image: whether they can is the question.
    readable = main & Q(cell__origin__in=["", ORIGINAL, PEOPLE])
    return (
        _ended(Trial.objects.filter(session__in=sessions.values("pk")))
        .alias(last=FilteredRelation("actions", condition=Q(actions__step=F("step"))))
        .values("session")
        .annotate(
            trials=Count("pk"),
            **CATCH_COUNTS,
            main=Count("pk", filter=main),
            readable=Count("pk", filter=readable),
            right=Count("pk", filter=readable & right),
            at_void=Count("pk", filter=main & guessed & Q(step=0)),
            guesses=Count("pk", filter=guessed),
            hasty=Count("pk", filter=guessed & Q(last__looked_ms__lt=QUICKEST_GUESS_MS)),
            away=Sum("away_ms"),
        )
    )


def _reasons(session: dict[str, Any], tally: dict[str, int], class_count: int) -> Iterator[str]:
    if _failed_most_catches(tally):
        yield f"Failed catch trials: {tally['failed_catches']} of {tally['catches']}"
    if is_chance(tally["right"], tally["readable"], class_count):
        yield f"Chance accuracy: {tally['right']} of {tally['readable']} right"
    has_void = KINDS[session["study__kind"]].has_ladders
    if has_void and tally["at_void"] >= max(FEWEST_VOID_GUESSES, VOID_SHARE * tally["main"]):
        yield f"Guessing at the void: {tally['at_void']} of {tally['main']} trials"
    elapsed = session["last_trial_at"] - session["started_at"]  # by the server's clock, which a script cannot set
    if tally["guesses"] >= FEWEST_FOR_SPEED and 2 * tally["hasty"] > tally["guesses"]:
        yield f"Inhuman speed: {tally['hasty']} of {tally['guesses']} guesses within {QUICKEST_GUESS_MS} ms"
    elif tally["trials"] >= FEWEST_FOR_SPEED and elapsed < QUICKEST_TRIAL * (tally["trials"] - 1):
        yield f"Inhuman speed: {tally['trials']} trials in {elapsed.total_seconds():.1f} s"
    if (away := timedelta(milliseconds=tally["away"])) >= LONG_ABSENCE:
        yield f"Long absence from the tab: {away // timedelta(minutes=1)} min"


def is_chance(right: int, trials: int, class_count: int) -> bool:
    """Whether blind guessing explains the score far better than knowing half of the answers does.

    A test against chance alone would flag every short session, for want of evidence.
    """
    if class_count < 2:
        return False
    blind = 1 / class_count
    half_knowing = (1 + blind) / 2
    evidence = right * log(blind / half_knowing) + (trials - right) * log((1 - blind) / (1 - half_knowing))
    return evidence >= log(CHANCE_ODDS)
