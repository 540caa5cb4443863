"""Trials of one frame in the format of model-vs-human (Geirhos et al. 2021), which `laconic agreement` reads too."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from math import nan
from operator import attrgetter
from statistics import geometric_mean
from typing import NamedTuple

from experiments.domain.play.frames import ensure_frames
from experiments.domain.results.export.machines import scores_of
from experiments.models import Study, Trial
from laconic.bundle.table import Row
from laconic.core.factors import values_of
from laconic.core.reductions.measures import Frame

NO_ANSWER, NO_TIME = "na", "NaN"


class Judgement(NamedTuple):
    subject: str
    seconds: float | str
    answer: str
    cell: int


def trials(study: Study) -> Iterator[Row]:
    levels, values = _level_conditions(study) if study.traits.has_fixed_levels else {}, _factor_values(study)
    cells = {
        cell.pk: cell for cell in study.cells.values_list("pk", "label", "origin", "reduction", "photo_id", named=True)
    }
    mark = "simulated-" if study.is_simulated else ""
    for subject, own in groupby(_judgements(study), attrgetter("subject")):
        for number, judgement in enumerate(own, 1):
            cell = cells[judgement.cell]
            images = levels.get((cell.reduction, cell.origin), f"{cell.origin}-{cell.reduction}")
            yield {
                "subj": mark + subject,
                "session": 1,
                "trial": number,
                "rt": judgement.seconds,
                "object_response": judgement.answer or NO_ANSWER,
                "category": cell.label,
                "condition": values.get(cell.photo_id, "") + images,
                "imagename": f"{number:04}_photo{cell.photo_id}.png",
            }


def _judgements(study: Study) -> Iterator[Judgement]:
    # An abandoned trial is no wrong answer, and the format has nothing else to call it.
    played = Trial.objects.attempts().filter(cell__study=study).order_by("session", "position")
    for session, looked_ms, answer, cell in played.values_list("session", "looked_ms", "answer", "cell").iterator():
        yield Judgement(f"subject-{session:02}", looked_ms / 1000 if answer else NO_TIME, answer, cell)
    for name, answer, cell in scores_of(study).values_list("observer__name", "last_frame_answer", "cell").iterator():
        yield Judgement(name, NO_TIME, answer, cell)


def _factor_values(study: Study) -> dict[int, str]:
    """By photo, what goes before its conditions: "inverted-". The format has no other column for a factor."""
    factors, cells = study.design_factors, study.cells.main().exclude(condition="")
    return {
        photo: "".join(f"{values_of(condition)[factor.attribute]}-" for factor in factors)
        for photo, condition in cells.values_list("photo", "condition").distinct()
    }


def _level_conditions(study: Study) -> dict[tuple[str, str], str]:
    """Each level's geometric mean in its default measure, so that `laconic threshold` can fit it."""
    amounts = defaultdict(list)
    for cell in study.cells.main().filter(frames__isnull=False).select_related("photo"):
        [(setting, size)] = ensure_frames(cell)
        frame = Frame(cell.photo.size, setting, size, cell.original_bytes)
        amounts[cell.reduction, cell.origin].append(study.reduction(cell.reduction).measure().of(frame) or nan)
    has_prefix = len(study.reductions) > 1
    return {
        (reduction, level): f"{reduction}-" * has_prefix + f"{geometric_mean(own):.6g}"
        for (reduction, level), own in amounts.items()
    }
