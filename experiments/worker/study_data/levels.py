"""Reads a fixed-level study into the plain tables that its statistics are computed from."""

from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd
from django.db.models import Avg, Count, Q

from experiments.domain.play.frames import ensure_frames
from experiments.domain.results.reports import participants_name
from experiments.domain.results.splits import item_numbers
from experiments.models import LadderScores, Study, Trial
from laconic.analysis.levels.tables import Axis, LevelData
from laconic.core.fixed_levels import CATCH_EXPOSURE_MS, MASK_MS, level_number, offered
from laconic.core.reductions import Grade, in_order
from laconic.core.reductions.measures import MEASURES, Frame
from laconic.core.source import LONG_SIDE


def level_data(study: Study, measure_choices: Iterable[str]) -> LevelData:
    columns = ["cell", "photo", "label", "reduction", "fixed_level", *MEASURES]
    attempts = Trial.objects.attempts().filter(cell__study=study).order_by("pk")
    trials = pd.DataFrame(list(attempts.values_list("cell", "session", "answer")), columns=["cell", "person", "answer"])
    scored = LadderScores.objects.filter(observer__study=study).values_list("cell", "last_frame_answer")
    answers = {each.name: pd.Series(dict(scored.filter(observer=each)), dtype=object) for each in study.observers.all()}
    # After the answers, since a frame is rendered before anybody answers it.
    frames = pd.DataFrame(list(_frames(study)), columns=columns).astype(dict.fromkeys(MEASURES, float))
    return LevelData(
        classes=list(study.class_set.mapping().names),
        people=participants_name(study),
        frames=frames.assign(item=frames["photo"].map(item_numbers(study))).set_index("cell"),
        trials=trials.astype({"cell": int, "person": int}),
        machine_answers=pd.DataFrame(answers),
        axes={choice: dict(_axes(study, choice)) for choice in measure_choices},
    )


def level_facts(study: Study, data: LevelData) -> dict[str, Any]:
    """What the results page and the Methods text say of the design."""
    timed = Trial.objects.counted().filter(cell__study=study, missed_exposure__isnull=False)
    exposure = timed.aggregate(
        trials=Count("pk"),
        missed=Count("pk", filter=Q(missed_exposure=True)),
        mean_ms=Avg("shown_ms", filter=Q(missed_exposure=False)),
    )
    return {
        "levels": [[name, _levels_in_words(study, name)] for name in data.axes[""]],
        "exposure": exposure | {"mask_ms": MASK_MS, "catch_ms": CATCH_EXPOSURE_MS},
    }


def _levels_in_words(study: Study, name: str) -> str:
    reduction, numbers = study.reduction(name), study.levels_of(name)
    settings = offered(reduction, (LONG_SIDE, LONG_SIDE))
    if reduction.unit:
        levels = [f"{setting.level:g}" for number in numbers if isinstance(setting := settings[number], Grade)]
        return f"{', '.join(levels)} ({reduction.unit})"
    described = [reduction.describe((LONG_SIDE, LONG_SIDE), settings[number]) for number in numbers]
    return f"{' / '.join(described)} (for a square photo of {LONG_SIDE} pixels)"


def _axes(study: Study, choice: str) -> Iterator[tuple[str, Axis]]:
    for reduction in map(study.reduction, in_order(study.reductions)):
        measure = reduction.measure(choice)
        yield reduction.name, Axis(measure.name, reduction.unit_of(measure))


def _frames(study: Study) -> Iterator[dict[str, Any]]:
    for cell in study.cells.main().filter(frames__isnull=False).select_related("photo").order_by("pk"):
        [(setting, size)] = ensure_frames(cell)
        frame = Frame(cell.photo.size, setting, size, cell.original_bytes)
        place = {"cell": cell.pk, "photo": cell.photo_id, "label": cell.label, "reduction": cell.reduction}
        amounts = {name: measure.of(frame) for name, measure in MEASURES.items()}
        yield place | {"fixed_level": level_number(cell.origin)} | amounts
