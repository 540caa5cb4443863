"""Reads photos and classes from the forms in which a program may give them."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import IO

import numpy as np
from PIL import Image

from classifiers.mapping import ClassMapping, default_mapping
from classifiers.mapping_table import check_count, read_mapping
from laconic.core.errors import LaconicError
from laconic.core.source import load_source

Photo = str | Path | IO[bytes] | Image.Image | np.ndarray
Classes = str | Path | Sequence[str] | ClassMapping | None


def mapping_of(classes: Classes) -> ClassMapping:
    if classes is None or isinstance(classes, ClassMapping):
        return classes or default_mapping()
    if isinstance(classes, str | os.PathLike):
        try:
            return read_mapping(Path(classes))
        except OSError as error:
            raise LaconicError(f"The class table {classes} cannot be read: {error.strerror}.") from error
    names, default = tuple(map(str, classes)), default_mapping()
    check_count(len(names))
    if len(set(names)) < len(names):
        raise LaconicError("Two classes have the same name.")
    members = dict(zip(default.names, default.members, strict=True))
    return ClassMapping(names, tuple(members.get(name.lower(), ()) for name in names))


def source_of(image: Photo) -> Image.Image:
    if isinstance(image, np.ndarray):
        if image.dtype != np.uint8 or image.shape[2:] not in ((), (3,), (4,)) or image.ndim < 2 or not image.size:
            raise LaconicError(
                f"An array must hold uint8 in the shape (height, width) or (height, width, 3 or 4), "
                f"not {image.dtype} in the shape {image.shape}."
            )
        image = Image.fromarray(image)
    try:
        return load_source(image)
    except LaconicError as error:
        raise LaconicError(f"{image if isinstance(image, str | Path) else 'The photo'}: {error}") from error
