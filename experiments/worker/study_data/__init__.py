"""Reads a study into the plain tables and arrays that the statistics are computed from."""

from math import nan
from typing import Any

import pandas as pd

from experiments.domain.play.matched import climbers
from experiments.domain.results.reports import cross_tests, participants_name
from experiments.domain.results.splits import item_numbers
from experiments.models import Study
from experiments.models import studies as origins
from experiments.worker.study_data import endings, judgements
from experiments.worker.study_data.endings import ENDINGS, Ending
from experiments.worker.study_data.judgements import JUDGEMENTS, ORIGINALS, Row
from experiments.worker.study_data.levels import level_data
from laconic.analysis.information import OUTCOMES
from laconic.analysis.primary import Ladders
from laconic.analysis.report import Measured, StudyData
from laconic.analysis.terms import METHODS
from laconic.core.reductions import in_order
from laconic.core.reductions.measures import MEASURES


def observers_of(study: Study) -> list[str]:
    return [participants_name(study), *study.observers.values_list("name", flat=True)]


def study_data(study: Study) -> StudyData:
    classes = list(study.class_set.classes.values_list("name", flat=True))
    source = study.source if study.traits.draws_on_source else None
    ended_rows: list[Ending] = []
    ladders: dict[str, list[Ladders]] = {measure: [] for measure, _ in measure_choices(study)}
    if source:
        judged_rows = list(judgements.of_cross_test(study, source, judgements.images_of(source), with_machines=True))
    elif study.traits.has_fixed_levels:
        judged_rows = []
    else:
        cells = study.cells.main().select_related("photo").in_bulk()
        names = dict(study.observers.values_list("pk", "name"))
        ended_rows += endings.of_people(study, cells)
        for climber in climbers(study):
            ended_rows += endings.of_matched_guesses(climber, names[climber.observer_id], cells)
            for measure, own in ladders.items():
                in_use = study.reduction(climber.reduction).measure(measure)
                own.append(endings.ladders_of(climber, names[climber.observer_id], cells, in_use))
        ended_rows += endings.of_searches(study, cells)
        images = judgements.images_of(study)
        judged_rows = [*judgements.of_originals(study, cells), *judgements.of_minimal_images(study, images)]
        for test in cross_tests(study):
            judged_rows += judgements.of_cross_test(test, study, images, with_machines=False)
    orders = {
        "observer": observers_of(study),
        "maker": [ORIGINALS, *observers_of(source or study)],
        "method": METHODS,
        "outcome": OUTCOMES,
        "reduction": [*in_order({*study.reductions, *(source or study).reductions}), origins.UNREDUCED],
    }

    items = item_numbers(study)

    def table(rows: list[Row] | list[Ending], columns: dict[str, Any]) -> pd.DataFrame:
        ordered = {name: pd.CategoricalDtype(dict.fromkeys(order)) for name, order in orders.items() if name in columns}
        found = pd.DataFrame(rows, columns=list(columns)).astype(columns | ordered)
        return found.assign(item=found["photo"].map(items))

    ended = table(ended_rows, ENDINGS)
    measured = {measure: Measured(_with_amounts(study, ended, measure), own) for measure, own in ladders.items()}
    levels = level_data(study, ladders) if study.traits.has_fixed_levels else None
    return StudyData(classes, measured, table(judged_rows, JUDGEMENTS), levels)


def measure_choices(study: Study) -> list[tuple[str, str]]:
    """Each name with its title. The first has no name, and leaves each reduction in its default measure."""
    reductions = [study.reduction(name) for name in study.reductions]
    defaults = {reduction.measures[0].title for reduction in reductions}
    others = {measure for reduction in reductions for measure in reduction.measures[1:]}
    choices = [("", defaults.pop() if len(defaults) == 1 else "each reduction’s own")]
    return choices + [
        (name, each.title) for name, each in MEASURES.items() if each in others and not study.traits.draws_on_source
    ]


def _with_amounts(study: Study, ended: pd.DataFrame, preferred: str) -> pd.DataFrame:
    ended = ended.assign(measure="", unit="", amount=nan)
    for reduction in map(study.reduction, study.reductions):
        own, measure = ended["reduction"] == reduction.name, reduction.measure(preferred)
        ended.loc[own, ["measure", "unit"]] = measure.name, reduction.unit_of(measure)
        ended.loc[own, "amount"] = ended.loc[own, measure.name]
    return ended.astype({"measure": "category", "unit": "category"})
