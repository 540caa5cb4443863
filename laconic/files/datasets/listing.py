"""Two passes over the files: the first reads names and labels, the second only the photos that are wanted."""

import io
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

import numpy as np
from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

from laconic.core.decoding import MAX_PIXELS
from laconic.core.errors import LaconicError
from laconic.core.source import is_image, load_source, to_source
from laconic.files.datasets import devkit, subsets
from laconic.files.datasets.choices import NONE, Choices, IsClass, Reading
from laconic.files.datasets.files import File, is_archive, unpacked
from laconic.files.datasets.folders import Folders
from laconic.files.datasets.found import Found, Skipped
from laconic.files.datasets.label_tables import apply_tables
from laconic.files.datasets.photo_index import PHOTO, PhotoIndex
from laconic.files.datasets.table_files import TABLE, tables_in
from laconic.files.idx import read_idx
from laconic.files.tables import MAX_BYTES

MAX_LABEL_BYTES = 512 * 2**20  # of all the tables and IDX files of one import
_EXTENSION = re.compile(r"\.[a-z]\w{0,4}$")
_IDX = re.compile(r"idx([13])[-._]ubyte(\.gz)?$")


@dataclass
class Loader:
    """Call it, in any thread, to decode one photo to its source. It may raise LaconicError."""

    file: bytes = b""
    pixels: np.ndarray | None = None  # in place of a file
    error: str = ""

    def __call__(self) -> Image.Image:
        if self.error:
            raise LaconicError(self.error)
        return load_source(io.BytesIO(self.file)) if self.pixels is None else to_source(Image.fromarray(self.pixels))

    def preview(self, size: tuple[int, int]) -> Image.Image:
        """The source, or quickly a smaller one that still covers this size."""
        with suppress(Exception):  # whatever is no sound JPEG is read in the usual way
            jpeg = JpegImageFile(io.BytesIO(self.file))
            if jpeg.width * jpeg.height <= MAX_PIXELS:
                jpeg.draft(None, size)
                return load_source(jpeg)
        return self()


@dataclass
class Listing:
    files: Sequence[File]
    photos: list[Found] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    reading: Reading = field(default_factory=Reading)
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
                yield photo, Loader(pixels=self._arrays[file_name][int(number)])
            else:
                wanted[photo.name] = photo
        for file in unpacked(self.files if wanted else ()):
            if found := wanted.pop(file.name, None):
                try:
                    loader = Loader(file.read())
                except LaconicError as error:
                    loader = Loader(error=str(error))
                yield found, loader
                if not wanted:
                    return
        for photo in wanted.values():
            yield photo, Loader(error="gone since the import began")


def read_data_set(files: Sequence[File], choices: Choices, is_class: IsClass | None = None) -> Listing:
    """Every photo among the files, with what its folders, tables, the devkit or IDX labels say of it.

    Do not use the labels while the listing's reading has questions. Without `is_class`, any name may be a class.
    """
    listing = Listing(files)
    label_files, reading = _sort_files(listing), listing.reading
    everything, folders = listing.photos, Folders(listing.photos, is_class)
    subsets.offer_subfolders(folders, reading)
    listing.photos = subsets.chosen(everything, choices, reading)
    if len(listing.photos) < len(everything):
        folders = Folders(listing.photos, is_class)
    subsets.ask_about_versions(folders, choices, is_class, reading)
    folders.label(choices.folder_level)
    _apply_label_files(listing, label_files, everything, choices, is_class)
    folders.settle(choices, reading)
    _add_idx(listing, {name: data for name, data in label_files.items() if _IDX.search(name.lower())})
    return listing


def find_photos(files: Sequence[File], is_class: IsClass | None = None) -> Listing:
    """For callers that offer no choices: a data set that can be read in two ways is refused."""
    listing = read_data_set(files, Choices(), is_class)
    for question in listing.reading.questions:
        raise LaconicError(
            f"{question.text} Give a folder for each class, or one table with the columns file and label."
        )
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
            if PHOTO.search(lower):
                listing.photos.append(Found(file.name))
            elif lower.endswith(".txt") and file.size > MAX_BYTES:
                raise LaconicError(f"a text past the limit of {MAX_BYTES // 2**20} MB a table")
            elif TABLE.search(lower) or _IDX.search(lower) or lower.rpartition("/")[2] == devkit.META:
                if label_bytes + file.size > MAX_LABEL_BYTES:
                    raise LaconicError(f"past the limit of {MAX_LABEL_BYTES // 2**20} MB of tables and IDX files")
                label_bytes += file.size
                labels[file.name] = file.read()
            elif lower.endswith((".xls", ".ods", ".numbers")):
                raise LaconicError('a spreadsheet: save it as .xlsx or "CSV UTF-8" to use its labels')
            elif not _EXTENSION.search(lower) and is_image(io.BytesIO(file.read())):
                listing.photos.append(Found(file.name))
            else:
                raise LaconicError("not a photo, a table or an archive, by its extension")
        except LaconicError as error:
            is_unreadable = bool(PHOTO.search(lower) or is_archive(lower))
            listing.skipped.append(Skipped(file.name, str(error), is_unreadable))
    return labels


def _apply_label_files(
    listing: Listing, files: dict[str, bytes], everything: list[Found], choices: Choices, is_class: IsClass | None
) -> None:
    by_base_name = {name.rpartition("/")[2].lower(): data for name, data in files.items()}
    if devkit.GROUND_TRUTH in by_base_name and choices.table != NONE:
        devkit.apply_devkit(by_base_name[devkit.GROUND_TRUTH], by_base_name.get(devkit.META), listing.photos)
        listing.reading.notes.append("Labels from ILSVRC2012's devkit.")
    names = [name for name in files if TABLE.search(name) and devkit.GROUND_TRUTH not in name.lower()]
    index, tables = PhotoIndex(listing.photos if names else [], everything if names else []), []
    for name in names:
        # YOLO keeps a text file of numbers for each photo.
        if name.lower().endswith(".txt") and not choices.table and index.find(name.rpartition("/")[2][:-4]):
            listing.skipped.append(Skipped(name, "by its name, notes on one photo"))
            continue
        try:
            found = list(tables_in(name, files[name], index))
        except LaconicError as error:
            # A broken table stops everything, unless another was chosen.
            if name.casefold().endswith(choices.table.partition("#")[0].casefold()):
                raise LaconicError(f"{name}: {error}") from error
            found = [Skipped(name, str(error))]
        listing.skipped += [each for each in found if isinstance(each, Skipped)]
        tables += [each for each in found if not isinstance(each, Skipped)]
    listing.skipped += apply_tables(tables, index, choices, is_class, listing.reading)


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
            listing.skipped.append(Skipped(name, str(error), is_unreadable=True))
        else:
            listing._arrays[name] = images
            listing.photos += [
                Found(f"{name}#{n}", str(label), class_folder="") for n, label in enumerate(labels.tolist())
            ]
            listing.reading.notes.append(f"Labels for {name} from the IDX labels file beside it.")


def _safe(name: str) -> str:
    return re.sub(r"[^\w.-]", "_", name, flags=re.ASCII)[-100:]
