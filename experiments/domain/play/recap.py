"""How one person did, beside the machines that climbed the same ladders."""

from statistics import median_low
from typing import NamedTuple

from django.core.cache import cache

from classifiers.names import readable_names
from experiments.domain.play.frames import ensure_frames
from experiments.domain.play.matched import MatchedGuess, matched_guesses
from experiments.models import Cell, Session, Study, Trial
from experiments.models.studies import UNREDUCED
from experiments.models.trials import TrialQuerySet
from laconic.core.reductions import AnySetting, original, parse_setting
from laconic.core.reductions.measures import RATIO

# A round's pictures are numbered: the original, the person's own frame, and then each frame of the ladder.
ORIGINAL, OWN_FRAME, LADDER = range(3)
# A large study's matched guesses take a while to work out and hardly move, so they are kept for a time.
MANY_GUESSES, KEPT_SECONDS = 2000, 120


class Guess(NamedTuple):
    observer: str  # empty for the person
    answer: str  # in the study's language
    is_right: bool
    picture: int
    step: int
    ratio: float | None  # None where bytes are no measure of the reduction
    is_luck: bool = False  # the true class, but at the void


class Round(NamedTuple):
    trial: Trial
    label: str  # in the study's language
    guesses: list[Guess]


class Standing(NamedTuple):
    observer: str
    right: int
    played: int
    median_ratio: float | None  # of the right guesses


def rounds(session: Session) -> list[Round]:
    observers = dict(session.study.observers.values_list("pk", "name"))
    names, matched = readable_names(observers.values()), _matched_guesses(session.study)
    shown = {each.name: each.shown_name for each in session.study.class_set.shown_in(session.study.language)}
    played = []
    for trial in _trials(session).with_recognition().order_by("position"):
        cell = trial.cell
        guesses = [
            Guess(
                "",
                shown.get(trial.answer, ""),
                trial.is_recognised,
                OWN_FRAME,
                trial.step,
                _ratio(session.study, cell, trial.bytes),
                trial.is_luck,
            )
        ]
        for pk, name in observers.items():
            if guess := matched.get((pk, cell.pk)):
                ratio = _ratio(session.study, cell, ensure_frames(cell)[guess.step][1])
                is_right = guess.answer == cell.label
                guesses.append(
                    Guess(names[name], shown.get(guess.answer, ""), is_right, LADDER + guess.step, guess.step, ratio)
                )
        played.append(Round(trial, shown[cell.label], guesses))
    return played


def picture(session: Session, position: int, number: int) -> tuple[str, AnySetting] | None:
    """The photo's digest, and the setting of one of a round's pictures."""
    if not (trial := _trials(session).filter(position=position).first()):
        return None
    settings: list[AnySetting] = [original(trial.photo.size), parse_setting(trial.setting)]
    settings += [setting for setting, _ in ensure_frames(trial.cell)] if number >= LADDER else []
    return (trial.photo.digest, settings[number]) if number < len(settings) else None


def standings(played: list[Round]) -> list[Standing]:
    by_observer: dict[str, list[Guess]] = {}
    for each in played:
        for guess in each.guesses:
            by_observer.setdefault(guess.observer, []).append(guess)
    table = []
    for observer, guesses in by_observer.items():
        right = [guess for guess in guesses if guess.is_right]
        ratios = [guess.ratio for guess in right if guess.ratio is not None]
        table.append(Standing(observer, len(right), len(guesses), median_low(ratios) if ratios else None))
    return table


def _trials(session: Session) -> TrialQuerySet:
    ended = session.trials.main().exclude(outcome__in=[Trial.Outcome.ABANDONED, Trial.UNDER_WAY])
    return ended.select_related("cell", "photo")


def _matched_guesses(study: Study) -> dict[tuple[int, int], MatchedGuess]:
    if (guesses := cache.get(key := f"matched-guesses-{study.link}")) is None:
        guesses = matched_guesses(study)
        if len(guesses) >= MANY_GUESSES:
            cache.set(key, guesses, KEPT_SECONDS)
    return guesses


def _ratio(study: Study, cell: Cell, size: int) -> float | None:
    if cell.reduction != UNREDUCED and RATIO not in study.reduction(cell.reduction).measures:
        return None
    return size / (cell.original_bytes or size)
