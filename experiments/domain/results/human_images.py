"""People's minimal images: right guesses, and the one that stands for each cell."""

from itertools import groupby
from typing import NamedTuple

from django.db.models import Case, QuerySet, When

from experiments.models import Cell, Study, Trial

PROVISIONAL_BELOW = 3
# Puts a cell's trials in the order of its reduction's default measure. Only a graded setting has a colon, and its level
# rises with the step, where its bytes need not.
AMOUNT = Case(When(setting__contains=":", then="step"), default="bytes")


class HumanImage(NamedTuple):
    trial_id: int
    setting: str
    bytes: int
    right_guesses: int

    @property
    def is_provisional(self) -> bool:
        return self.right_guesses < PROVISIONAL_BELOW


def recognitions(study: Study) -> QuerySet[Trial]:
    """The trials that ended on a human minimal image."""
    return Trial.objects.counted().filter(cell__study=study).recognised()


def representatives(study: Study, cells: QuerySet[Cell] | list[Cell] | None = None) -> dict[int, HumanImage]:
    """By cell id, the lower-median right guess by its reduction's default measure: the smallest would reward luck."""
    trials = recognitions(study) if cells is None else recognitions(study).filter(cell__in=cells)
    rows = trials.order_by("cell_id", AMOUNT, "pk").values_list("cell_id", "pk", "setting", "bytes")
    found = {}
    for cell_id, group in groupby(rows, key=lambda row: row[0]):
        guesses = list(group)
        _, trial_id, setting, size = guesses[(len(guesses) - 1) // 2]
        found[cell_id] = HumanImage(trial_id, setting, size, len(guesses))
    return found
