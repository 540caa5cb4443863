"""The rows of the tables about classifiers, in the codebook's columns."""

from collections.abc import Iterator
from math import isfinite
from typing import Any

from django.db.models import QuerySet

from classifiers.catalogue import needs_training
from experiments.domain.base import store
from experiments.domain.play.frames import ensure_frames
from experiments.domain.play.matched import matched_guesses
from experiments.domain.results.export.measures import Values, amounts, setting_values
from experiments.models import Cell, ChatReply, LadderScores, MachineResult, Observer, Study
from laconic.core.matched import name_of
from laconic.core.reductions import parse_setting, setting_from

# Fewer than Django's usual 2,000, since a result's scores and path are some kilobytes each.
RESULTS_AT_ONCE = 200


def scores_of(study: Study) -> QuerySet[LadderScores]:
    return LadderScores.objects.filter(observer__study=study).order_by("observer", "cell__photo", "cell")


def fitted_file(observer: Observer) -> str:
    """Where a fitted baseline or probe lies, in the photo store and in a bundle alike."""
    return store.baseline_name(observer.weights_hash) if needs_training(observer.name) and observer.weights_hash else ""


def observers(study: Study) -> Iterator[tuple[Any, ...]]:
    for each in study.observers.all():
        identity = each.name, each.source, each.weights_hash
        yield *identity, fitted_file(each), each.revision, each.input_handling, each.label_only


def prompts(study: Study) -> Iterator[tuple[Any, ...]]:
    names = study.class_set.mapping().names
    for observer in study.observers.all():
        for label, prompt in zip([""] if observer.is_chat_model else names, observer.prompts, strict=False):
            yield observer.name, label, prompt


def chat_replies(study: Study) -> Iterator[tuple[Any, ...]]:
    replies = ChatReply.objects.filter(observer__study=study).order_by("observer", "pk")
    return replies.values_list("observer__name", "request", "reply").iterator()


def results(study: Study) -> Iterator[tuple[Any, ...]]:
    """A row appears once its ladder is scored, and its search's columns are empty until that has ended."""
    cells, names = study.cells.main().select_related("photo").in_bulk(), dict(study.observers.values_list("pk", "name"))
    guesses = matched_guesses(study)
    found = MachineResult.objects.filter(observer__study=study).defer("path")
    searches = {(search.observer_id, search.cell_id): search for search in found}
    unsearched = MachineResult()
    for observer_id, cell_id, last_answer in scores_of(study).values_list("observer", "cell", "last_frame_answer"):
        cell, guess = cells[cell_id], guesses[observer_id, cell_id]
        search = searches.get((observer_id, cell_id), unsearched)
        whole, matched = cell.original_bytes, ensure_frames(cell)[guess.step]
        yield (
            *(names[observer_id], cell.photo_id, cell.label, cell.reduction, cell.origin, whole, last_answer),
            *(guess.step, guess.answer, guess.answer == cell.label, *amounts(cell.photo.size, *matched, whole)),
            *(*_found(cell, search.minimal_setting, search.minimal_bytes), search.minimal_blank_like),
            *(*_found(cell, search.confident_setting, search.confident_bytes), search.confident_blank_like),
            *(search.evaluations, search.search_version, guess.caution if isfinite(guess.caution) else None),
        )


def _found(cell: Cell, setting: str, size: int | None) -> Values:
    return amounts(cell.photo.size, parse_setting(setting) if setting else None, size, cell.original_bytes)


def frame_scores(study: Study) -> Iterator[tuple[Any, ...]]:
    names = study.class_set.mapping().names
    for key, scored in _keyed_scores(study):
        scores = scored.array()
        tops, own = scores.max(axis=1).tolist(), scores[:, names.index(scored.cell.label)].tolist()
        for step, answer in enumerate(scored.answers):
            yield *key, step, name_of(answer, names), tops[step], own[step], scored.confidences[step]


def class_scores(study: Study) -> Iterator[tuple[Any, ...]]:
    names = study.class_set.mapping().names
    for key, scored in _keyed_scores(study):
        for step, scores in enumerate(scored.array().tolist()):
            yield from ((*key, step, name, score) for name, score in zip(names, scores, strict=True))


def _keyed_scores(study: Study) -> Iterator[tuple[tuple[str, int, str, str], LadderScores]]:
    for scored in scores_of(study).select_related("observer", "cell").defer("cell__frames").iterator(RESULTS_AT_ONCE):
        yield (scored.observer.name, scored.cell.photo_id, scored.cell.reduction, scored.cell.origin), scored


def paths(study: Study) -> Iterator[tuple[Any, ...]]:
    found = MachineResult.objects.filter(observer__study=study).order_by("observer", "cell__photo", "cell")
    rows = found.values_list("observer__name", "cell__photo", "cell__reduction", "path")
    for *key, path in rows.iterator(RESULTS_AT_ONCE):
        yield from ((*key, move, *setting_values(setting_from(setting))) for move, setting in enumerate(path))
