"""Where each classifier guesses on a study's ladders, which depends on how accurate people have been."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from django.db.models import Count, Q

from experiments.models import LadderScores, Study, Trial
from laconic.core.matched import Climbs, climb, matching_caution, name_of


class MatchedGuess(NamedTuple):
    step: int
    answer: str  # empty for a tie
    caution: float  # minus infinity for none


class Climber(NamedTuple):
    """One classifier on the ladders of one reduction, as far as it has scored them."""

    observer_id: int
    reduction: str
    cell_ids: list[int]
    climbs: Climbs
    matching: int  # the place among the cautions of its matched guesses
    guesses: list[MatchedGuess]  # one for each cell


def climbers(study: Study) -> Iterator[Climber]:
    names = study.class_set.mapping().names
    cells = {cell.pk: cell for cell in study.cells.main().values_list("pk", "reduction", "label", named=True)}
    scored = LadderScores.objects.filter(observer__study=study).order_by("observer", "cell")
    groups = defaultdict(list)
    for row in scored.values_list("observer_id", "cell_id", "answers", "confidences", named=True):
        groups[row.observer_id, cells[row.cell_id].reduction].append(row)
    if not groups:
        return
    trials = Trial.objects.attempts().filter(cell__study=study).with_recognition()
    tallies = trials.values_list("cell").annotate(count=Count("pk"), hits=Count("pk", filter=Q(is_recognised=True)))
    attempts, recognised = defaultdict(int), defaultdict(int)
    for cell_id, count, hits in tallies:
        attempts[cell_id], recognised[cell_id] = count, hits
    people = dict(trials.values_list("cell__reduction").annotate(Count("session", distinct=True)))
    positions = {name: position for position, name in enumerate(names)}
    for (observer_id, reduction), rows in groups.items():
        ids = [row.cell_id for row in rows]
        is_right = [[answer == positions[cells[row.cell_id].label] for answer in row.answers] for row in rows]
        climbs = climb([row.confidences for row in rows], is_right)
        counts, hits = np.array([attempts[pk] for pk in ids]), sum(recognised[pk] for pk in ids)
        matching = matching_caution(climbs, counts, hits, people.get(reduction, 0), len(names))
        caution = float(climbs.cautions[matching])
        guesses = [
            MatchedGuess(step, name_of(row.answers[step], names), caution)
            for row, step in zip(rows, climbs.steps[matching].tolist(), strict=True)
        ]
        yield Climber(observer_id, reduction, ids, climbs, matching, guesses)


def matched_guesses(study: Study) -> dict[tuple[int, int], MatchedGuess]:
    """By the ids of the classifier and the cell."""
    return {
        (climber.observer_id, cell_id): guess
        for climber in climbers(study)
        for cell_id, guess in zip(climber.cell_ids, climber.guesses, strict=True)
    }
