"""The files in folders and archives. Archives are read in place, so nothing in one is ever written anywhere."""

import io
import lzma
import os
import re
import stat
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

from laconic.core.errors import LaconicError

MAX_FILE_BYTES = 512 * 2**20
MAX_ARCHIVE_FILES = 500_000
MAX_UNPACKED_BYTES = 200 * 2**30
MAX_EXPANSION = 100  # times the archive's size, once past ALWAYS_ALLOWED_BYTES; photos hardly compress
ALWAYS_ALLOWED_BYTES = 2**30
MAX_NESTING = 3
MAX_PATH = 1000  # characters
MAX_DEPTH = 40  # folders
# The browser sends many files as one archive of this name, which is no part of theirs.
BUNDLE = ".tar"

_ARCHIVE_EXTENSION = r"\.(zip|tar|tgz|tbz2|txz|tar\.gz|tar\.bz2|tar\.xz)"
_ARCHIVE = re.compile(rf"{_ARCHIVE_EXTENSION}$", re.IGNORECASE)
_ARCHIVE_FOLDER = re.compile(rf"{_ARCHIVE_EXTENSION}(?=/|$)", re.IGNORECASE)
_TOO_DEEP = f"its path is past the limit of {MAX_PATH:,} characters or {MAX_DEPTH} folders"
_CLUTTER = {"__macosx", "thumbs.db", "desktop.ini", "@eadir", "$recycle.bin", "icon\r"}
# An encrypted zip raises RuntimeError, as does a method of compression that Python lacks.
_DAMAGED = (
    OSError,
    EOFError,
    RuntimeError,
    ValueError,
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    lzma.LZMAError,
)


class File(NamedTuple):
    name: str
    size: int
    open: Callable[[], IO[bytes]]

    def read(self) -> bytes:
        if self.size > MAX_FILE_BYTES:
            raise LaconicError(f"larger than the limit of {MAX_FILE_BYTES // 2**20} MB a file")
        try:
            with self.open() as file:
                return file.read(self.size)  # never more than was declared, which is what the limits have seen
        except _DAMAGED as error:
            raise LaconicError(_unreadable(error)) from error


class Refused(LaconicError):
    """Stops the whole import, unlike a fault of one file."""


def on_disk(paths: Iterable[Path]) -> list[File]:
    """The files at and under these paths, each named from the path's own name down."""
    files: list[File] = []
    for path in paths:
        if not path.exists():
            raise LaconicError(f"there is no file or folder {path}")
        path = Path(os.path.abspath(path))  # noqa: PTH100, as resolve() would put a link's target in place of its name
        files += _under(str(path), path.name.lstrip("."), ())
    return files


def unpacked(files: Iterable[File]) -> Iterator[File]:
    """The files, with each archive's members in its place. A member can be read only until the next is asked for."""
    for file in files:
        yield from _unpack(file, _Allowance(file), 0)


def is_archive(name: str) -> bool:
    return bool(_ARCHIVE.search(name))


def path_parts(name: str) -> list[str]:
    """A path's folders and file, where an archive counts as a folder of its name."""
    return [part for part in _ARCHIVE_FOLDER.sub("", name.replace("\\", "/")).split("/") if part not in ("", ".")]


def _under(path: str, name: str, above: tuple[str, ...]) -> Iterator[File]:
    # Strings, as pathlib would take longer than the disk does.
    try:
        status = os.stat(path)  # noqa: PTH116
        if stat.S_ISREG(status.st_mode):
            yield _named(File(name, status.st_size, partial(_open, path)))
        elif not stat.S_ISDIR(status.st_mode):  # opening a pipe would wait for ever
            yield _named(_refused(name, "a pipe or a device, not a file"))
        elif len(above) > MAX_DEPTH:
            yield _named(_refused(name, _TOO_DEEP))
        elif (real := os.path.realpath(path)) not in above:  # a link may lead back up
            for child in sorted(os.listdir(path)):  # noqa: PTH208
                if not _is_clutter(child):
                    yield from _under(path + os.sep + child, f"{name}/{child}", (*above, real))
    except OSError as error:
        yield _named(_refused(name, _unreadable(error)))


def _open(path: str) -> IO[bytes]:
    return Path(path).open("rb")


