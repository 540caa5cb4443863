"""Where each trial, matched guess and search of a study with ladders ended."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from math import nan
from typing import Any

import pandas as pd

from experiments.domain.base.store import LostPhoto
from experiments.domain.play.frames import ensure_frames
from experiments.domain.play.matched import Climber
from experiments.domain.results.reports import participants_name
from experiments.models import Cell, MachineResult, Study, Trial
from laconic.analysis.primary import Ladders
from laconic.analysis.terms import MATCHED, PEOPLE, SEARCHES
from laconic.core.matched import padded
from laconic.core.reductions import AnySetting, Grade, is_blank, parse_setting, rendered_size
from laconic.core.reductions.measures import MEASURES, Frame, Measure

ENDINGS: dict[str, Any] = {"observer": str, "method": str, "person": float, "outcome": str, "answer": str, "frame": int}
ENDINGS |= {"blank_like": bool, "photo": int, "label": "category", "reduction": str}
ENDINGS |= dict.fromkeys([*MEASURES, "pixels", "levels"], float)

Ending = dict[str, Any]  # by the columns of ENDINGS; one that is left out is NaN


def _ended_on(cell: Cell, setting: AnySetting | None, size: int | None) -> Ending:
    """The columns of ENDINGS that describe the image."""
    ending: Ending = {"photo": cell.photo_id, "label": cell.label, "reduction": cell.reduction, "blank_like": False}
    if not (setting and size and cell.original_bytes):
        return ending
    width, height = rendered_size(cell.photo.size, setting)
    ending["pixels"] = width * height
    if not isinstance(setting, Grade):
        ending["levels"] = setting.levels
    for measure in cell.study.reduction(cell.reduction).measures:
        ending[measure.name] = _amount(measure, cell, setting, size)
    return ending


def _amount(measure: Measure, cell: Cell, setting: AnySetting, size: int) -> float:
    """NaN for none at all, as at some voids."""
    return measure.of(Frame(cell.photo.size, setting, size, cell.original_bytes)) or nan


def of_people(study: Study, cells: dict[int, Cell]) -> Iterator[Ending]:
    trials = Trial.objects.counted().filter(session__study=study).with_recognition().order_by("pk")
    fields = ("cell_id", "setting", "bytes", "session_id", "outcome", "is_recognised", "answer", "step")
    people = participants_name(study)

    @cache  # in a large study, many trials end on each frame
    def described(cell_id: int, setting: str, size: int) -> Ending:
        cell = cells[cell_id]
        # The trial ended at the void, before the ladder was rendered. A plug-in may no longer be there to do that.
        if cell.original_bytes is None and cell.reduction not in study.plugin_reductions:
            with suppress(LostPhoto):
                ensure_frames(cell)
        return _ended_on(cell, parse_setting(setting), size)

    for trial in list(trials.values_list(*fields, named=True)):
        outcome = "recognised" if trial.is_recognised else trial.outcome.replace("right", "right_at_void")
        ending = described(trial.cell_id, trial.setting, trial.bytes).copy()
        ending.update(observer=people, method=PEOPLE, person=trial.session_id)
        ending.update(outcome=outcome, answer=trial.answer, frame=trial.step)
        yield ending


def of_matched_guesses(climber: Climber, name: str, cells: dict[int, Cell]) -> Iterator[Ending]:
    for cell_id, guess in zip(climber.cell_ids, climber.guesses, strict=True):
        cell = cells[cell_id]
        outcome = "recognised" if guess.answer == cell.label else "wrong"
        ending = _ended_on(cell, *ensure_frames(cell)[guess.step])
        ending.update(observer=name, method=MATCHED, outcome=outcome, answer=guess.answer, frame=guess.step)
        yield ending


def ladders_of(climber: Climber, name: str, cells: dict[int, Cell], measure: Measure) -> Ladders:
    own = [cells[cell_id] for cell_id in climber.cell_ids]
    amounts = padded([[_amount(measure, cell, *frame) for frame in ensure_frames(cell)] for cell in own])
    photos = pd.Index([cell.photo_id for cell in own])
    return Ladders(name, climber.reduction, photos, climber.climbs, climber.matching, amounts)


def of_searches(study: Study, cells: dict[int, Cell]) -> Iterator[Ending]:
    """A blank is no minimal image, and one that an earlier search stored is left out."""
    results = MachineResult.objects.filter(observer__study=study).select_related("observer").defer("path")
    for result in list(results.order_by("pk")):
        cell = cells[result.cell_id]
        for method in SEARCHES:
            text, size, blank_like = (getattr(result, f"{method}_{x}") for x in ("setting", "bytes", "blank_like"))
            setting = parse_setting(text) if text else None
            if not (setting and is_blank(cell.photo.size, setting)):
                ending = _ended_on(cell, setting, size)
                ending.update(observer=result.observer.name, method=method, blank_like=bool(blank_like))
                ending.update(outcome="recognised" if setting else "wrong", answer="", frame=1)
                yield ending
