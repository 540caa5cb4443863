"""Reads the answers that a cross-test's recognition gap is computed from."""

from collections import Counter
from typing import Any, NamedTuple

import pandas as pd

from experiments.domain.results.families import families, title_of
from experiments.domain.results.reports import participants_name
from experiments.domain.results.splits import item_numbers
from experiments.models import LadderScores, Study, Trial
from experiments.models.studies import UNREDUCED
from laconic.core.descendants import is_descendant
from laconic.core.reductions import in_order

ANSWERS = {"cell": int, "observer": str, "person": float, "answer": str}


class Picture(NamedTuple):
    cell: int
    photo: int
    reduction: str
    origin: str
    title: str
    label: str
    descendant: str


def gap_answers(study: Study) -> pd.DataFrame:
    """As laconic.analysis.gap.tables takes them. All are the cross-test's own, and none chose an image."""
    found, people = families(study.cells.main().defer("frames")), participants_name(study)
    machines = list(study.observers.values_list("name", flat=True))
    titles = _distinct({origin: title_of(study, origin) for origin in study.origins})
    pictures = [
        Picture(
            cell=cell.pk,
            photo=cell.photo_id,
            reduction=cell.reduction,
            origin=family.image.origin,
            title=titles[family.image.origin],
            label=cell.label,
            descendant=name,
        )
        for family in found
        for name, cell in family.members.items()
    ]
    # A search stops just where its classifier begins to fail, so these have a gap by construction.
    own_images = {
        (cell.pk, machine)
        for family in found
        for machine in filter(family.is_own_image_of, machines)
        for cell in family.members.values()
    }
    trials = Trial.objects.attempts().filter(session__study=study).order_by("pk")
    scores = LadderScores.objects.filter(observer__study=study).order_by("pk")
    rows: list[tuple[int, str, int | None, str]]
    rows = [(cell, people, person, answer) for cell, person, answer in trials.values_list("cell", "session", "answer")]
    rows += [
        (cell, machine, None, answer)
        for cell, machine, answer in scores.values_list("cell", "observer__name", "last_frame_answer")
        if (cell, machine) not in own_images
    ]
    answers = pd.DataFrame(rows, columns=list(ANSWERS)).astype(ANSWERS)
    answers = answers.merge(pd.DataFrame(pictures, columns=list(Picture._fields)))
    orders = {
        "observer": [people, *machines],
        "origin": list(titles),
        "reduction": [*in_order(study.reductions), UNREDUCED],
    }
    ordered = answers.astype({column: pd.CategoricalDtype(order) for column, order in orders.items()})
    return ordered.assign(right=answers["answer"] == answers["label"], item=answers["photo"].map(item_numbers(study)))


def gap_facts(study: Study) -> dict[str, Any]:
    origins = study.cells.main().values_list("origin", flat=True)
    images, with_descendants = sum(not is_descendant(origin) for origin in origins), len(families(study.cells.main()))
    return {"families": with_descendants, "images_without_descendants": images - with_descendants}


def _distinct(titles: dict[str, str]) -> dict[str, str]:
    """Two classifiers can have one readable name. Their images then go by the exact names."""
    uses = Counter(titles.values())
    return {origin: title if uses[title] == 1 else origin for origin, title in titles.items()}
