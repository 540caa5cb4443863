"""The photo store: sources and rendered frames, named by the picture's digest."""

import io
from contextlib import suppress
from functools import lru_cache

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from PIL import Image

from laconic.core.entropy import encode_png
from laconic.core.reductions import Setting, render


def source_name(digest: str) -> str:
    return f"photos/{digest[:2]}/{digest}.png"


def baseline_name(weights_hash: str) -> str:
    return f"baselines/{weights_hash}"


def _frames_folder(digest: str) -> str:
    return f"frames/{digest[:2]}/{digest}"


def _frame_name(digest: str, setting: Setting) -> str:
    return f"{_frames_folder(digest)}/{'_'.join(map(str, setting))}.png"


def read(name: str) -> bytes:
    with default_storage.open(name) as file:
        return file.read()


def write(name: str, content: bytes) -> None:
    default_storage.save(name, ContentFile(content))


def remove(digest: str) -> None:
    """Deletes a picture's source and its frames."""
    folder = _frames_folder(digest)
    with suppress(FileNotFoundError):
        for name in default_storage.listdir(folder)[1]:
            default_storage.delete(f"{folder}/{name}")
    default_storage.delete(source_name(digest))


@lru_cache(maxsize=64)
def source(digest: str) -> Image.Image:
    """A photo's pixels. The image is shared: do not change it."""
    return Image.open(io.BytesIO(read(source_name(digest)))).convert("RGB")


def render_png(digest: str, setting: Setting) -> bytes:
    return encode_png(render(source(digest), setting))


def frame_png(digest: str, setting: Setting, keep: bool = False) -> bytes:
    """A rendered image, from the store if it is there. Stored frames only save time, and may be deleted."""
    name = _frame_name(digest, setting)
    try:
        return read(name)
    except FileNotFoundError:
        png = render_png(digest, setting)
    if keep:
        write(name, png)
    return png
