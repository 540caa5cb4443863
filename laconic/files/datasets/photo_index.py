"""Finds the photo that a table's row means, with or without its folders and extension, in any letter case."""

import re
import unicodedata
from collections import defaultdict
from itertools import islice

from laconic.files.datasets.files import path_parts
from laconic.files.datasets.found import NUMBER, Found

PHOTO = re.compile(r"\.(jpe?g|jpe|jfif|mpo|png|webp|tiff?|gif|bmp|p[pgbn]m|jp2|avif|hei[cf]|hif)$", re.IGNORECASE)


class PhotoIndex:
    def __init__(self, photos: list[Found], everything: list[Found]) -> None:
        """`everything` also has the pictures that were left out, so that their rows are not taken for other photos'."""
        self.photos = photos
        self.has_class_folders = len({photo.folder for photo in photos} - {""}) > 1
        self._wanted = {photo.name for photo in photos}
        self._by_ending: dict[str, list[Found]] = defaultdict(list)
        self._by_path: dict[str, list[Found]] = defaultdict(list)
        self._by_number: dict[str, list[Found]] = defaultdict(list)
        for photo in everything:
            endings = _endings(photo.name)
            self._by_path[endings[0]].append(photo)
            for ending in endings:
                self._by_ending[ending].append(photo)
                self._by_ending[stem := ending.rpartition(".")[0]].append(photo)
            if stem.isdecimal():
                self._by_number[_without_zeros(stem)].append(photo)

    def find(self, written: str, table: str = "") -> list[Found]:
        """Of several photos that fit, those nearest to the table."""
        if not (endings := _endings(written)):
            return []
        matches = self._by_ending.get(endings[0])
        if not matches and NUMBER.fullmatch(written):  # a spreadsheet turns the id 007 into 7
            matches = self._by_number.get(_without_zeros(written))
        if not matches:  # the row may give the whole path on the computer where the table was made
            return next((self._by_path[ending] for ending in endings if ending in self._by_path), [])
        return self._nearest(matches, endings[0], table) if len(matches) > 1 else matches

    def wanted(self, matches: list[Found]) -> list[Found]:
        """At most two, which is enough to tell one from several."""
        return list(islice((photo for photo in matches if photo.name in self._wanted), 2))

    def _nearest(self, matches: list[Found], written: str, table: str) -> list[Found]:
        """train/metadata.jsonl and train.csv both speak of the photos in train/."""
        *folders, file = _parts(table) or [""]
        named_after = [*folders, re.split(r"[\W_]", file)[0]]
        for place in (folders, named_after):
            if found := self._by_ending.get("/".join([*place, written])) if place else self._by_path.get(written):
                return found
        if len(matches) <= 10:  # more would take quadratic time
            for place in (named_after, folders):
                if found := [photo for photo in matches if _parts(photo.name)[: len(place)] == place]:
                    return found
        return matches


def _without_zeros(number: str) -> str:
    return re.split(r"[.,]", number)[0].lstrip("0")


def _endings(name: str) -> list[str]:
    """a/b/c.jpg, b/c.jpg and c.jpg."""
    parts = _parts(name)[-50:]
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _parts(name: str) -> list[str]:
    # macOS spells the é in a file's name with two characters, and a spreadsheet with one.
    return [part for part in path_parts(unicodedata.normalize("NFC", name).casefold()) if part != ".."]
