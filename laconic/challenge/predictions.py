"""Reads a file that gives a class for each image of a test set: somebody's predictions, or the answers."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from classifiers.mapping_table import plain
from laconic.analysis.terms import NO_ANSWER
from laconic.core.errors import LaconicError
from laconic.core.words import first_few
from laconic.files.spreadsheet import unescaped
from laconic.files.tables import Row, read_table

HEADER = ("id", "label")
ID = ("id", "image id", "image", "file", "file name")
LABEL = ("label", "prediction", "predicted", "predicted label", "predicted class", "class", "category")
NAMED = 10  # faults of each kind


class Unscorable(LaconicError):
    """The file was read, but does not give each image exactly one class."""

    def __init__(self, problems: list[str]) -> None:
        super().__init__("\n".join(["Nothing was scored.", *problems]))
        self.problems = problems


def read_predictions(file: Path | IO[bytes], ids: Sequence[str], classes: Sequence[str]) -> dict[str, str]:
    known_ids = {image_id.lower() for image_id in ids}

    def column_names(cells: list[str]) -> list[str] | None:
        """A table without a header begins with an image and its class."""
        are_ids = [_id_in(cell) in known_ids for cell in cells]
        return ["id" if is_id else "label" for is_id in are_ids] if sorted(are_ids) == [False, True] else None

    rows = read_table(file, [ID, LABEL], namer=column_names)
    # The answers joined to somebody's predictions would otherwise score the wrong column, and perfectly.
    columns = [column for column in (rows[0] if rows else ()) if plain(column.replace("-", " ")) in LABEL]
    for column in columns:
        if differing := next((row for row in rows if row[column] != row["label"]), None):
            raise LaconicError(
                f"the columns “label” and “{column}” differ on line {differing.line}: keep only the one to be scored"
            )
    return {image_id: label for image_id, (label, _) in match_rows(rows, ids, classes).items()}


def match_rows(rows: list[Row], ids: Sequence[str], classes: Sequence[str]) -> dict[str, tuple[str, Row]]:
    """By image id, its class and its row. Letter case makes no difference, nor does a file name in place of an id."""
    known_ids = {image_id.lower(): image_id for image_id in ids}
    known_classes = {plain(name): name for name in (NO_ANSWER, *classes)}
    matched: dict[str, tuple[str, Row]] = {}
    strangers, repeats, blanks, unknown = [], [], [], []
    for row in rows:
        image_id = known_ids.get(_id_in(row["id"]))
        text = plain(unescaped(row["label"]))
        # Spreadsheets and pandas write the class 7 as 7.0.
        label = known_classes.get(text) or known_classes.get(re.sub(r"(?<=\d)[.,]0{1,2}$", "", text), "")
        if image_id is None:
            strangers.append(f"“{row['id'][:40]}” (line {row.line})")
        elif image_id in matched:
            repeats.append(f"{image_id} (lines {matched[image_id][1].line} and {row.line})")
        else:
            matched[image_id] = label, row
            if not text:
                blanks.append(f"{image_id} (line {row.line})")
            elif not label:
                unknown.append(f"“{row['label'][:40]}” (line {row.line})")
    faults = (
        ("Images with no row", [image_id for image_id in ids if image_id not in matched], ""),
        ("Repeated images", repeats, ""),
        ("Unknown images", strangers, "" if matched else " Is the file meant for another version of the test set?"),
        ("Rows with no class", blanks, f" To pass on an image, write {NO_ANSWER}."),
        ("Unknown classes", unknown, f" The classes are: {', '.join(classes)}."),
    )
    if problems := [
        f"{title} ({len(found):,}): {first_few(found, NAMED)}.{advice}" for title, found, advice in faults if found
    ]:
        raise Unscorable(problems)
    return matched


def _id_in(cell: str) -> str:
    return re.split(r"[/\\]", cell.lower())[-1].removesuffix(".png")
