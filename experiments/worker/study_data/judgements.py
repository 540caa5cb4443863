"""What each observer called each finished image: an original, or somebody's minimal image."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from experiments.domain.play.frames import ensure_frames
from experiments.domain.results.human_images import PROVISIONAL_BELOW, recognitions
from experiments.domain.results.minimal_images import minimal_images
from experiments.domain.results.reports import participants_name
from experiments.models import Cell, CrossVerdict, LadderScores, Study, Trial
from experiments.models import studies as origins
from laconic.analysis.terms import CONFIDENT, MINIMAL, ORIGINAL, PEOPLE
from laconic.core.descendants import is_descendant
from laconic.core.reductions import AnySetting, is_blank

ORIGINALS = "Originals"
JUDGEMENTS = {"maker": str, "method": str, "reduction": str, "photo": int, "image": str, "label": str}
JUDGEMENTS |= {"blank_like": bool, "provisional": bool, "observer": str, "person": float, "answer": str}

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


def of_originals(study: Study, cells: dict[int, Cell]) -> Iterable[Row]:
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


def images_of(study: Study) -> list[tuple[int, str, Shown]]:
    """The study's minimal images, each after its cell's id and its setting."""
    found = []
    for image in minimal_images(study):
        maker, method = (participants_name(study), PEOPLE) if image.human else (image.observer, image.kind)
        provisional = bool(image.human and image.human.is_provisional)
        shown = _shown(image.cell, maker, method, image.setting, bool(image.blank_like), provisional)
        found.append((image.cell.pk, str(image.setting), shown))
    return found


def of_minimal_images(study: Study, images: list[tuple[int, str, Shown]]) -> Iterator[Row]:
    for observer in study.observers.all():
        verdicts = CrossVerdict.objects.filter(observer=observer).values_list("cell", "setting", "answer")
        answers = {(cell, setting): answer for cell, setting, answer in verdicts}
        for cell, setting, shown in images:
            if (cell, setting) in answers:
                yield shown.answered(answers[cell, setting], observer=observer.name)


def of_cross_test(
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
