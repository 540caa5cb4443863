"""A cross-test's gallery: each image among its descendants, with who recognised which."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from django.db.models import Count, Q, QuerySet

from classifiers.names import readable_names
from experiments.domain.results.families import Family, families, title_of
from experiments.models import Cell, LadderScores, Photo, Study, Trial
from laconic.core.descendants import LOWER_RESOLUTION, descendant, descendant_origin, split_origin
from laconic.core.reductions import AnySetting, Size, extent, original, rendered_size, setting_from


@dataclass(frozen=True)
class FamilySelection:
    """An empty field leaves everything in."""

    study: Study
    label: str = ""
    reduction: str = ""
    origin: str = ""

    def families(self) -> QuerySet[Cell]:
        """One cell of each."""
        origins = [self.origin] if self.origin else self.study.origins
        cells = self.study.cells.main().filter(origin__in=[descendant_origin(o, LOWER_RESOLUTION) for o in origins])
        wanted = {"label": self.label, "reduction": self.reduction}
        return cells.filter(**{name: value for name, value in wanted.items() if value}).order_by("label", "photo", "pk")


class Verdict(NamedTuple):
    classifier: str
    answer: str | None  # empty for a tie, and None until it has judged the picture
    is_right: bool


class Picture(NamedTuple):
    descendant: str  # empty for the image itself
    setting: AnySetting
    size: Size
    right: int  # of the participants' trials
    trials: int
    verdicts: list[Verdict]


class FamilyCard(NamedTuple):
    photo: Photo
    label: str
    reduction: str
    title: str
    pictures: list[Picture]  # the image first
    maker: str  # the classifier whose own image it is, if that takes part

    @property
    def peoples_gap(self) -> float | None:
        image, *descendants = self.pictures
        shares = [each.right / each.trials for each in descendants if each.trials]
        return image.right / image.trials - fmean(shares) if image.trials and shares else None


def family_cards(study: Study, chosen: list[Cell]) -> list[FamilyCard]:
    """The cards of the families that these cells belong to, in a fixed number of queries."""
    cells = study.cells.main().filter(photo__in={cell.photo_id for cell in chosen})
    by_image = {_key(family.image): family for family in families(cells.select_related("photo"))}
    trials = Trial.objects.attempts().filter(cell__in=cells).values_list("cell")
    counts = trials.annotate(right=Count("pk", filter=Q(outcome=Trial.Outcome.RIGHT)), trials=Count("pk"))
    tallies = {cell: (right, total) for cell, right, total in counts}
    answers: dict[int, dict[str, str]] = defaultdict(dict)
    scores = LadderScores.objects.filter(cell__in=cells)
    for cell_id, classifier, answer in scores.values_list("cell", "observer__name", "last_frame_answer"):
        answers[cell_id][classifier] = answer
    names = readable_names(study.observers.values_list("name", flat=True))

    def picture(family: Family, name: str, cell: Cell) -> Picture:
        setting, said = _setting(family.image, name), answers[cell.pk]
        verdicts = [Verdict(names[each], said.get(each), said.get(each) == cell.label) for each in names]
        return Picture(name, setting, rendered_size(cell.photo.size, setting), *tallies.get(cell.pk, (0, 0)), verdicts)

    def card(family: Family) -> FamilyCard:
        image, pictures = family.image, [picture(family, *member) for member in family.members.items()]
        maker = next((names[each] for each in names if family.is_own_image_of(each)), "")
        return FamilyCard(image.photo, image.label, image.reduction, title_of(study, image.origin), pictures, maker)

    return [card(by_image[_key(cell)]) for cell in chosen if _key(cell) in by_image]


def _key(cell: Cell) -> tuple[int, str, str]:
    return cell.photo_id, cell.reduction, split_origin(cell.origin)[0]


def _setting(image: Cell, name: str) -> AnySetting:
    """Worked out and not read, since a worker may have yet to render it."""
    size = image.photo.size
    setting = setting_from(image.frames[0][0]) if image.frames else original(size)
    return descendant(extent(size, setting), name) if name else setting
