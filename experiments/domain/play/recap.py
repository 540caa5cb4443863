"""How one person did, beside the machines that climbed the same ladders."""

from statistics import median_low
from typing import NamedTuple

from experiments.models import Cell, MachineResult, Session, Trial
from laconic.analysis.terms import short_names
from laconic.core.reductions import Setting, parse_setting


class Guess(NamedTuple):
    observer: str  # empty for the person
    answer: str
    is_right: bool
    setting: Setting
    ratio: float


class Round(NamedTuple):
    trial: Trial
    guesses: list[Guess]


class Standing(NamedTuple):
    observer: str
    right: int
    played: int
    median_ratio: float | None  # of the right guesses


def rounds(session: Session, position: int | None = None) -> list[Round]:
    trials = session.trials.main().exclude(outcome=Trial.Outcome.ABANDONED)
    if position is not None:
        trials = trials.filter(position=position)
    played = {
        trial.cell_id: Round(trial, [_guess("", trial.cell, trial.answer, parse_setting(trial.setting), trial.bytes)])
        for trial in trials.select_related("cell", "photo").order_by("position")
    }
    results = MachineResult.objects.filter(cell__in=played).select_related("observer").defer("scores", "path")
    names = short_names(list(session.study.observers.values_list("name", flat=True)))
    for result in results.order_by("observer"):
        trial, guesses = played[result.cell_id]
        setting = Setting(*(trial.cell.frames or [])[result.matched_step][0])
        name = names[result.observer.name]
        guesses.append(_guess(name, trial.cell, result.matched_answer, setting, result.matched_bytes))
    return list(played.values())


def standings(played: list[Round]) -> list[Standing]:
    by_observer: dict[str, list[Guess]] = {}
    for _, guesses in played:
        for guess in guesses:
            by_observer.setdefault(guess.observer, []).append(guess)
    table = []
    for observer, guesses in by_observer.items():
        ratios = [guess.ratio for guess in guesses if guess.is_right]
        table.append(Standing(observer, len(ratios), len(guesses), median_low(ratios) if ratios else None))
    return table


def _guess(observer: str, cell: Cell, answer: str, setting: Setting, size: int) -> Guess:
    return Guess(observer, answer, answer == cell.label, setting, size / (cell.original_bytes or size))
