"""Top-1 error, overall and for each reduction."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, NamedTuple, TypedDict

from laconic.challenge.predictions import match_rows
from laconic.core.errors import LaconicError
from laconic.core.reductions import in_order
from laconic.core.reductions.settings import is_name
from laconic.files.tables import read_table

OVERALL = "overall"


class Answer(NamedTuple):
    id: str
    label: str
    reduction: str
    photo: str  # images of one photo tend to be hard or easy together, which the intervals allow for


class Score(TypedDict):
    error: float
    low: float | None  # of the 95% interval, which too few photos do not have
    high: float | None
    wrong: int
    images: int


def read_answers(file: Path | IO[bytes], ids: Sequence[str], classes: Sequence[str]) -> list[Answer]:
    answers = []
    for image_id, (label, row) in match_rows(read_table(file, Answer._fields), ids, classes).items():
        # Any name will do: the set may come from a site that has plug-ins.
        if not is_name(reduction := row["reduction"].lower()):
            raise LaconicError(f"line {row.line}: “{row['reduction']}” is not the name of a reduction")
        answers.append(Answer(image_id, label, reduction, row["photo"].lower()))
    return answers


def score(answers: Sequence[Answer], predictions: Mapping[str, str]) -> dict[str, Score]:
    reductions = in_order(answer.reduction for answer in answers)
    groups = {reduction: [answer for answer in answers if answer.reduction == reduction] for reduction in reductions}
    return {name: _score(group, predictions) for name, group in {OVERALL: answers, **groups}.items() if group}


def chance_error(classes: int) -> float:
    """What guessing at random gets, however unequal the classes are."""
    return 1 - 1 / classes


def _score(answers: Sequence[Answer], predictions: Mapping[str, str]) -> Score:
    from laconic.analysis.intervals import share  # here, so that the site starts without SciPy

    wrong = [predictions[answer.id] != answer.label for answer in answers]
    error, low, high = share(wrong, [answer.photo for answer in answers])
    if math.isnan(low):
        return Score(error=error, low=None, high=None, wrong=sum(wrong), images=len(wrong))
    return Score(error=error, low=low, high=high, wrong=sum(wrong), images=len(wrong))
