"""Trials of one frame in the format of model-vs-human (Geirhos et al. 2021), which `laconic agreement` reads too."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, groupby
from math import nan
from statistics import geometric_mean
from typing import Any

from experiments.domain.play.frames import ensure_frames
from experiments.domain.results.export.machines import scores_of
from experiments.models import Study, Trial
from laconic.bundle.codebook.people import MODEL_VS_HUMAN
from laconic.core.factors import values_of
from laconic.core.reductions.measures import Frame

NO_ANSWER, NO_TIME = "na", "NaN"
_IMAGE = ("cell__label", "cell__origin", "cell__reduction", "cell__photo")


def trials(study: Study) -> Iterator[tuple[Any, ...]]:
    # An abandoned trial is no wrong answer, and the format has nothing else to call it.
    counted = Trial.objects.attempts().filter(cell__study=study)
    played = counted.order_by("session", "position").values_list("session", "looked_ms", "answer", *_IMAGE)
    people = (
        (f"subject-{session:02}", looked_ms / 1000 if answer else NO_TIME, answer, *image)
        for session, looked_ms, answer, *image in played.iterator()
    )
    judged = scores_of(study).values_list("observer__name", "last_frame_answer", *_IMAGE)
    machines = ((name, NO_TIME, *rest) for name, *rest in judged.iterator())
    levels = _level_conditions(study) if study.traits.has_fixed_levels else {}
    values = _factor_values(study)
    mark = "simulated-" if study.is_simulated else ""
    for subject, own in groupby(chain(people, machines), key=lambda row: row[0]):
        for number, (_, seconds, answer, label, origin, reduction, photo) in enumerate(own, 1):
            condition = values.get(int(photo), "") + levels.get((reduction, origin), f"{origin}-{reduction}")
            yield MODEL_VS_HUMAN.row(
                subj=mark + subject,
                session=1,
                trial=number,
                rt=seconds,
                object_response=answer or NO_ANSWER,
                category=label,
                condition=condition,
                imagename=f"{number:04}_photo{photo}.png",
            )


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
