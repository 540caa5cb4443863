"""What bots need to know of a simulated study: what a classifier made of its frames, or where an effect lies."""

from collections.abc import Iterable
from math import inf

from classifiers.names import readable_name
from experiments.domain.play.frames import ensure_frames
from experiments.models import LadderScores, Study
from laconic.core.errors import LaconicError
from laconic.core.factors import values_of
from laconic.core.matched import name_of
from laconic.core.reductions.measures import Frame
from laconic.effects import Effect, Shown
from laconic.sight import Seen, Sight


def classifier_called(study: Study, name: str) -> str:
    """The exact name of one of the study's classifiers, from that, its readable name or its start."""
    names, typed = list(study.observers.values_list("name", flat=True)), name.strip().casefold()
    exact = [each for each in names if typed in (each.casefold(), readable_name(each).casefold())]
    if len(found := exact or [each for each in names if each.casefold().startswith(typed)]) == 1:
        return found[0]
    if found:
        raise LaconicError(f"“{name}” could be any of: {', '.join(found)}.")
    known = f"It has: {', '.join(names)}." if names else "It has none."
    raise LaconicError(f"The study has no classifier “{name}”. {known} Its Settings can add one.")


def sight_of(study: Study, name: str) -> Sight:
    names, ladders = study.class_set.mapping().names, {}
    scored = LadderScores.objects.filter(observer__study=study, observer__name=name).select_related("cell")
    for each in scored.defer("scores", "cell__frames"):
        answers = [name_of(answer, names) for answer in each.answers]
        ladders[each.cell_id] = Seen(each.cell.reduction, each.cell.label, answers, each.confidences)
    if len(ladders) < study.cells.main().count():
        stopped = study.jobs.filter(observer__name=name).exclude(error="").first()
        raise LaconicError(f"{name} could not score every photo. {stopped.error if stopped else 'It was cancelled.'}")
    return Sight(ladders)


def read_effects(study: Study, typed: Iterable[str]) -> dict[str, float]:
    """From texts such as inverted=1.9. The study has been opened."""
    conditions = study.cells.main().values_list("condition", flat=True).distinct()
    names = sorted({name for condition in conditions for name in _values(condition)})
    names += [f"group:{group}" for group in study.link_groups] + [f"answer:{each}" for each in study.question_groups]
    return dict(_read_effect(text, names) for text in typed)


def effect_of(study: Study, ratios: dict[str, float]) -> Effect:
    cells = {}
    for cell in study.cells.main().select_related("photo"):
        amounts = [1.0]  # a cross-test's are not used
        if not study.traits.draws_on_source:
            measure, frames = study.reduction(cell.reduction).measure(), ensure_frames(cell)
            shown = (Frame(cell.photo.size, *frame, frames[-1][1]) for frame in frames[1:] or frames)
            amounts = [measure.of(frame) or inf for frame in shown]
        cells[cell.pk] = Shown(cell.reduction, cell.origin, _values(cell.condition), amounts)
    return Effect(ratios, cells)


def _values(condition: str) -> list[str]:
    return [f"{attribute}:{value}" for attribute, value in values_of(condition).items()]


def _read_effect(text: str, names: list[str]) -> tuple[str, float]:
    name, _, number = text.rpartition("=")
    try:
        ratio = float(number.rstrip("x×"))
    except ValueError:
        ratio = 0
    if not (name and 0.01 <= ratio <= 100):
        raise LaconicError(f"Give an effect as a value or group and a ratio, such as inverted=1.9, and not “{text}”.")
    wanted = name.strip().casefold()
    found = [each for each in names if wanted in (each.casefold(), each.casefold().partition(":")[2])]
    if len(found) == 1:
        return found[0], ratio
    if found:
        raise LaconicError(f"“{name}” could be any of: {', '.join(found)}.")
    known = f"It has: {', '.join(names)}." if names else "Its Settings can add some, under Conditions and groups."
    raise LaconicError(f"The study has no value or group “{name}”. {known}")
