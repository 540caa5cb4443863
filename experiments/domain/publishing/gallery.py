"""A selection from a study's gallery, laid out photo by photo."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from experiments.domain.publishing import publicity
from experiments.domain.results.minimal_images import HUMAN, ListedImage, minimal_images
from experiments.models import Cell, MachineResult, Photo, Study, Trial
from laconic.analysis.terms import CONFIDENT, MINIMAL, PEOPLE
from laconic.core.reductions import in_order
from laconic.core.reductions.measures import BYTES


@dataclass(frozen=True)
class Selection:
    """An empty field leaves everything in."""

    study: Study
    public: bool
    label: str = ""
    reduction: str = ""
    observer: str = ""  # PEOPLE, or a classifier's name
    kind: str = ""  # which of a machine's two images
    photo: int | None = None

    def cells(self) -> QuerySet[Cell]:
        if self.study.is_draft or not self.study.traits.makes_minimal_images:
            return Cell.objects.none()  # a draft's cells are only for previews
        cells = publicity.public_cells(self.study) if self.public else self.study.cells.main()
        wanted = {"label": self.label, "reduction": self.reduction, "photo": self.photo}
        return cells.filter(**{field: value for field, value in wanted.items() if value not in ("", None)})

    def photos(self) -> QuerySet[Cell, int]:
        """Their ids, class by class."""
        return self.cells().order_by("label", "photo_id").values_list("photo", flat=True).distinct()

    def includes(self, observer: str, kind: str) -> bool:
        return self.observer in ("", observer) and (kind == HUMAN or self.kind in ("", kind))

    def columns(self) -> list[tuple[str, str]]:
        """The observers and kinds of image that each row has."""
        machines = [(observer.name, kind) for observer in self.study.observers.all() for kind in (CONFIDENT, MINIMAL)]
        return [column for column in [(PEOPLE, HUMAN), *machines] if self.includes(*column)]

    def images(self) -> Iterator[ListedImage]:
        images = minimal_images(self.study, self.cells())
        return (image for image in images if self.includes(image.observer, image.kind))

    def has_images(self) -> bool:
        # Only cells that somebody has met, or a new study would be read from end to end.
        tried = Trial.objects.recognised().filter(cell=OuterRef("pk"))
        searched = MachineResult.objects.filter(cell=OuterRef("pk"))
        met = Q(Exists(tried)) if self.observer in ("", PEOPLE) else Q(pk=None)
        met |= Q(Exists(searched.filter(observer__name=self.observer) if self.observer else searched))
        images = minimal_images(self.study, self.cells().filter(met))
        return any(self.includes(image.observer, image.kind) for image in images)


def players(study: Study) -> str:
    """What to call those who played, wherever their images are shown."""
    return "bots" if study.is_simulated else PEOPLE


def photos_by_class(selection: Selection) -> list[tuple[str, int]]:
    """How many photos each class has, whichever class is selected."""
    cells = replace(selection, label="").cells()
    return list(cells.order_by("label").values_list("label").annotate(Count("photo", distinct=True)))


def neighbours(selection: Selection, cell: Cell) -> tuple[int | None, int | None]:
    """The photos before and after the cell's."""
    photos = selection.photos()
    before = photos.filter(Q(label__lt=cell.label) | Q(label=cell.label, photo__lt=cell.photo_id))
    after = photos.filter(Q(label__gt=cell.label) | Q(label=cell.label, photo__gt=cell.photo_id))
    return before.last(), after.first()


class Tile(NamedTuple):
    """One observer's place in a row, with its image or the reason why there is none."""

    observer: str
    kind: str
    image: ListedImage | None
    absence: str


class Row(NamedTuple):
    reduction: str
    trials: int  # people's
    tiles: list[Tile]  # none until a person or a machine has met the cell
    counts_bytes: bool  # whether they are one of the reduction's measures


class Card(NamedTuple):
    photo: Photo
    label: str
    original_bytes: int | None
    rows: list[Row]

    @property
    def has_images(self) -> bool:
        return any(tile.image for row in self.rows for tile in row.tiles)


def cards(selection: Selection, photos: list[int]) -> list[Card]:
    """The cards of some of the selection's photos, in a fixed number of queries."""
    study = selection.study
    chosen = selection.cells().filter(photo__in=photos)
    cells = list(chosen.select_related("photo").defer("frames"))
    reductions = in_order(cell.reduction for cell in cells)
    cells.sort(key=lambda cell: (photos.index(cell.photo_id), reductions.index(cell.reduction)))
    images = {
        (image.cell.pk, image.observer, image.kind): image for image in minimal_images(study, chosen, with_blanks=True)
    }
    blanks = {key for key, image in images.items() if image.is_blank}
    images = {key: image for key, image in images.items() if key not in blanks}
    searched = set(MachineResult.objects.filter(cell__in=cells).values_list("cell", "observer__name"))
    trials = dict(Trial.objects.attempts().filter(cell__in=cells).values_list("cell").annotate(Count("pk")))
    columns = selection.columns()

    def has_met(cell: Cell, observer: str) -> bool:
        return cell.pk in trials if observer == PEOPLE else (cell.pk, observer) in searched

    def tile(cell: Cell, observer: str, kind: str) -> Tile:
        if observer == PEOPLE:
            absence = "Not recognised" if has_met(cell, observer) else "Not tried"
        elif not has_met(cell, observer):
            absence = "Not searched"
        elif (cell.pk, observer, kind) in blanks:
            absence = "Ended on a blank"
        elif (cell.pk, observer, MINIMAL) in images or (cell.pk, observer, MINIMAL) in blanks:
            absence = "Not confident of the original"
        else:
            absence = "Wrong about the original"
        return Tile(observer, kind, images.get((cell.pk, observer, kind)), absence)

    def row(cell: Cell) -> Row:
        met = any(has_met(cell, observer) for observer, _ in columns)
        tiles = [tile(cell, *column) for column in columns if met]
        return Row(cell.reduction, trials.get(cell.pk, 0), tiles, BYTES in study.reduction(cell.reduction).measures)

    def card(own: list[Cell]) -> Card:
        original_bytes = next((cell.original_bytes for cell in own if cell.original_bytes), None)
        return Card(own[0].photo, own[0].label, original_bytes, [row(cell) for cell in own])

    return [card(list(own)) for _, own in groupby(cells, lambda cell: cell.photo_id)]
