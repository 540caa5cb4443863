"""A summary of each session's trials, for its flags and its pay. A finished session's is worked out once, and kept."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction
from django.db.models import F, FilteredRelation, Q, QuerySet

from experiments.models import Cell, Session, Trial
from experiments.models.studies import ORIGINAL, PEOPLE
from laconic.core.fixed_levels import is_level

KEPT_AT_ONCE = 100
Outcome = Trial.Outcome


@dataclass
class Tally:
    """Of ended trials. No flag's limit is applied here, so a kept tally serves any limits."""

    trials: int = 0
    points: int = 0
    away_ms: int = 0
    catches: int = 0
    failed_catches: int = 0
    # The main trials that an attentive person should get right, and how many they did. That leaves out machines'
    # minimal images and descendants, which may be unreadable, and fixed levels, which are counted below.
    readable: int = 0
    right: int = 0
    guess_ms: list[int] = field(default_factory=list)  # how long the frame of each guess was looked at; sorted
    # By reduction: the number of main trials, and the sorted steps of their right and wrong guesses.
    main: dict[str, int] = field(default_factory=dict)
    right_steps: dict[str, list[int]] = field(default_factory=dict)
    wrong_steps: dict[str, list[int]] = field(default_factory=dict)
    # By fixed level, as "noise level-07": the number of main trials, and of right ones.
    level_trials: dict[str, int] = field(default_factory=dict)
    level_right: dict[str, int] = field(default_factory=dict)


def catch_tally(session: Session) -> Tally:
    """Of its catch trials alone."""
    return _from_trials(session.trials.filter(cell__role=Cell.Role.CATCH)).get(session.pk) or Tally()


def tallies(sessions: QuerySet[Session], *fields: str) -> Iterator[tuple[Any, Tally]]:
    """Each session as a row of its id and these fields, with its tally."""
    # In this order, since a worker may keep a tally between the two queries.
    fresh = _from_trials(Trial.objects.filter(session__in=sessions.filter(tally__isnull=True).values("pk")))
    for row in sessions.values_list("pk", "tally", *fields, named=True).iterator(500):
        yield row, Tally(**row.tally) if row.tally else fresh.get(row.pk) or Tally()


def keep_some() -> bool:
    """Stores the tallies of some sessions that have finished. False if there were none."""
    waiting = Session.objects.filter(finished_at__isnull=False, tally__isnull=True, withdrawn_at=None)
    if not (ids := list(waiting.values_list("pk", flat=True)[:KEPT_AT_ONCE])):
        return False
    found = _from_trials(Trial.objects.filter(session__in=ids))
    with transaction.atomic():
        for pk in sorted(ids):
            waiting.filter(pk=pk).update(tally=vars(found.get(pk) or Tally()))  # unless they have withdrawn meanwhile
    return True


def _from_trials(trials: QuerySet[Trial]) -> dict[int, Tally]:
    """A trial that was abandoned, perhaps for a lost connection, is held against nobody."""
    rows = (
        trials.exclude(outcome__in=[Trial.UNDER_WAY, Outcome.ABANDONED])
        .alias(last=FilteredRelation("actions", condition=Q(actions__step=F("step"))))
        .annotate(
            role=F("cell__role"), reduction=F("cell__reduction"), origin=F("cell__origin"), last_ms=F("last__looked_ms")
        )
        .values_list(
            "session",
            "role",
            "reduction",
            "origin",
            "outcome",
            "step",
            "points",
            "looked_ms",
            "away_ms",
            "last_ms",
            named=True,
        )
    )
    by_session = defaultdict(list)
    for row in rows:
        by_session[row.session].append(row)
    return {pk: _tally(own) for pk, own in by_session.items()}


def _tally(trials: Iterable[Any]) -> Tally:
    tally = Tally()
    right, wrong, catch, main, erased = Outcome.RIGHT, Outcome.WRONG, Cell.Role.CATCH, Cell.Role.MAIN, Cell.Role.ERASED
    for trial in trials:
        is_right, is_guess = trial.outcome == right, trial.outcome in (right, wrong)
        tally.trials += 1
        tally.away_ms += trial.away_ms
        if is_guess and trial.last_ms is not None:
            tally.guess_ms.append(trial.last_ms)
        # A catch trial that ran out while they were mostly away, as in changing device, tests nothing.
        if trial.role == catch and not (trial.outcome == Outcome.TIMED_OUT and trial.away_ms > trial.looked_ms):
            tally.catches += 1
            tally.failed_catches += not is_right
        if trial.role in (main, erased):
            tally.points += trial.points
            tally.main[trial.reduction] = tally.main.get(trial.reduction, 0) + 1
            if trial.origin in ("", ORIGINAL, PEOPLE):
                tally.readable += 1
                tally.right += is_right
            elif is_level(trial.origin):
                level = f"{trial.reduction} {trial.origin}"
                tally.level_trials[level] = tally.level_trials.get(level, 0) + 1
                tally.level_right[level] = tally.level_right.get(level, 0) + is_right
            if is_guess:
                steps = tally.right_steps if is_right else tally.wrong_steps
                steps.setdefault(trial.reduction, []).append(trial.step)
    for values in (tally.guess_ms, *tally.right_steps.values(), *tally.wrong_steps.values()):
        values.sort()
    return tally
