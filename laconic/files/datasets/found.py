"""What a layout says of each file."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from laconic.files.datasets.files import path_parts
from laconic.files.datasets.focus import Focus

# How R, pandas and spreadsheets write a cell that has no value.
NO_VALUE = re.compile(r"|NA|N/A|NaN|nan|NULL|#[A-Z/0]+[!?]?")
# A wnid, alone or leading a name: n02129604, n02129604-tiger, n02129604_1234.JPEG.
WNID = re.compile(r"n\d{8}(?!\d)", re.IGNORECASE)
NUMBER = re.compile(r"-?\d+([.,]0{1,2})?", re.ASCII)  # a spreadsheet may write 7 as 7.0


@dataclass(slots=True)
class Found:
    """A photo, named by its path. `label` is what a table or labels file calls it, if any does."""

    name: str
    label: str = ""
    author: str = ""
    licence: str = ""
    url: str = ""
    changes: str = ""
    item: str = ""
    attributes: dict[str, str] = field(default_factory=dict)
    focus: Focus | None = None
    class_folder: str | None = None  # as a listing has settled it; "" if no folder names its class
    problem: str = ""  # why its label cannot be trusted
    remark: str = ""  # what else a table says of it that cannot be used

    @property
    def folder(self) -> str:
        """The folder that names its class. Outside a listing, the one that holds it."""
        if self.class_folder is not None:
            return self.class_folder
        # Tiny ImageNet has one more, in n01443537/images/.
        return next((part for part in reversed(path_parts(self.name)[:-1]) if part.lower() != "images"), "")

    @property
    def file_wnid(self) -> str:
        return match[0] if (match := WNID.match(self.name.rpartition("/")[2])) else ""

    def set_label(self, label: str, where: str) -> None:
        if self.label and self.label.casefold() != label.casefold():
            self.problem = f"labelled “{self.label}”, but “{label}” on {where}"
        self.label = label


class Skipped(NamedTuple):
    name: str
    reason: str
    is_unreadable: bool = False  # it should have given photos
