"""The rows of the tables about classifiers."""

from collections.abc import Iterator
from math import isfinite

from django.db.models import QuerySet

from experiments.domain.base.leftovers import fitted_file
from experiments.domain.play.frames import ensure_frames
from experiments.domain.play.matched import matched_guesses
from experiments.domain.results.export.measures import setting_values
from experiments.models import Cell, ChatReply, LadderScores, MachineResult, Study
from laconic.bundle.table import Row
from laconic.core.matched import name_of
from laconic.core.reductions import AnySetting, parse_setting, setting_from
from laconic.core.reductions.measures import LEVEL, RATIO, RAW_BITS, Frame

# Fewer than Django's usual 2,000, since a result's scores and path are some kilobytes each.
RESULTS_AT_ONCE = 200


def scores_of(study: Study) -> QuerySet[LadderScores]:
    return LadderScores.objects.filter(observer__study=study).order_by("observer", "cell__photo", "cell")


def observers(study: Study) -> Iterator[Row]:
    for each in study.observers.all():
        yield {
            "observer": each.name,
            "source": each.source,
            "weights_hash": each.weights_hash,
            "file": fitted_file(each),
            "revision": each.revision,
            "input_handling": each.input_handling,
            "label_only": each.label_only,
        }


def prompts(study: Study) -> Iterator[Row]:
    names = study.class_set.mapping().names
    for observer in study.observers.all():
        for label, prompt in zip([""] if observer.is_chat_model else names, observer.prompts, strict=False):
            yield {"observer": observer.name, "label": label, "prompt": prompt}


def chat_replies(study: Study) -> Iterator[Row]:
    replies = ChatReply.objects.filter(observer__study=study).order_by("observer", "pk")
    for observer, request, reply in replies.values_list("observer__name", "request", "reply").iterator():
        yield {"observer": observer, "request": request, "reply": reply}


def results(study: Study) -> Iterator[Row]:
    """A row appears once its ladder is scored, and its search's columns are empty until that has ended."""
    cells, names = study.cells.main().select_related("photo").in_bulk(), dict(study.observers.values_list("pk", "name"))
    guesses = matched_guesses(study)
    found = MachineResult.objects.filter(observer__study=study).defer("path")
    searches = {(search.observer_id, search.cell_id): search for search in found}
    unsearched = MachineResult()
    for observer_id, cell_id, last_answer in scores_of(study).values_list("observer", "cell", "last_frame_answer"):
        cell, guess = cells[cell_id], guesses[observer_id, cell_id]
        search = searches.get((observer_id, cell_id), unsearched)
        matched = ensure_frames(cell)[guess.step]
        yield {
            "observer": names[observer_id],
            "photo": cell.photo_id,
            "label": cell.label,
            "reduction": cell.reduction,
            "origin": cell.origin,
            "original_bytes": cell.original_bytes,
            "last_frame_answer": last_answer,
            "matched_step": guess.step,
            "matched_answer": guess.answer,
            "matched_right": guess.answer == cell.label,
            "matched_caution": guess.caution if isfinite(guess.caution) else None,
            **_amounts("matched", cell, *matched),
            **_found("minimal", cell, search.minimal_setting, search.minimal_bytes),
            "minimal_blank_like": search.minimal_blank_like,
            **_found("confident", cell, search.confident_setting, search.confident_bytes),
            "confident_blank_like": search.confident_blank_like,
            "evaluations": search.evaluations,
            "search_version": search.search_version,
        }


def _found(kind: str, cell: Cell, setting: str, size: int | None) -> dict[str, float | None]:
    return _amounts(kind, cell, parse_setting(setting) if setting else None, size)


def _amounts(kind: str, cell: Cell, setting: AnySetting | None, size: int | None) -> dict[str, float | None]:
    """An image's four columns, which are empty if there is no image."""
    frame = None if setting is None or size is None else Frame(cell.photo.size, setting, size, cell.original_bytes)
    return {
        f"{kind}_bytes": size if frame else None,
        f"{kind}_ratio": RATIO.of(frame) if frame else None,
        f"{kind}_raw_bits": RAW_BITS.of(frame) if frame else None,
        f"{kind}_graded_level": LEVEL.of(frame) if frame else None,
    }


def frame_scores(study: Study) -> Iterator[Row]:
    names = study.class_set.mapping().names
    for key, scored in _keyed_scores(study):
        scores = scored.array()
        tops, own = scores.max(axis=1).tolist(), scores[:, names.index(scored.cell.label)].tolist()
        for step, answer in enumerate(scored.answers):
            yield key | {
                "step": step,
                "answer": name_of(answer, names),
                "top_score": tops[step],
                "label_score": own[step],
                "confidence": scored.confidences[step],
            }


def class_scores(study: Study) -> Iterator[Row]:
    names = study.class_set.mapping().names
    for key, scored in _keyed_scores(study):
        for step, scores in enumerate(scored.array().tolist()):
            yield from (
                key | {"step": step, "class": name, "score": score} for name, score in zip(names, scores, strict=True)
            )


def _keyed_scores(study: Study) -> Iterator[tuple[Row, LadderScores]]:
    for scored in scores_of(study).select_related("observer", "cell").defer("cell__frames").iterator(RESULTS_AT_ONCE):
        cell = scored.cell
        key = {
            "observer": scored.observer.name,
            "photo": cell.photo_id,
            "reduction": cell.reduction,
            "origin": cell.origin,
        }
        yield key, scored


def paths(study: Study) -> Iterator[Row]:
    found = MachineResult.objects.filter(observer__study=study).order_by("observer", "cell__photo", "cell")
    rows = found.values_list("observer__name", "cell__photo", "cell__reduction", "path")
    for observer, photo, reduction, path in rows.iterator(RESULTS_AT_ONCE):
        key = {"observer": observer, "photo": photo, "reduction": reduction}
        yield from (key | {"move": move} | setting_values(setting_from(values)) for move, values in enumerate(path))
