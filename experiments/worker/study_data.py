"""Reads a study into the three plain tables that the statistics are computed from."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from experiments.domain.play.frames import ensure_frames
from experiments.domain.results.human_images import PROVISIONAL_BELOW, recognitions
from experiments.domain.results.minimal_images import minimal_images
from experiments.domain.results.reports import cross_tests, participants_name
from experiments.models import Cell, CrossVerdict, MachineResult, Study, Trial
from experiments.models import studies as origins
from laconic.analysis.report import StudyData
from laconic.analysis.terms import CONFIDENT, MATCHED, METHODS, MINIMAL, ORIGINAL, PEOPLE, SEARCHES, THRESHOLDS
from laconic.core.matched import guess_step, top_answer
from laconic.core.reductions import REDUCTIONS, Setting, parse_setting, rendered_size

ORIGINALS = "Originals"
RESULTS_AT_ONCE = 500
ENDINGS = {"observer": str, "method": str, "person": float, "outcome": str, "answer": str, "frame": int}
ENDINGS |= {"blank_like": bool, "photo": int, "label": str, "reduction": str}
ENDINGS |= dict.fromkeys(["bytes", "ratio", "pixels", "levels"], float)
GUESSES = {
    "observer": str,
    "photo": int,
    "reduction": str,
    "threshold": float,
    "right": bool,
    "frame": int,
    "ratio": float,
}
JUDGEMENTS = {"maker": str, "method": str, "reduction": str, "photo": int, "image": str, "label": str}
JUDGEMENTS |= {"blank_like": bool, "provisional": bool, "observer": str, "person": float, "answer": str}

Row = tuple[Any, ...]


class Shown(NamedTuple):
    """A finished image: the first columns of JUDGEMENTS."""

    maker: str
    method: str
    reduction: str
    photo: int
    image: str
    label: str
    blank_like: bool = False
    provisional: bool = False


def observers_of(study: Study) -> list[str]:
    return [participants_name(study), *study.observers.values_list("name", flat=True)]


def study_data(study: Study) -> StudyData:
    classes = list(study.class_set.classes.values_list("name", flat=True))
    source = study.source if study.traits.draws_on_source else None
    endings: list[Row] = []
    guesses: list[Row] = []
    if source:
        judgements = list(_cross_test_answers(study, source, _images(source), with_machines=True))
    else:
        endings += _trials(study)
        originals = {}  # every ladder of a photo ends on the same original
        for result, cell, name in _results(study):
            endings += _endings(result, cell, name)
            guesses += _guesses(result, cell, name, classes.index(cell.label))
            originals[name, cell.photo_id] = *_original(cell), name, None, result.last_frame_answer
        images = _images(study)
        judgements = [*originals.values(), *_cross_verdicts(study, images)]
        for test in cross_tests(study):
            judgements += _cross_test_answers(test, study, images, with_machines=False)
    orders = {
        "observer": observers_of(study),
        "maker": [ORIGINALS, *observers_of(source or study)],
        "method": METHODS,
        "reduction": [*REDUCTIONS, origins.UNREDUCED],
    }

    def table(rows: list[Row], columns: dict[str, Any]) -> pd.DataFrame:
        ordered = {name: pd.CategoricalDtype(dict.fromkeys(order)) for name, order in orders.items() if name in columns}
        return pd.DataFrame(rows, columns=list(columns)).astype(columns | ordered)

    return StudyData(classes, table(endings, ENDINGS), table(guesses, GUESSES), table(judgements, JUDGEMENTS))


def _measures(cell: Cell, setting: Setting | None, size: int | None) -> Row:
    """The last columns of ENDINGS."""
    place = cell.photo_id, cell.label, cell.reduction
    if not (setting and size and cell.original_bytes):
        return *place, None, None, None, None
    width, height = rendered_size(cell.photo.size, setting)
    return *place, size, size / cell.original_bytes, width * height, setting.levels


def _main_cells(study: Study) -> dict[int, Cell]:
    return study.cells.main().select_related("photo").in_bulk()


def _trials(study: Study) -> Iterator[Row]:
    fields = ("cell", "setting", "bytes", "session", "outcome", "answer", "step")
    trials = list(Trial.objects.counted().filter(session__study=study).order_by("pk").values_list(*fields))
    cells, people = _main_cells(study), participants_name(study)
    for cell_id, setting, size, *ending in trials:
        cell = cells[cell_id]
        if cell.original_bytes is None:  # the trial ended at the void, before the ladder was rendered
            ensure_frames(cell)
        yield people, PEOPLE, *ending, False, *_measures(cell, parse_setting(setting), size)


def _results(study: Study) -> Iterator[tuple[MachineResult, Cell, str]]:
    """Each with its cell and its classifier's name. A few at a time, since their scores are bulky."""
    ids = list(MachineResult.objects.filter(observer__study=study).order_by("pk").values_list("pk", flat=True))
    cells, names = _main_cells(study), dict(study.observers.values_list("pk", "name"))
    for start in range(0, len(ids), RESULTS_AT_ONCE):
        for result in MachineResult.objects.filter(pk__in=ids[start : start + RESULTS_AT_ONCE]).defer("path"):
            yield result, cells[result.cell_id], names[result.observer_id]


