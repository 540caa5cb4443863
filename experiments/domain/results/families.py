"""The images that a cross-test shows with their descendants. An image and its five make a family."""

from collections import defaultdict
from typing import NamedTuple

from django.db.models import QuerySet

from classifiers.names import readable_name
from experiments.models import Cell, Study
from experiments.models.studies import CONFIDENT_SUFFIX, ORIGINAL, PEOPLE
from laconic.core.descendants import DESCENDANTS, split_origin


class Family(NamedTuple):
    image: Cell
    descendants: dict[str, Cell]  # by name, in their usual order

    @property
    def members(self) -> dict[str, Cell]:
        """By the descendant's name. The image itself is under an empty one."""
        return {"": self.image} | self.descendants

    def is_own_image_of(self, classifier: str) -> bool:
        return self.image.origin in (classifier, classifier + CONFIDENT_SUFFIX)


def families(cells: QuerySet[Cell]) -> list[Family]:
    """Those among the cells, which must hold whole families. An image without descendants makes none."""
    found: dict[tuple[int, str, str], dict[str, Cell]] = defaultdict(dict)
    for cell in cells.order_by("pk"):
        parent, name = split_origin(cell.origin)
        found[cell.photo_id, cell.reduction, parent][name] = cell
    return [Family(own[""], {name: own[name] for name in DESCENDANTS}) for own in found.values() if len(own) > 1]


def title_of(study: Study, origin: str) -> str:
    """What to call a cross-test's images of one origin."""
    if origin == ORIGINAL:
        return "Originals"
    if origin == PEOPLE:
        return f"{'Bots’' if study.source and study.source.is_simulated else 'People’s'} minimal images"
    classifier = origin.removesuffix(CONFIDENT_SUFFIX)
    return f"{readable_name(classifier)}’s {'minimal' if classifier == origin else 'confident'} images"
