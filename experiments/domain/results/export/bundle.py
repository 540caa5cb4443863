"""Gathers a study into one data package."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from experiments.domain.base import store
from experiments.domain.base.snapshot import snapshot
from experiments.domain.monitoring.exclusion_rules import apply_rules
from experiments.domain.results.export.protocol import protocol
from experiments.domain.results.export.tables import stem, tables_of, write_table
from experiments.models import Study
from laconic.bundle import package
from laconic.bundle.codebook.machines import OBSERVERS, SEARCH_PATHS
from laconic.bundle.codebook.stimuli import FRAMES, MINIMAL_IMAGES, PHOTOS
from laconic.bundle.reading import plugin_frame_file, read_rows, setting_of
from laconic.files.zips import zip_chunks


def bundle_file_name(study: Study, with_images: bool) -> str:
    return f"{stem(study)}-{'bundle' if with_images else 'tables'}.zip"


def bundle_chunks(study: Study, with_images: bool = True) -> Iterator[bytes]:
    """The zip, piece by piece."""
    with TemporaryDirectory(prefix="laconic-export-") as name:
        folder, tables = Path(name), tables_of(study).values()
        files = store.all_but_lost(_files(study, folder)) if with_images else None
        at_opening = study.protocol.text if hasattr(study, "protocol") else ""
        yield from zip_chunks(package.members(tables, lambda: _gather(study, folder), files, at_opening))


def _gather(study: Study, folder: Path) -> tuple[dict[str, Any], list[package.Written]]:
    """The tables show one moment. They go to disk first, so that a slow download holds no transaction open."""
    written = []
    apply_rules(study)
    with snapshot():
        study.refresh_from_db()
        for table in tables_of(study).values():
            with (path := folder / table.file_name).open("wb") as file:
                written.append(package.Written(table, path, write_table(study, table, file)))
        return protocol(study), written


def _files(study: Study, folder: Path) -> Iterator[tuple[str, store.Reader]]:
    """Exactly those that the tables name, whatever the study has gathered since."""
    digests = {}
    for photo in read_rows(folder, PHOTOS):
        digests[photo["photo"]] = photo["digest"]
        yield photo["file"], partial(store.read, store.source_name(photo["digest"]))
    for image in read_rows(folder, MINIMAL_IMAGES):
        yield image["file"], partial(store.frame_png, digests[image["photo"]], setting_of(image))
    written = {""}
    for table in (FRAMES, SEARCH_PATHS) if study.plugin_reductions else ():
        for row in read_rows(folder, table):
            if (file := plugin_frame_file(row)) not in written:
                written.add(file)
                yield file, partial(store.frame_png, digests[row["photo"]], setting_of(row))
    yield from ((row["file"], partial(store.read, row["file"])) for row in read_rows(folder, OBSERVERS) if row["file"])
