"""Labels and credits from a table: the researcher's own, or Kaggle's LOC_val_solution.csv."""

import io
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator

from laconic.core.errors import LaconicError
from laconic.files.datasets.files import path_parts
from laconic.files.datasets.found import Found, Skipped
from laconic.files.tables import NoHeader, Row, read_table

FILE = (
    "file", "file name", "file path", "path", "image", "image name", "image file", "image path", "image id",
    "photo", "img", "name", "id",
)  # fmt: skip
LABEL = ("label", "class", "class name", "label name", "category", "wnid", "synset")
KAGGLE = ("predictionstring",)
DETAILS = (
    ("author", "credit", "credits", "attribution", "photographer", "creator"),
    ("licence", "license"),
    ("url", "source url", "link"),
    ("changes",),
)


class PhotoIndex:
    """Finds the photo that a row means, with or without its folders and extension, in any letter case."""

    def __init__(self, photos: list[Found]) -> None:
        self._by_ending: dict[str, list[Found]] = defaultdict(list)
        self._by_path: dict[str, list[Found]] = defaultdict(list)
        self._by_number: dict[str, list[Found]] = defaultdict(list)
        for photo in photos:
            endings = _endings(photo.name)
            self._by_path[endings[0]].append(photo)
            for ending in endings:
                self._by_ending[ending].append(photo)
                self._by_ending[stem := ending.rpartition(".")[0]].append(photo)
            if stem.isdecimal():
                self._by_number[_without_zeros(stem)].append(photo)

    def find(self, written: str, table: str) -> list[Found]:
        if not (endings := _endings(written)):
            return []
        beside_table = "/".join([*_parts(table)[:-1], endings[0]])
        if matches := self._by_path.get(beside_table) or self._by_ending.get(endings[0]):
            return matches
        if re.fullmatch(r"\d+(\.0+)?", written):  # a spreadsheet turns the id 007 into 7
            return self._by_number.get(_without_zeros(written), [])
        # The row may give the whole path on the computer where the table was made.
        return next((self._by_path[ending] for ending in endings if ending in self._by_path), [])


def apply_table(name: str, data: bytes, index: PhotoIndex) -> list[Skipped]:
    """Sets what the table says on its photos, and gives what could not be used."""
    if "sample_submission" in name.lower():
        return [Skipped(name, "Kaggle's sample submission holds no true labels")]
    try:
        rows = read_table(io.BytesIO(data), [FILE], [*FILE, LABEL, *LABEL, KAGGLE, *DETAILS])
    except LaconicError as error:
        if isinstance(error, NoHeader) or name.lower().endswith(".txt"):
            return [Skipped(name, f"not a table of labels: {error}")]
        raise LaconicError(f"{name}: {error}") from error
    if not rows or not any(column[0] in rows[0] for column in (LABEL, KAGGLE, *DETAILS)):
        return [Skipped(name, "not a table of labels: it needs rows, and a column named 'label' or 'class'")]
    unused = list(_apply_rows(name, rows, index))
    if len(unused) == len(rows):
        return [Skipped(name, f"no row names a photo here; the first is {unused[0].name}: {unused[0].reason}")]
    # People keep a few of ImageNet's photos beside the table of all 50,000.
    return [] if KAGGLE[0] in rows[0] else unused


def set_label(photo: Found, label: str, where: str) -> None:
    if photo.label and photo.label.casefold() != label.casefold():
        photo.problem = f"labelled “{photo.label}”, but “{label}” on {where}"
    photo.label = label


def _apply_rows(name: str, rows: list[Row], index: PhotoIndex) -> Iterator[Skipped]:
    # A table may have both an id and a name, and either may be the file's.
    naming = (c for c in FILE if c in rows[0] and any(index.find(row[c], name) for row in rows))
    column = next(naming, FILE[0])
    for row in rows:
        where = f"line {row.line} of {name}"
        if len(matches := index.find(row[column], name)) != 1:
            reason = f"fits both {matches[0].name} and {matches[1].name}" if matches else "has no file"
            yield Skipped(f"“{row[column]}” on {where}", f"this row {reason}")
            continue
        (photo,) = matches
        if label := _label(row):
            set_label(photo, label, where)
        for field, *_ in DETAILS:
            setattr(photo, field, row.get(field) or getattr(photo, field))


def _label(row: Row) -> str:
    """Beside a class's number, its name decides. In Kaggle's table the wnid is followed by its boxes."""
    labels = [row[column] for column in LABEL if row.get(column)] + row.get(KAGGLE[0], "").split()[:1]
    return min(labels, key=str.isdecimal, default="")


def _without_zeros(number: str) -> str:
    return number.partition(".")[0].lstrip("0")


def _endings(name: str) -> list[str]:
    """a/b/c.jpg, b/c.jpg and c.jpg."""
    parts = _parts(name)
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _parts(name: str) -> list[str]:
    # macOS spells the é in a file's name with two characters, and a spreadsheet with one.
    return [part for part in path_parts(unicodedata.normalize("NFC", name).casefold()) if part != ".."]
