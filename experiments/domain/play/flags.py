"""Reasons to look twice at a session. A flag excludes nobody, unless the study has made it an exclusion rule."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from math import log
from typing import NamedTuple

from django.db.models import QuerySet

from experiments.domain.play.early_guesses import FEWEST_PEERS, earliness, early_steps
from experiments.domain.play.tallies import Tally, catch_tally, tallies
from experiments.models import Session, Study

Reason = Session.Reason
# The first so many to complete a study show what is usual in it, so that later flags do not shift as it grows.
PEERS = 100


@dataclass(frozen=True)
class Limits:
    """Where each flag is raised. LIMITS_OF says which flag each belongs to, and MEANINGS what it means."""

    failed_catch_share: float = 0.5
    chance_odds: float = 100
    fewest_void_guesses: int = 3
    void_share: float = 0.25
    # Only the guess is timed, so that running up the ladder on the space bar is no fault.
    fewest_for_speed: int = 5
    quickest_guess_ms: int = 250
    quickest_trial_ms: int = 500
    longest_absence_seconds: int = 120
    # A frame is early while most people have recognised at most `peer_share` of their photos.
    peer_share: float = 0.05
    early_share: float = 0.5
    fewest_early_guesses: int = 8


DEFAULT_LIMITS = Limits()
LIMITS_OF = {
    Reason.FAILED_CATCH_TRIALS: ("failed_catch_share",),
    Reason.CHANCE_ACCURACY: ("chance_odds",),
    Reason.VOID_GUESSES: ("fewest_void_guesses", "void_share"),
    Reason.INHUMAN_SPEED: ("quickest_guess_ms", "quickest_trial_ms", "fewest_for_speed"),
    Reason.LONG_ABSENCE: ("longest_absence_seconds",),
    Reason.TOO_EARLY: ("early_share", "fewest_early_guesses", "peer_share"),
}
# For the protocol and the Methods text. A share is written as a percentage.
MEANINGS = {
    Reason.FAILED_CATCH_TRIALS: "failing more than {failed_catch_share} of the catch trials",
    Reason.CHANCE_ACCURACY: "a score that blind guessing explains at least {chance_odds} times better than knowing "
    "half of the answers{where}",
    Reason.VOID_GUESSES: "guessing at the void on at least {void_share} of the trials, and on {fewest_void_guesses} "
    "or more",
    Reason.INHUMAN_SPEED: "making most guesses in under {quickest_guess_ms} ms, or averaging under {quickest_trial_ms} "
    "ms a trial, over {fewest_for_speed} or more",
    Reason.LONG_ABSENCE: "leaving the tab during trials for {longest_absence_seconds} s or more in all",
    Reason.TOO_EARLY: "being right, beyond luck, on at least {early_share} of the trials and on {fewest_early_guesses} "
    "or more, at frames by which most participants had recognised at most {peer_share} of their photos",
}


def flags_for(study: Study) -> list[Reason]:
    """Those that its kind of study can raise."""
    impossible = [] if study.traits.has_ladders else [Reason.VOID_GUESSES, Reason.TOO_EARLY]
    return [flag for flag in LIMITS_OF if flag not in impossible]


def study_limits(study: Study) -> Limits:
    """Its exclusion rules' limits, and the usual ones for the other flags."""
    return Limits(**{name: value for limits in study.exclusion_rules.values() for name, value in limits.items()})


def rules_in_words(study: Study) -> list[str]:
    limits = vars(study_limits(study))
    figures = {name: f"{100 * value:g}%" if name.endswith("_share") else f"{value:,}" for name, value in limits.items()}
    figures["where"] = " (at the levels where participants as a whole knew that many)" * study.traits.has_fixed_levels
    return [meaning.format(**figures) for flag, meaning in MEANINGS.items() if flag in study.exclusion_rules]


class Flag(NamedTuple):
    name: Reason
    detail: str

    def __str__(self) -> str:
        return f"{self.name.label}: {self.detail}"

    @classmethod
    def from_text(cls, text: str) -> "Flag":
        label, _, detail = text.partition(": ")
        return cls(next((name for name in Reason if name.label == label), Reason.OTHER), detail)


class Conduct(NamedTuple):
    points: int
    flags: list[Flag]


class Norms(NamedTuple):
    """What a session is measured against."""

    class_count: int
    has_void: bool
    early_steps: dict[str, int]
    limits: Limits
    easy_levels: frozenset[str] = frozenset()


def conduct(sessions: QuerySet[Session]) -> dict[int, Conduct]:
    """Each session's points and flags. A withdrawn one keeps those that it had. Takes a few queries for each study."""
    norms, found = cache(lambda study: norms_of(Study.objects.get(pk=study))), {}
    for row, tally in tallies(sessions, "study", "started_at", "last_trial_at"):
        elapsed = row.last_trial_at - row.started_at  # by the server's clock, which a script cannot set
        found[row.pk] = Conduct(tally.points, list(raised(tally, elapsed, norms(row.study))))
    withdrawn = sessions.exclude(withdrawn_at=None).values_list("pk", "points_at_withdrawal", "flags_at_withdrawal")
    return found | {pk: Conduct(points, list(map(Flag.from_text, flags))) for pk, points, flags in withdrawn}