@dataclass
class _Allowance:
    """Counts what one archive unpacks to, with the archives inside it."""

    archive: File
    files: int = 0
    size: int = 0

    @property
    def name(self) -> str:
        return "the upload" if self.archive.name == BUNDLE else self.archive.name

    def take(self, size: int) -> None:
        self.files += 1
        self.size += size
        limit = min(MAX_UNPACKED_BYTES, max(ALWAYS_ALLOWED_BYTES, MAX_EXPANSION * self.archive.size))
        if self.files > MAX_ARCHIVE_FILES:
            raise self.too_many()
        if self.size > limit:
            raise Refused(f"{self.name} unpacks to more than {limit // 2**20:,} MB, the limit for its size")

    def too_many(self) -> Refused:
        return Refused(f"{self.name} holds more than the limit of {MAX_ARCHIVE_FILES:,} files")


def _unpack(file: File, allowance: _Allowance, depth: int) -> Iterator[File]:
    if not (kind := _ARCHIVE.search(file.name)):
        yield file
    elif depth == MAX_NESTING:
        yield _refused(file.name, f"inside {MAX_NESTING} other archives, which is the limit")
    else:
        members = _zip_members if kind[1].lower() == "zip" else _tar_members
        try:
            with file.open() as opened:
                for member in members(opened, allowance):
                    parts = [part for part in member.name.replace("\\", "/").split("/") if part not in ("", ".", "..")]
                    if not any(map(_is_clutter, parts)):
                        name = "/".join(parts if file.name == BUNDLE else [file.name, *parts])
                        yield from _unpack(_named(member._replace(name=name)), allowance, depth + 1)
        except Refused:
            raise
        except LaconicError as error:
            yield _refused(file.name, str(error))
        except _DAMAGED as error:
            yield _refused(file.name, _unreadable(error))


def _zip_members(file: IO[bytes], allowance: _Allowance) -> Iterator[File]:
    # ZipFile loads the whole index at once, so its size is checked first.
    end = zipfile._EndRecData(file)  # type: ignore[attr-defined]
    if end and end[zipfile._ECD_SIZE] > 250 * MAX_ARCHIVE_FILES:  # type: ignore[attr-defined]
        raise allowance.too_many()
    try:
        archive = zipfile.ZipFile(file, metadata_encoding="utf-8")
    except UnicodeDecodeError as error:
        raise Refused(
            f"The names in {allowance.name} are not UTF-8, as with zips from Windows's “Send to”. Unpack it on the "
            "computer that made it and import the folder, or zip it again with a program that writes UTF-8 names."
        ) from error
    with archive:
        members = sorted((info for info in archive.infolist() if not info.is_dir()), key=lambda i: i.header_offset)
        for info in members:
            allowance.take(info.file_size)
        for info in members:
            if info.flag_bits & 1:
                yield _refused(info.filename, "protected by a password")
            else:
                yield File(info.filename, info.file_size, partial(archive.open, info))


class _TarMember(tarfile.TarInfo):
    def _proc_member(self, archive: tarfile.TarFile) -> Any:
        # tarfile's hook for subclasses. It would read a long name into memory, however long.
        if not self.isreg() and self.size > 2**20:
            raise tarfile.ReadError("a header is longer than 1 MB")
        return super()._proc_member(archive)  # type: ignore[misc]


def _tar_members(file: IO[bytes], allowance: _Allowance) -> Iterator[File]:
    with tarfile.open(fileobj=file, tarinfo=_TarMember, encoding="utf-8") as archive:
        while info := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # it would keep every header
            allowance.take(max(info.size, 0))
            if info.isreg():
                yield File(info.name, info.size, partial(archive.extractfile, info))  # type: ignore[arg-type]
            elif not info.isdir():
                yield _refused(info.name, "a link or a device, not a file")


def _refused(name: str, reason: str) -> File:
    def refuse() -> io.BytesIO:
        raise LaconicError(reason)

    return File(name, 0, refuse)


def _unreadable(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"cannot be read: {error.strerror}"
    return f"damaged or cut short: {str(error).splitlines()[0].rstrip(':') if str(error) else 'it ends early'}"


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or name.lower() in _CLUTTER


def _named(file: File) -> File:
    """The file under a name that a database will take, with its accents composed as tables write them."""
    if len(file.name) > MAX_PATH or file.name.count("/") > MAX_DEPTH:
        file = _refused(f"{file.name[:100]}…{file.name[-100:]}", _TOO_DEEP)
    if file.name.isascii() and "\0" not in file.name:
        return file
    name = file.name.encode(errors="replace").decode().replace("\0", "?")
    # With ? for the bytes, two classes' folders could become one.
    if name.rpartition("/")[0] != file.name.rpartition("/")[0]:
        file = _refused(name, "its folder's name is not UTF-8: rename the folder")
    return file._replace(name=unicodedata.normalize("NFC", name))
