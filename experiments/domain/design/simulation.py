"""Finds the classifier that bots are to see like, and what it made of a simulated study's frames."""

from classifiers.names import readable_name
from experiments.models import LadderScores, Study
from laconic.core.errors import LaconicError
from laconic.core.matched import name_of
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