def flags_by_session(sessions: QuerySet[Session]) -> dict[int, list[str]]:
    """Each session's flags, in words."""
    return {pk: list(map(str, each.flags)) for pk, each in conduct(sessions).items()}


def rests_on_peers(study: Study, flag: str) -> bool:
    return flag == Reason.TOO_EARLY or (flag == Reason.CHANCE_ACCURACY and study.traits.has_fixed_levels)


def norms_of(study: Study) -> Norms:
    limits, class_count = study_limits(study), study.class_set.classes.count()
    peers = _peers(study) if any(rests_on_peers(study, flag) for flag in flags_for(study)) else []
    early = early_steps(peers, limits.peer_share) if study.traits.has_ladders else {}
    return Norms(class_count, study.traits.has_ladders, early, limits, easy_levels(peers, class_count))


def _peers(study: Study) -> list[Tally]:
    done = study.sessions.filter(status=Session.Status.COMPLETED, is_preview=False, withdrawn_at=None)
    first = done.filter(is_excluded=False).order_by("finished_at", "pk").values("pk")[:PEERS]
    return [tally for _, tally in tallies(Session.objects.filter(pk__in=first))]


def easy_levels(peers: Iterable[Tally], class_count: int) -> frozenset[str]:
    """The fixed levels at which people know at least half of the answers. At the others, honest people guess too."""
    people, trials, right = Counter[str](), Counter[str](), Counter[str]()
    for peer in peers:
        people.update(peer.level_trials.keys())
        trials.update(peer.level_trials)
        right.update(peer.level_right)
    judged = (level for level, count in people.items() if count >= FEWEST_PEERS)
    return frozenset(level for level in judged if right[level] >= _half_knowing(class_count) * trials[level])


def has_failed_checks(session: Session) -> bool:
    """This chooses their exit, and so their pay, which no exclusion rule changes."""
    return _failed_catches(catch_tally(session), DEFAULT_LIMITS)


def _failed_catches(tally: Tally, limits: Limits) -> bool:
    return tally.failed_catches > limits.failed_catch_share * tally.catches


def raised(tally: Tally, elapsed: timedelta, norms: Norms) -> Iterator[Flag]:
    limits = norms.limits
    if _failed_catches(tally, limits):
        yield Flag(Reason.FAILED_CATCH_TRIALS, f"{tally.failed_catches} of {tally.catches}")
    right = tally.right + sum(tally.level_right.get(level, 0) for level in norms.easy_levels)
    readable = tally.readable + sum(tally.level_trials.get(level, 0) for level in norms.easy_levels)
    if is_chance(right, readable, norms.class_count, limits.chance_odds):
        where = " at easy levels" if norms.easy_levels else ""
        yield Flag(Reason.CHANCE_ACCURACY, f"{right} of {readable} right{where}")
    main = sum(tally.main.values())
    at_void = sum(steps.count(0) for steps in (*tally.right_steps.values(), *tally.wrong_steps.values()))
    if norms.has_void and at_void >= max(limits.fewest_void_guesses, limits.void_share * main):
        yield Flag(Reason.VOID_GUESSES, f"{at_void} of {main} trials")
    guesses, hasty = len(tally.guess_ms), bisect_left(tally.guess_ms, limits.quickest_guess_ms)
    seconds = elapsed.total_seconds()
    if guesses >= limits.fewest_for_speed and 2 * hasty > guesses:
        yield Flag(Reason.INHUMAN_SPEED, f"{hasty} of {guesses} guesses within {limits.quickest_guess_ms} ms")
    elif tally.trials >= limits.fewest_for_speed and 1000 * seconds < limits.quickest_trial_ms * (tally.trials - 1):
        yield Flag(Reason.INHUMAN_SPEED, f"{tally.trials} trials in {seconds:.1f} s")
    if (away := tally.away_ms // 1000) >= limits.longest_absence_seconds:
        yield Flag(Reason.LONG_ABSENCE, f"{away // 60} min" if away >= 60 else f"{away} s")
    early = earliness(tally, norms.early_steps)
    if early.beyond_luck(norms.class_count) >= max(limits.fewest_early_guesses, limits.early_share * early.trials):
        yield Flag(Reason.TOO_EARLY, f"{early.right} of {early.trials} trials")


def is_chance(right: int, trials: int, class_count: int, odds: float = DEFAULT_LIMITS.chance_odds) -> bool:
    """Whether blind guessing explains the score far better than knowing half of the answers does.

    A test against chance alone would flag every short session, for want of evidence.
    """
    if class_count < 2:
        return False
    blind, half_knowing = 1 / class_count, _half_knowing(class_count)
    evidence = right * log(blind / half_knowing) + (trials - right) * log((1 - blind) / (1 - half_knowing))
    return evidence >= log(odds)


def _half_knowing(class_count: int) -> float:
    """The accuracy of somebody who knows half of the answers, and guesses the rest."""
    return (1 + 1 / class_count) / 2
