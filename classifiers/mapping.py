"""Which of ImageNet's 1,000 classes make up each class of a study."""

import csv
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from laconic.core.errors import LaconicError

DATA = Path(__file__).parent / "data"
IMAGENET_CLASSES = 1000


class ImageNetClass(NamedTuple):
    index: int  # type: ignore[assignment]
    wnid: str
    name: str


@dataclass(frozen=True)
class ClassMapping:
    """Class names, and for each the WordNet ids of its members. Only ImageNet networks need members."""

    names: tuple[str, ...]
    members: tuple[tuple[str, ...], ...]

    def member_indices(self) -> list[list[int]]:
        """For each class, the outputs of an ImageNet network that count for it."""
        index = {entry.wnid: entry.index for entry in imagenet_classes()}
        for name, wnids in zip(self.names, self.members, strict=True):
            if not wnids:
                raise LaconicError(f"the class “{name}” has no ImageNet members, so an ImageNet network cannot name it")
            if unknown := [wnid for wnid in wnids if wnid not in index]:
                raise LaconicError(f"{unknown[0]}, a member of “{name}”, is not one of ImageNet's 1,000 classes")
        return [sorted({index[wnid] for wnid in wnids}) for wnids in self.members]

    def label(self, name: str) -> int:
        """The position of a class, whatever the letter case of its name."""
        if name in self.names:
            return self.names.index(name)
        matches = [i for i, known in enumerate(self.names) if known.casefold() == name.strip().casefold()]
        if len(matches) != 1:
            raise LaconicError(f"“{name}” is not one of the classes: {', '.join(self.names)}")
        return matches[0]


@cache
def default_mapping() -> ClassMapping:
    rows = _rows("classes.tsv")
    names = tuple(sorted({row["class"] for row in rows}))
    return ClassMapping(names, tuple(tuple(row["wnid"] for row in rows if row["class"] == name) for name in names))


@cache
def imagenet_classes() -> list[ImageNetClass]:
    """All 1,000, in the order of a network's outputs."""
    return [ImageNetClass(i, row["wnid"], row["name"]) for i, row in enumerate(_rows("imagenet.tsv"))]


def _rows(name: str) -> list[dict[str, str]]:
    with (DATA / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))
