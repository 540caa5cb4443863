"""A machine's path and a person's trial, as frames to step through."""

from typing import NamedTuple

from django.db.models import F

from experiments.domain.results.human_images import AMOUNT, representatives
from experiments.models import Action, Cell, MachineResult, Trial
from laconic.analysis.terms import CONFIDENT
from laconic.core.reductions import AnySetting, Grade, is_blank, parse_setting, setting_from


class Frame(NamedTuple):
    setting: AnySetting
    note: str


class Replay(NamedTuple):
    options: dict[str, str]  # the replays that the cell has: what to ask for, and a description
    chosen: str
    frames: list[Frame]
    start: int  # the frame to show first

    @property
    def first(self) -> Frame:
        return self.frames[self.start]


def of_machine(cell: Cell, observer: str, kind: str) -> Replay | None:
    """From the original down to the minimal image: that observer's path, or else the first that there is."""
    found = cell.machine_results.exclude(minimal_setting="").select_related("observer")
    results = {result.observer.name: result for result in found.order_by("observer_id")}
    if not results:
        return None
    chosen = observer if observer in results else next(iter(results))
    result = results[chosen]
    frames = [Frame(setting_from(values), _milestone(result, step)) for step, values in enumerate(result.path)]
    wanted = (kind == CONFIDENT and result.confident_setting) or result.minimal_setting
    start = [str(frame.setting) for frame in frames].index(wanted)
    return Replay({name: cell.study.classifier_names[name] for name in results}, chosen, frames, start)


def _milestone(result: MachineResult, step: int) -> str:
    setting = str(setting_from(result.path[step]))
    marks = {
        "the original": step == 0,
        "the confident minimal image": setting == result.confident_setting,
        "the minimal image": setting == result.minimal_setting,
    }
    if is_blank(result.cell.photo.size, setting_from(result.path[step])):
        return "A blank, which is no minimal image"
    return (", and ".join(mark for mark, applies in marks.items() if applies) or "still right").capitalize()


def of_person(cell: Cell, number: str) -> Replay | None:
    """From the void up to the frame on which a trial ended: the one of that number, or else the representative.

    Trials are numbered within their cell by outcome and amount, which says nothing of who took part, or when.
    """
    found = (
        Trial.objects.attempts()
        .filter(cell=cell)
        .with_recognition()
        .order_by("outcome", F("is_recognised").desc(), AMOUNT, "looked_ms", "pk")
    )
    trials = {str(place): trial for place, trial in enumerate(found, 1)}
    if not trials:
        return None
    human = representatives(cell.study, [cell]).get(cell.pk)
    typical = next((place for place, trial in trials.items() if human and trial.pk == human.trial_id), None)
    chosen = number if number in trials else typical or "1"
    options = {place: f"{_ending(trial)}{' (representative)' * (place == typical)}" for place, trial in trials.items()}
    frames = _person_frames(trials[chosen])
    return Replay(options, chosen, frames, len(frames) - 1)


def _ending(trial: Trial) -> str:
    return "Lucky guess at the void" if trial.is_luck else f"{trial.get_outcome_display()} at {_amount(trial)}"


def _amount(trial: Trial) -> str:
    setting = parse_setting(trial.setting)
    return f"level {setting.level:g}" if isinstance(setting, Grade) else f"{trial.bytes:,} bytes"


def _person_frames(trial: Trial) -> list[Frame]:
    return [
        Frame(parse_setting(action.setting), f"Looked for {action.looked_ms / 1000:.1f} s, then {_deed(action, trial)}")
        for action in trial.actions.order_by("step")
    ]


def _deed(action: Action, trial: Trial) -> str:
    if action.kind == Action.Kind.GUESS:
        return f"said “{action.choice}”: {'luck, as nothing was shown' if trial.is_luck else trial.outcome}"
    if action.kind == Action.Kind.ENHANCE:
        return f"asked for more ({action.choice})" if action.choice else "asked for more"
    return "gave up" if action.kind == Action.Kind.GIVE_UP else "ran out of time"
