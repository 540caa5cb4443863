"""What a layout says of each file."""

from dataclasses import dataclass
from typing import NamedTuple

from laconic.files.datasets.files import path_parts


@dataclass(slots=True)
class Found:
    """A photo, named by its path. `label` is what a table or labels file calls it, if any does."""

    name: str
    label: str = ""
    author: str = ""
    licence: str = ""
    url: str = ""
    changes: str = ""
    problem: str = ""  # why its label cannot be trusted

    @property
    def folder(self) -> str:
        """The folder or archive that holds it. Tiny ImageNet has one more, in n01443537/images/."""
        folders = [part for part in path_parts(self.name)[:-1] if part.lower() != "images"]
        return folders[-1] if folders else ""


class Skipped(NamedTuple):
    name: str
    reason: str
