"""A site, as one researcher sees it."""

import os
import re
import tomllib
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any, Self

import pandas as pd

from laconic.bundle.table import BOOLEAN, INTEGER, TEXT, TIME
from laconic.client import frames
from laconic.client.connection import Connection
from laconic.client.study import Study
from laconic.client.uploads import Upload, Uploader
from laconic.core.errors import LaconicError
from laconic.files.datasets import Choices

STUDIES = dict.fromkeys(("slug", "name", "kind", "status"), TEXT) | {"is_simulated": BOOLEAN}
STUDIES |= dict.fromkeys(("created_at", "opened_at", "closed_at"), TIME)
COLLECTIONS = {"name": TEXT, "classes": TEXT, "owner": TEXT, "photos": INTEGER}
CLASS_SETS = {"name": TEXT, "version": INTEGER, "classes": "any"}
CHOICES = [field.name for field in fields(Choices)]


class Site:
    def __init__(self, address: str, token: str) -> None:
        self._connection = Connection(address, token)
        self._uploader = Uploader(self._connection)
        try:
            self.address, self.user = self._connection.root, self._connection.get("account")["user"]
        except LaconicError:
            self.close()
            raise
        self._connection.be_patient()

    def __repr__(self) -> str:
        return f"<Laconic at {self.address}, as {self.user}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def studies(self) -> pd.DataFrame:
        return frames.from_rows(self._connection.get("studies"), STUDIES)

    def collections(self) -> pd.DataFrame:
        return frames.from_rows(self._connection.get("collections"), COLLECTIONS)

    def class_sets(self) -> pd.DataFrame:
        return frames.from_rows(self._connection.get("class-sets"), CLASS_SETS)

    def study(self, slug: str) -> Study:
        """`slug` is the name in the study's address, as in /studies/SLUG/."""
        if not re.fullmatch(r"[\w-]+", slug, re.ASCII):
            raise LaconicError(f"Give the study's slug, which site.studies() lists, not “{slug}”.")
        self._connection.get(f"studies/{slug}")
        return Study(self._connection, slug)

    def create_study(self, design: Mapping[str, Any] | str | os.PathLike[str] | None = None, **settings: Any) -> Study:
        """A draft, from a study's file or a dict with the same keys. Settings given by name replace the design's."""
        given = _read_design(Path(design)) if isinstance(design, str | os.PathLike) else dict(design or {})
        draft = self._connection.post("studies", given | settings)
        for difference in draft["differences"]:
            warnings.warn(difference, stacklevel=2)
        return Study(self._connection, draft["slug"])

    def upload(
        self,
        paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
        collection: str | None = None,
        *,
        classes: str | None = None,
        new_classes: bool = False,
        per_class: int | None = None,
        seed: int = 1,
        dry_run: bool = False,
        timeout: float | None = None,
        **choices: Any,
    ) -> Upload:
        """Imports folders, archives or files into your collection of this name, which is made if it is new.

        If they can be read in two ways, it stops and names the choice that settles it. The choices are subfolder, skip,
        table, file_column, label_column, folder_level, label, imagenet_indices, classes_for, accepted_members and
        overwrite."""
        chosen = [Path(path).expanduser() for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
        if not chosen:
            raise LaconicError("Give a folder, an archive or some files to upload.")
        if unknown := choices.keys() - CHOICES:
            raise LaconicError(f"There is no choice “{min(unknown)}”, only {', '.join(CHOICES)}.")
        if isinstance(choices.get("folder_level"), int):
            choices["folder_level"] = str(choices["folder_level"])
        wanted = {"name": collection or chosen[0].resolve().name, "classes": classes, "new_classes": new_classes}
        draw = None if dry_run else {"per_class": per_class, "seed": seed}
        return self._uploader.upload(chosen, wanted, choices, draw, timeout)


def _read_design(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.expanduser().read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise LaconicError(f"{path} cannot be read as a study's file: {error}") from error
