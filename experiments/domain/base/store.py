"""The photo store: sources and rendered frames, named by the picture's digest.

`frames/` only saves time, and may be deleted. `plugin-frames/` is data: a plug-in may change or go, and what people
saw of it could then not be rendered again.
"""

import io
import logging
import re
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from PIL import Image

from laconic.core.entropy import encode_png
from laconic.core.reductions import AnySetting, is_reproducible, render
from laconic.files.zips import LOST_FILES

logger = logging.getLogger(__name__)
Reader = Callable[[], bytes]


class LostPhoto(FileNotFoundError):
    def __str__(self) -> str:
        return "The photo store has lost this photo. Import it again, or ask the site's admin to restore it."


def source_name(digest: str) -> str:
    return f"photos/{digest[:2]}/{digest}.png"


def baseline_name(weights_hash: str) -> str:
    return f"baselines/{weights_hash}"


def _frames_folder(digest: str, is_cache: bool) -> str:
    return f"{'frames' if is_cache else 'plugin-frames'}/{digest[:2]}/{digest}"


def frame_name(digest: str, setting: AnySetting) -> str:
    return f"{_frames_folder(digest, is_reproducible(setting))}/{re.sub('[,:@]', '_', str(setting))}.png"


def digest_behind(name: str) -> str | None:
    """The picture whose source or frame is stored under this name. None for any other file."""
    match = re.match(r"(?:photos|frames|plugin-frames)/[0-9a-f]{2}/([0-9a-f]{64})", name)
    return match[1] if match else None


def read(name: str) -> bytes:
    with default_storage.open(name) as file:
        return file.read()


def lost(digests: Iterable[str]) -> set[str]:
    """The pictures that are not in the store. It asks for several at once, since a bucket is slow to answer."""
    wanted = list(digests)
    with ThreadPoolExecutor(16) as pool:
        present = pool.map(default_storage.exists, map(source_name, wanted))
        return {digest for digest, is_there in zip(wanted, present, strict=True) if not is_there}


def all_but_lost(files: Iterable[tuple[str, Reader]]) -> Iterator[tuple[str, bytes]]:
    """Named contents for a zip. One lost photo must not cost all the rest, so the last file lists what is missing."""
    left_out = []
    for name, read_file in files:
        try:
            content = read_file()
        except FileNotFoundError as error:
            logger.warning("The photo store has lost a file, so %s is left out: %s", name, error)
            left_out.append(name)
        else:
            yield name, content
    if left_out:
        advice = "The site's photo store has lost what these files are made from. Ask its admin to restore it."
        yield LOST_FILES, "\n".join([advice, "", *left_out, ""]).encode()


def write(name: str, content: bytes) -> None:
    default_storage.save(name, ContentFile(content))


def listing(folder: str) -> tuple[list[str], list[str]]:
    """The folders and the files in it, which are none if it is not there."""
    try:
        return default_storage.listdir(folder)
    except FileNotFoundError:
        return [], []


def remove_frames(digest: str) -> None:
    for folder in (_frames_folder(digest, is_cache) for is_cache in (True, False)):
        for name in listing(folder)[1]:
            default_storage.delete(f"{folder}/{name}")


@lru_cache(maxsize=64)
def source(digest: str) -> Image.Image:
    """A photo's pixels. The image is shared: do not change it."""
    try:
        return Image.open(io.BytesIO(read(source_name(digest)))).convert("RGB")
    except FileNotFoundError as error:
        raise LostPhoto from error


def render_png(digest: str, setting: AnySetting) -> bytes:
    return encode_png(render(source(digest), setting))


def frame_png(digest: str, setting: AnySetting, keep: bool = False) -> bytes:
    """A rendered image, from the store if it is there."""
    name = frame_name(digest, setting)
    try:
        return read(name)
    except FileNotFoundError:
        png = render_png(digest, setting)
    if keep:
        write(name, png)
    return png


def frame(digest: str, setting: AnySetting) -> Image.Image:
    """A frame's pixels, as people saw them."""
    if is_reproducible(setting):
        return render(source(digest), setting)
    return Image.open(io.BytesIO(frame_png(digest, setting))).convert("RGB")
