"""How much of the machines' work a study's results and exports hold."""

from typing import NamedTuple

from django.db.models import Count

from experiments.domain.monitoring.exclusion_rules import apply_rules
from experiments.domain.results import cross_classification
from experiments.models import LadderScores, MachineResult, Study


class Progress(NamedTuple):
    """One classifier's, counted in cells."""

    name: str
    cells: int
    scored: int
    searches: int  # that it is to make
    searched: int


def machine_progress(study: Study) -> list[Progress]:
    cells = study.cells.main().count()
    scored, searched = (
        dict(model.objects.filter(observer__study=study).values_list("observer").annotate(Count("pk")))
        for model in (LadderScores, MachineResult)
    )
    return [
        Progress(each.name, cells, scored.get(each.pk, 0), cells * each.searches, searched.get(each.pk, 0))
        for each in study.observers.all()
    ]


def gaps(study: Study) -> list[str]:
    """A sentence for each thing that an export made now would lack."""
    return _in_words(study, cross_classification.missing_verdicts(study), {})


def ask_and_list_gaps(study: Study, readable: bool = False) -> list[str]:
    """People's images change as they play, so verdicts on them are asked for only when somebody wants them.

    Pages ask for the classifiers' readable names."""
    apply_rules(study)
    return _in_words(study, cross_classification.queue_missing(study), study.classifier_names if readable else {})


def _in_words(study: Study, missing: cross_classification.Missing, names: dict[str, str]) -> list[str]:
    found = []
    for each in machine_progress(study):
        name = names.get(each.name, each.name)
        if each.scored < each.cells:
            found.append(f"{name} has scored {each.scored:,} of {each.cells:,} ladders or images.")
        if each.searched < each.searches:
            found.append(f"{name} has finished {each.searched:,} of {each.searches:,} searches.")
    return found + [
        f"{names.get(each.name, each.name)} has yet to give its verdict on {len(images):,} of the minimal images."
        for each, images in missing.items()
    ]
