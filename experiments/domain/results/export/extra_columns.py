"""The columns that only some studies have: photos' items and attributes, people's groups, and images' families."""

import re
from collections.abc import Callable
from functools import cache
from itertools import count
from typing import Any, NamedTuple

from experiments.domain.results.splits import answer_groups
from experiments.models import Study
from laconic.bundle.codebook.columns import FAMILY
from laconic.bundle.codebook.machines import MACHINE_RESULTS
from laconic.bundle.codebook.people import SESSIONS, TRIALS
from laconic.bundle.codebook.stimuli import MINIMAL_IMAGES, PHOTOS
from laconic.bundle.table import TEXT, Column, Row
from laconic.core.descendants import split_origin
from laconic.core.factors import values_of

ITEM = Column("item", TEXT, "Photos of one item are versions of one picture. Nobody met an item twice.")
LINK_GROUP = Column("link_group", TEXT, "The group that the person's link named. Empty once they have withdrawn.")


class Extra(NamedTuple):
    columns: list[Column]
    keys: dict[str, str]  # by the name of each table that gains them, its column that they are looked up by
    values: Callable[[Any], Row]  # from that column's value


def extras_of(study: Study) -> list[Extra]:
    return [extra for extra in (_photo_facts(study), _groups(study), _families(study)) if extra.columns]


def _photo_facts(study: Study) -> Extra:
    """As they were when the study opened."""
    cells = study.cells.exclude(item="", attributes={}).values_list("photo", "item", "attributes", named=True)
    photos = {cell.photo: cell for cell in cells.distinct()}
    names = _column_names("attribute_", sorted({name for photo in photos.values() for name in photo.attributes}))
    columns = [ITEM] if any(photo.item for photo in photos.values()) else []
    columns += (
        Column(column, TEXT, f"The photo's attribute “{name}”, as it was when the study opened.")
        for column, name in names.items()
    )

    @cache
    def values(pk: int) -> Row:
        item, attributes = (photos[pk].item, photos[pk].attributes) if pk in photos else ("", {})
        return {ITEM.name: item} | {column: attributes.get(name, "") for column, name in names.items()}

    return Extra(columns, {table.name: "photo" for table in (PHOTOS, TRIALS, MACHINE_RESULTS, MINIMAL_IMAGES)}, values)


def _groups(study: Study) -> Extra:
    names = _column_names("assigned_", [factor.attribute for factor in study.design_factors if factor.is_between])
    columns = [LINK_GROUP] if study.link_groups else []
    if study.question_groups:
        about = f"The person's answer to question {study.group_question}. Empty if they gave none."
        columns.append(Column("answer_group", TEXT, about))
    columns += (
        Column(column, TEXT, f"The value of the attribute “{name}” that the person was assigned at random.")
        for column, name in names.items()
    )

    @cache
    def by_session() -> dict[int, Row]:
        """Read when the first row needs it, and so at the same moment as the rows."""
        answers = answer_groups(study)
        return {
            pk: {LINK_GROUP.name: group, "answer_group": answers.get(pk, "")}
            | {column: values_of(condition).get(name, "") for column, name in names.items()}
            for pk, group, condition in study.sessions.values_list("pk", "group", "condition")
        }

    return Extra(columns, {SESSIONS.name: "session", TRIALS.name: "session"}, lambda pk: by_session()[pk])


def _families(study: Study) -> Extra:
    """Which image each descendant comes from, so that nobody need take origins apart."""

    @cache
    def values(origin: str) -> Row:
        family_origin, descendant = split_origin(origin)
        return {"family_origin": family_origin, "descendant": descendant}

    keys = {TRIALS.name: "origin", MACHINE_RESULTS.name: "origin", MINIMAL_IMAGES.name: "observer"}
    return Extra(list(FAMILY) if study.shows_descendants else [], keys, values)


def _column_names(prefix: str, attributes: list[str]) -> dict[str, str]:
    """Each with its attribute. Named so that R and pandas take them as they are, and so that none is one of ours."""
    columns: dict[str, str] = {}
    for name in attributes:
        stem = prefix + re.sub(r"\W+", "_", name).strip("_")
        columns[next(each for n in count(1) if (each := stem if n == 1 else f"{stem}_{n}") not in columns)] = name
    return columns
