"""Forecasts from the trials of an earlier study."""

from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from experiments.models import Study, Trial
from experiments.worker.planning.evidence import Evidence
from experiments.worker.study_data import study_data
from laconic.analysis.levels.tables import LevelData
from laconic.analysis.planning import outlook
from laconic.analysis.planning.forecast import Answers, NoForecast
from laconic.analysis.planning.outlook import Outlook
from laconic.analysis.primary import attempts_of
from laconic.analysis.report import StudyData
from laconic.analysis.terms import PEOPLE

LONGEST_TRIAL_SECONDS = 120  # one that took longer was a break
SECONDS_BETWEEN_TRIALS = 2  # for feedback and loading
NOT_IN_PILOT = "the pilot has no such comparison"


def from_pilot(draft: Study, pilot: Study) -> Evidence:
    attempts = Trial.objects.attempts().filter(cell__study=pilot)
    seconds = np.array(attempts.values_list("looked_ms", flat=True)) / 1000
    people, photos = (attempts.values(name).distinct().count() for name in ("session", "photo"))
    evidence, data = Evidence(photos, people, len(seconds)), study_data(pilot)
    if len(seconds) and not pilot.is_simulated:  # a bot's pace says nothing of a person's
        evidence.seconds_a_trial = float(seconds.clip(max=LONGEST_TRIAL_SECONDS).mean()) + SECONDS_BETWEEN_TRIALS
    for reduction, name in product(draft.reductions, draft.observers.values_list("name", flat=True)):
        if reduction not in pilot.reductions:
            evidence.leave_out(reduction, name, NOT_IN_PILOT)
        elif not data.levels:
            evidence.add(reduction, name, partial(_on_ladders, data, reduction, name))
        elif pilot.levels_of(reduction) == draft.levels_of(reduction):
            evidence.add(reduction, name, partial(_at_levels, data.levels, reduction, name))
        else:
            evidence.leave_out(reduction, name, "the pilot showed other levels")
    return evidence


def _on_ladders(data: StudyData, reduction: str, classifier: str) -> Outlook:
    machine = next((own for own in data.ladders if (own.reduction, own.observer) == (reduction, classifier)), None)
    if machine is None:
        raise NoForecast(NOT_IN_PILOT)
    ended = data.endings
    trials = ended[
        (ended["method"] == PEOPLE) & (ended["reduction"] == reduction) & ended["photo"].isin(machine.photos)
    ]
    return outlook.on_ladders(machine.climbs, machine.amounts, [attempts_of(trials, machine)])


def _at_levels(data: LevelData, reduction: str, classifier: str) -> Outlook:
    if classifier not in data.machine_answers:
        raise NoForecast(NOT_IN_PILOT)
    measure, frames = data.axes[""][reduction].measure, data.frames[data.frames["reduction"] == reduction]
    scored = frames.assign(answer=data.machine_answers[classifier]).dropna(subset="answer")
    trials = data.trials.join(scored.drop(columns="answer"), on="cell", how="inner")
    machine, people = _answers(scored.assign(person=0), measure), _answers(trials, measure)
    return outlook.at_levels(data.scale(reduction, measure), machine, [people])


def _answers(table: pd.DataFrame, measure: str) -> Answers:
    right = (table["answer"] == table["label"]).astype(bool)
    columns = table["photo"], table[measure], right, table["person"], table["item"]
    return Answers._make(column.to_numpy() for column in columns)