def _endings(result: MachineResult, cell: Cell, name: str) -> Iterator[Row]:
    step, answer = result.matched_step, result.matched_answer
    measures = _measures(cell, *ensure_frames(cell)[step])
    yield name, MATCHED, None, "right" if answer == cell.label else "wrong", answer, step, False, *measures
    for method in SEARCHES:
        setting, size, blank_like = (getattr(result, f"{method}_{x}") for x in ("setting", "bytes", "blank_like"))
        measures = _measures(cell, parse_setting(setting) if setting else None, size)
        yield name, method, None, "right" if setting else "wrong", "", 1, bool(blank_like), *measures


def _guesses(result: MachineResult, cell: Cell, name: str, label: int) -> Iterator[Row]:
    scores, sizes = np.array(result.scores), [size for _, size in ensure_frames(cell)]
    for threshold in THRESHOLDS:
        step = guess_step(scores, threshold)
        right = top_answer(scores[step]) == label
        yield name, cell.photo_id, cell.reduction, threshold, right, step, sizes[step] / sizes[-1]


def _original(cell: Cell) -> Shown:
    return Shown(ORIGINALS, ORIGINAL, origins.UNREDUCED, cell.photo_id, str(cell.photo_id), cell.label)


def _shown(cell: Cell, maker: str, method: str, setting: Setting, blank_like: bool, provisional: bool) -> Shown:
    image = f"{cell.photo_id} {cell.reduction} {setting}"
    return Shown(maker, method, cell.reduction, cell.photo_id, image, cell.label, blank_like, provisional)


def _images(study: Study) -> list[tuple[int, str, Shown]]:
    """The study's minimal images, each after its cell's id and its setting."""
    found = []
    for image in minimal_images(study):
        maker, method = (participants_name(study), PEOPLE) if image.human else (image.observer, image.kind)
        provisional = bool(image.human and image.human.is_provisional)
        shown = _shown(image.cell, maker, method, image.setting, bool(image.blank_like), provisional)
        found.append((image.cell.pk, str(image.setting), shown))
    return found


def _cross_verdicts(study: Study, images: list[tuple[int, str, Shown]]) -> Iterator[Row]:
    for observer in study.observers.all():
        verdicts = CrossVerdict.objects.filter(observer=observer).values_list("cell", "setting", "answer")
        answers = {(cell, setting): answer for cell, setting, answer in verdicts}
        for cell, setting, shown in images:
            if (cell, setting) in answers:
                yield *shown, observer.name, None, answers[cell, setting]


def _cross_test_answers(
    test: Study, source: Study, images: list[tuple[int, str, Shown]], with_machines: bool
) -> Iterator[Row]:
    blank_like = {(shown.maker, shown.method, shown.image) for *_, shown in images if shown.blank_like}
    # The test shows people's images as they stood when it opened.
    guessed = Counter(
        recognitions(source).filter(last_action_at__lte=test.opened_at).values_list("photo", "cell__reduction")
    )
    shown_in = {}
    for cell in test.cells.main():
        if cell.origin == origins.ORIGINAL:
            shown_in[cell.pk] = _original(cell)
            continue
        maker = cell.origin.removesuffix(origins.CONFIDENT_SUFFIX)
        method = MINIMAL if maker == cell.origin else CONFIDENT
        if cell.origin == origins.PEOPLE:
            maker, method = participants_name(source), PEOPLE
        provisional = method == PEOPLE and guessed[cell.photo_id, cell.reduction] < PROVISIONAL_BELOW
        shown = _shown(cell, maker, method, ensure_frames(cell)[0][0], False, provisional)
        shown_in[cell.pk] = shown._replace(blank_like=(maker, method, shown.image) in blank_like)
    answered = Trial.objects.counted().filter(session__study=test).exclude(outcome=Trial.Outcome.ABANDONED)
    for cell_id, person, answer in answered.order_by("pk").values_list("cell", "session", "answer"):
        yield *shown_in[cell_id], participants_name(test), person, answer
    if with_machines:
        results = MachineResult.objects.filter(observer__study=test).order_by("pk")
        for cell_id, name, answer in results.values_list("cell", "observer__name", "last_frame_answer"):
            yield *shown_in[cell_id], name, None, answer
