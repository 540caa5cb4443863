"""Reads a study into the plain tables and arrays that the statistics are computed from."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from math import nan
from typing import Any, NamedTuple

import pandas as pd

from experiments.domain.play.frames import ensure_frames
from experiments.domain.play.matched import Climber, climbers
from experiments.domain.results.human_images import PROVISIONAL_BELOW, recognitions
from experiments.domain.results.minimal_images import minimal_images
from experiments.domain.results.reports import cross_tests, participants_name
from experiments.domain.results.splits import item_numbers
from experiments.models import Cell, CrossVerdict, LadderScores, MachineResult, Study, Trial
from experiments.models import studies as origins
from experiments.worker.level_data import level_data
from laconic.analysis.information import OUTCOMES
from laconic.analysis.primary import Ladders
from laconic.analysis.report import Measured, StudyData
from laconic.analysis.terms import CONFIDENT, MATCHED, METHODS, MINIMAL, ORIGINAL, PEOPLE, SEARCHES
from laconic.core.descendants import is_descendant
from laconic.core.matched import padded
from laconic.core.reductions import AnySetting, Grade, in_order, is_blank, parse_setting, rendered_size
from laconic.core.reductions.measures import MEASURES, Frame, Measure

ORIGINALS = "Originals"
ENDINGS = {"observer": str, "method": str, "person": float, "outcome": str, "answer": str, "frame": int}
ENDINGS |= {"blank_like": bool, "photo": int, "label": "category", "reduction": str}
ENDINGS |= dict.fromkeys([*MEASURES, "pixels", "levels"], float)
JUDGEMENTS = {"maker": str, "method": str, "reduction": str, "photo": int, "image": str, "label": str}
JUDGEMENTS |= {"blank_like": bool, "provisional": bool, "observer": str, "person": float, "answer": str}

Ending = dict[str, Any]  # by the columns of ENDINGS; one that is left out is NaN
Row = tuple[Any, ...]  # made only by Shown.answered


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

    def answered(self, answer: str, *, observer: str, person: int | None = None) -> Row:
        """A row of JUDGEMENTS."""
        return *self, observer, person, answer


def observers_of(study: Study) -> list[str]:
    return [participants_name(study), *study.observers.values_list("name", flat=True)]


def study_data(study: Study) -> StudyData:
    classes = list(study.class_set.classes.values_list("name", flat=True))
    source = study.source if study.traits.draws_on_source else None
    endings: list[Ending] = []
    ladders: dict[str, list[Ladders]] = {measure: [] for measure, _ in measure_choices(study)}
    if source:
        judgements = list(_cross_test_answers(study, source, _images(source), with_machines=True))
    elif study.traits.has_fixed_levels:
        judgements = []
    else:
        cells = study.cells.main().select_related("photo").in_bulk()
        names = dict(study.observers.values_list("pk", "name"))
        endings += _trials(study, cells)
        for climber in climbers(study):
            endings += _matched_guesses(climber, names[climber.observer_id], cells)
            for measure, own in ladders.items():
                in_use = study.reduction(climber.reduction).measure(measure)
                own.append(_ladders(climber, names[climber.observer_id], cells, in_use))
        endings += _searches(study, cells)
        images = _images(study)
        judgements = [*_answers_to_originals(study, cells), *_cross_verdicts(study, images)]
        for test in cross_tests(study):
            judgements += _cross_test_answers(test, study, images, with_machines=False)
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

    ended = table(endings, ENDINGS)
    measured = {measure: Measured(_with_amounts(study, ended, measure), own) for measure, own in ladders.items()}
    default = measured.pop("")
    levels = level_data(study, ladders) if study.traits.has_fixed_levels else None
    return StudyData(classes, default.endings, default.ladders, table(judgements, JUDGEMENTS), measured, levels)


def measure_choices(study: Study) -> list[tuple[str, str]]:
    """Each name with its title. The first has no name, and leaves each reduction in its default measure."""
    reductions = [study.reduction(name) for name in study.reductions]
    defaults = {reduction.measures[0].title for reduction in reductions}
    others = {measure for reduction in reductions for measure in reduction.measures[1:]}
    choices = [("", defaults.pop() if len(defaults) == 1 else "each reduction’s own")]
    return choices + [
        (name, each.title) for name, each in MEASURES.items() if each in others and not study.traits.draws_on_source
    ]


def _with_amounts(study: Study, endings: pd.DataFrame, preferred: str) -> pd.DataFrame:
    endings = endings.assign(measure="", unit="", amount=nan)
    for reduction in map(study.reduction, study.reductions):
        own, measure = endings["reduction"] == reduction.name, reduction.measure(preferred)
        endings.loc[own, ["measure", "unit"]] = measure.name, reduction.unit_of(measure)
        endings.loc[own, "amount"] = endings.loc[own, measure.name]
    return endings.astype({"measure": "category", "unit": "category"})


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


def _trials(study: Study, cells: dict[int, Cell]) -> Iterator[Ending]:
    trials = Trial.objects.counted().filter(session__study=study).with_recognition().order_by("pk")
    fields = ("cell_id", "setting", "bytes", "session_id", "outcome", "is_recognised", "answer", "step")
    people = participants_name(study)

    @cache  # in a large study, many trials end on each frame
    def described(cell_id: int, setting: str, size: int) -> Ending:
        cell = cells[cell_id]
        # The trial ended at the void, before the ladder was rendered. A plug-in may no longer be there to do that.
        if cell.original_bytes is None and cell.reduction not in study.plugin_reductions:
            ensure_frames(cell)
        return _ended_on(cell, parse_setting(setting), size)

    for trial in list(trials.values_list(*fields, named=True)):
        outcome = "recognised" if trial.is_recognised else trial.outcome.replace("right", "right_at_void")
        ending = described(trial.cell_id, trial.setting, trial.bytes).copy()
        ending.update(observer=people, method=PEOPLE, person=trial.session_id)
        ending.update(outcome=outcome, answer=trial.answer, frame=trial.step)
        yield ending


def _matched_guesses(climber: Climber, name: str, cells: dict[int, Cell]) -> Iterator[Ending]:
    for cell_id, guess in zip(climber.cell_ids, climber.guesses, strict=True):
        cell = cells[cell_id]
        outcome = "recognised" if guess.answer == cell.label else "wrong"
        ending = _ended_on(cell, *ensure_frames(cell)[guess.step])
        ending.update(observer=name, method=MATCHED, outcome=outcome, answer=guess.answer, frame=guess.step)
        yield ending


def _ladders(climber: Climber, name: str, cells: dict[int, Cell], measure: Measure) -> Ladders:
    own = [cells[cell_id] for cell_id in climber.cell_ids]
    amounts = padded([[_amount(measure, cell, *frame) for frame in ensure_frames(cell)] for cell in own])
    photos = pd.Index([cell.photo_id for cell in own])
    return Ladders(name, climber.reduction, photos, climber.climbs, climber.matching, amounts)


def _searches(study: Study, cells: dict[int, Cell]) -> Iterator[Ending]:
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


def _answers_to_originals(study: Study, cells: dict[int, Cell]) -> Iterable[Row]:
    scored = LadderScores.objects.filter(observer__study=study).order_by("pk")
    # Every ladder of a photo ends on the same original.
    return {
        (name, cells[cell_id].photo_id): _original(cells[cell_id]).answered(answer, observer=name)
        for cell_id, name, answer in scored.values_list("cell", "observer__name", "last_frame_answer")
    }.values()


def _original(cell: Cell) -> Shown:
    return Shown(ORIGINALS, ORIGINAL, origins.UNREDUCED, cell.photo_id, str(cell.photo_id), cell.label)


def _shown(cell: Cell, maker: str, method: str, setting: AnySetting, blank_like: bool, provisional: bool) -> Shown:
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
                yield shown.answered(answers[cell, setting], observer=observer.name)


def _cross_test_answers(
    test: Study, source: Study, images: list[tuple[int, str, Shown]], with_machines: bool
) -> Iterator[Row]:
    blank_like = {(shown.maker, shown.method, shown.image) for *_, shown in images if shown.blank_like}
    # The test shows people's images as they stood when it opened.
    guessed = Counter(
        recognitions(source).filter(last_action_at__lte=test.opened_at).values_list("photo", "cell__reduction")
    )
    shown_in = {}
    for cell in test.cells.main().select_related("photo"):
        if is_descendant(cell.origin):  # it is nobody's minimal image, and counts only in the gap
            continue
        if cell.origin == origins.ORIGINAL:
            shown_in[cell.pk] = _original(cell)
            continue
        maker = cell.origin.removesuffix(origins.CONFIDENT_SUFFIX)
        method = MINIMAL if maker == cell.origin else CONFIDENT
        if cell.origin == origins.PEOPLE:
            maker, method = participants_name(source), PEOPLE
        provisional = method == PEOPLE and guessed[cell.photo_id, cell.reduction] < PROVISIONAL_BELOW
        setting = ensure_frames(cell)[0][0]
        if is_blank(cell.photo.size, setting):
            continue
        shown = _shown(cell, maker, method, setting, False, provisional)
        shown_in[cell.pk] = shown._replace(blank_like=(maker, method, shown.image) in blank_like)
    answered = Trial.objects.attempts().filter(session__study=test)
    for cell_id, person, answer in answered.order_by("pk").values_list("cell", "session", "answer"):
        if cell_id in shown_in:
            yield shown_in[cell_id].answered(answer, observer=participants_name(test), person=person)
    if with_machines:
        results = LadderScores.objects.filter(observer__study=test).order_by("pk")
        for cell_id, name, answer in results.values_list("cell", "observer__name", "last_frame_answer"):
            if cell_id in shown_in:
                yield shown_in[cell_id].answered(answer, observer=name)
