"""Two passes over the files: the first reads names and labels, the second only the photos that are wanted."""

import io
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath

import numpy as np
from PIL import Image

from laconic.core.errors import LaconicError
from laconic.core.source import is_image, load_source, to_source
from laconic.files.datasets import devkit
from laconic.files.datasets.files import File, unpacked
from laconic.files.datasets.found import Found, Skipped
from laconic.files.datasets.label_tables import PhotoIndex, apply_table
from laconic.files.idx import read_idx

# Decodes one photo to its source, in any thread, or raises LaconicError.
Loader = Callable[[], Image.Image]

MAX_LABEL_BYTES = 512 * 2**20  # of all the tables and IDX files of one import
_PHOTO = re.compile(r"\.(jpe?g|jpe|jfif|mpo|png|webp|tiff?|gif|bmp|p[pgbn]m|jp2|avif|hei[cf]|hif)$")
_EXTENSION = re.compile(r"\.[a-z]\w{0,4}$")
_TABLE = re.compile(r"\.(csv|tsv|txt)$")
_IDX = re.compile(r"idx([13])[-._]ubyte(\.gz)?$")


@dataclass
class Listing:
    files: Sequence[File]
    photos: list[Found] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    _arrays: dict[str, np.ndarray] = field(default_factory=dict)

    @property
    def is_idx(self) -> bool:
        return bool(self.photos) and len(self.photos) == sum(map(len, self._arrays.values()))

    def read(self, photos: Iterable[Found]) -> Iterator[tuple[Found, Loader]]:
        """Each of these photos with its loader, in the order of the files, which suits a compressed archive."""
        wanted = {}
        for photo in photos:
            file_name, _, number = photo.name.rpartition("#")
            if file_name in self._arrays:
                yield photo, partial(_from_array, self._arrays[file_name][int(number)])
            else:
                wanted[photo.name] = photo
        for file in unpacked(self.files if wanted else ()):
            if found := wanted.pop(file.name, None):
                try:
                    loader: Loader = partial(load_source, io.BytesIO(file.read()))
                except LaconicError as error:
                    loader = partial(_fail, str(error))
                yield found, loader
                if not wanted:
                    return
        for photo in wanted.values():
            yield photo, partial(_fail, "gone since the import began")


def find_photos(files: Sequence[File]) -> Listing:
    """Every photo among the files, with what tables, the devkit or IDX labels say of it."""
    listing = Listing(files)
    labels = _sort_files(listing)
    by_base_name = {PurePosixPath(name).name.lower(): data for name, data in labels.items()}
    if devkit.GROUND_TRUTH in by_base_name:
        devkit.apply_devkit(by_base_name[devkit.GROUND_TRUTH], by_base_name.get(devkit.META), listing.photos)
    if tables := [name for name in labels if _TABLE.search(name.lower()) and devkit.GROUND_TRUTH not in name.lower()]:
        index = PhotoIndex(listing.photos)
        for name in tables:
            listing.skipped += apply_table(name, labels[name], index)
    _add_idx(listing, {name: data for name, data in labels.items() if _IDX.search(name.lower())})
    return listing


def with_idx_labels(paths: Iterable[Path]) -> list[Path]:
    """The paths, and for each IDX images file the labels files beside it."""
    paths = list(paths)
    for path in list(paths):
        if path.is_file() and (kind := _IDX.search(path.name.lower())) and kind[1] == "3":
            paths += [other for other in path.parent.iterdir() if "idx1" in other.name.lower() and other not in paths]
    return paths


def _sort_files(listing: Listing) -> dict[str, bytes]:
    """Lists the photos and what is passed over, and gives the content of the files that may hold labels."""
    labels: dict[str, bytes] = {}
    names: set[str] = set()
    label_bytes = 0
    for file in unpacked(listing.files):
        lower = file.name.lower()
        try:
            if not file.size:
                file.read()  # an archive or folder that could not be opened says why
                raise LaconicError("the file is empty")
            if file.name in names:
                raise LaconicError("a second file of the same name")
            names.add(file.name)
            if _PHOTO.search(lower):
                listing.photos.append(Found(file.name))
            elif _TABLE.search(lower) or _IDX.search(lower) or lower.rpartition("/")[2] == devkit.META:
                if label_bytes + file.size > MAX_LABEL_BYTES:
                    raise LaconicError(f"past the limit of {MAX_LABEL_BYTES // 2**20} MB of tables and IDX files")
                label_bytes += file.size
                labels[file.name] = file.read()
            elif lower.endswith((".xlsx", ".xls", ".ods", ".numbers")):
                raise LaconicError('a spreadsheet: save it as "CSV UTF-8" to use its labels')
            elif not _EXTENSION.search(lower) and is_image(io.BytesIO(file.read())):
                listing.photos.append(Found(file.name))
            else:
                raise LaconicError("not a photo, a table or an archive, by its extension")
        except LaconicError as error:
            listing.skipped.append(Skipped(file.name, str(error)))
    return labels


def _add_idx(listing: Listing, files: dict[str, bytes]) -> None:
    for name in [name for name in files if "idx3" in PurePosixPath(name).name.lower()]:
        path = PurePosixPath(name)
        try:
            # The reader pairs files on disk by their names.
            with tempfile.TemporaryDirectory() as folder:
                for other in map(PurePosixPath, files):
                    if other == path or (other.parent == path.parent and "idx1" in other.name.lower()):
                        Path(folder, _safe(other.name)).write_bytes(files[str(other)])
                images, labels = read_idx(Path(folder, _safe(path.name)))
        except LaconicError as error:
            listing.skipped.append(Skipped(name, str(error)))
        else:
            listing._arrays[name] = images
            listing.photos += [Found(f"{name}#{number}", str(label)) for number, label in enumerate(labels.tolist())]


def _safe(name: str) -> str:
    return re.sub(r"[^\w.-]", "_", name, flags=re.ASCII)[-100:]


def _from_array(pixels: np.ndarray) -> Image.Image:
    return to_source(Image.fromarray(pixels))


def _fail(reason: str) -> Image.Image:
    raise LaconicError(reason)
