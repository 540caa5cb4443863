"""What the same classifier has already worked out for other studies, such as the one that a study is a copy of."""

from collections.abc import Sequence

import numpy as np

from experiments.domain.play.frames import ensure_frames
from experiments.models import Cell, CrossVerdict, LadderScores, MachineResult, Observer
from laconic.core.reductions import AnySetting
from laconic.core.search.procedure import VERSION


def twins(observer: Observer) -> list[Observer]:
    """Those that give every image the same scores as this one. Without a hash of the weights, that cannot be known."""
    if not observer.weights_hash:
        return []
    same = {fact: getattr(observer, fact) for fact in ("name", "weights_hash", "input_handling", "label_only")}
    others = Observer.objects.filter(**same).exclude(pk=observer.pk).select_related("study__class_set")
    alike = [other for other in others if other.prompts == list(observer.prompts)]
    class_sets = {other.study.class_set for other in alike}
    mapping = observer.study.class_set.mapping()
    same_classes = {each for each in class_sets if each == observer.study.class_set or each.mapping() == mapping}
    return [other for other in alike if other.study.class_set in same_classes]


def known_scores(observer: Observer, digest: str) -> dict[AnySetting, np.ndarray]:
    """For frames of the photo with this digest."""
    ladders = LadderScores.objects.filter(observer__in=twins(observer), cell__photo__digest=digest)
    return {
        setting: scores
        for ladder in ladders.select_related("cell")
        for (setting, _), scores in zip(ensure_frames(ladder.cell), ladder.array(), strict=True)
    }


def known_searches(observer: Observer, cells: Sequence[Cell]) -> dict[Cell, MachineResult]:
    """Unsaved copies, for those of the cells that today's search has been run on."""
    study = observer.study
    comparable = [
        other
        for other in twins(observer)
        if (other.study.encoder, other.study.plugin_reductions) == (study.encoder, study.plugin_reductions)
    ]
    wanted = {(cell.photo.digest, cell.label, cell.reduction): cell for cell in cells}
    earlier = MachineResult.objects.filter(
        observer__in=comparable, search_version=VERSION, cell__photo__digest__in={cell.photo.digest for cell in cells}
    )
    copies = {}
    for result in earlier.select_related("cell__photo"):
        if cell := wanted.get((result.cell.photo.digest, result.cell.label, result.cell.reduction)):
            result.pk, result.observer, result.cell = None, observer, cell
            copies[cell] = result
    return copies


def known_verdicts(observer: Observer, digests: set[str]) -> dict[tuple[str, str], str]:
    """Answers by the photo's digest and the setting."""
    verdicts = CrossVerdict.objects.filter(observer__in=twins(observer), cell__photo__digest__in=digests)
    rows = verdicts.values_list("cell__photo__digest", "setting", "answer")
    return {(digest, setting): answer for digest, setting, answer in rows}
