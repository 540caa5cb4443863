"""Labels from ILSVRC2012's devkit, whose ids are not the networks' indices: only its meta.mat says what they mean."""

import io
import re

from laconic.core.errors import LaconicError
from laconic.files.datasets.found import Found

GROUND_TRUTH = "ilsvrc2012_validation_ground_truth.txt"
META = "meta.mat"
_NAME = "ILSVRC2012_validation_ground_truth.txt"
_PHOTO = re.compile(r"ILSVRC2012_val_(\d{8})\.\w+$", re.IGNORECASE)


def apply_devkit(ground_truth: bytes, meta: bytes | None, photos: list[Found]) -> None:
    if meta is None:
        raise LaconicError(f"{_NAME} needs the devkit's meta.mat, which says what its ids mean: add the whole devkit")
    wnids = _wnids(meta)
    ids = [line.strip() for line in ground_truth.decode("utf-8-sig", errors="replace").rstrip().splitlines()]
    for line, id_ in enumerate(ids, 1):
        if id_ not in wnids:
            raise LaconicError(f"{_NAME}: line {line} should hold an id from 1 to 1000, not “{id_[:40]}”")
    for photo in photos:
        if (match := _PHOTO.search(photo.name)) and 1 <= (line := int(match[1])) <= len(ids):
            photo.set_label(wnids[ids[line - 1]], f"line {line} of {_NAME}")


def _wnids(meta: bytes) -> dict[str, str]:
    from scipy.io import loadmat  # slow to import, and needed by this layout alone

    try:
        synsets = loadmat(io.BytesIO(meta), squeeze_me=True, variable_names=["synsets"])["synsets"]
        ids = {int(synset["ILSVRC2012_ID"]): str(synset["WNID"]) for synset in synsets}
    except Exception as error:  # loadmat has no error of its own for a damaged file
        raise LaconicError("meta.mat is damaged, or is not from ILSVRC2012's devkit") from error
    # Higher ids are the inner nodes of the hierarchy.
    return {str(id_): wnid for id_, wnid in ids.items() if id_ <= 1000}
