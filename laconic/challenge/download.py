"""A challenge's download, zipped or unpacked, and a classifier's predictions on it."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import IO

from PIL import Image

from classifiers.mapping_table import read_mapping
from classifiers.protocol import Classifier
from laconic.analysis.terms import NO_ANSWER
from laconic.core.errors import LaconicError
from laconic.core.matched import top_name
from laconic.core.source import load_source
from laconic.files.tables import MAX_BYTES, read_table

MANIFEST, CLASSES = "manifest.csv", "classes.tsv"
BATCH = 16


class Download:
    def __init__(self, root: Traversable) -> None:
        self._root = root
        with self._reading(CLASSES) as file:
            self.mapping = read_mapping(file)
        with self._reading(MANIFEST) as file:
            self.ids = [row["id"] for row in read_table(file, ["id"])]

    def image(self, image_id: str) -> Image.Image:
        with self._reading(image_file(image_id)) as file:
            return load_source(file)

    @contextmanager
    def _reading(self, name: str) -> Iterator[IO[bytes]]:
        if not (member := self._root / name).is_file():
            raise LaconicError(f"{name} is missing: give the zip from the challenge's page, or the folder that it made")
        try:
            with member.open("rb") as file:
                yield io.BytesIO(file.read(MAX_BYTES + 1))
        except (LaconicError, zipfile.BadZipFile, zlib.error) as error:
            raise LaconicError(f"{name}: {error}") from error


def image_file(image_id: str) -> str:
    return f"images/{image_id}.png"


@contextmanager
def open_download(where: Path | IO[bytes]) -> Iterator[Download]:
    if isinstance(where, Path) and where.is_dir():
        yield Download(where)
        return
    try:
        archive = zipfile.ZipFile(where)
    except zipfile.BadZipFile as error:
        raise LaconicError(f"{where} is not a zip, or was cut short: download the test set again") from error
    with archive:
        yield Download(zipfile.Path(archive))


def predict(download: Download, classifier: Classifier) -> Iterator[tuple[str, str]]:
    """Each image's id with the classifier's top class. A tie is no answer."""
    for start in range(0, len(download.ids), BATCH):
        ids = download.ids[start : start + BATCH]
        scores = classifier.probabilities([download.image(image_id) for image_id in ids])
        for image_id, row in zip(ids, scores, strict=True):
            yield image_id, top_name(row, download.mapping.names) or NO_ANSWER
