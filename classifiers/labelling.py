"""Which class of a mapping a photo belongs to, going by its table, its folder or its name."""

import re
from collections.abc import Sequence
from functools import lru_cache

from classifiers.mapping import ClassMapping, default_mapping
from classifiers.mapping_table import by_wnid, check_count, describe, plain, wnids_named
from laconic.core.errors import LaconicError
from laconic.files.datasets import Found
from laconic.files.datasets.files import path_parts

# A wnid, alone or leading a name: n02129604, n02129604-tiger, n02129604_1234.JPEG.
_WNID = re.compile(r"n\d{8}(?!\d)", re.IGNORECASE)
# How R, pandas and spreadsheets write a cell that has no value.
_NO_VALUE = re.compile(r"|NA|N/A|NaN|nan|NULL|#[A-Z/0]+[!?]?")


class Labeller:
    def __init__(self, mapping: ClassMapping) -> None:
        self._by_name = {plain(name): name for name in mapping.names}
        self._by_member: dict[str, list[str]] = {}
        for name, wnids in zip(mapping.names, mapping.members, strict=True):
            for wnid in wnids:
                self._by_member.setdefault(wnid, []).append(name)
        self._classes = lru_cache(maxsize=4096)(self._look_up)

    def class_of(self, photo: Found) -> str:
        """Raises LaconicError, with the reason, where the class is unknown or in doubt."""
        if photo.problem:
            raise LaconicError(photo.problem)
        file_wnid = _WNID.match(photo.name.rpartition("/")[2])
        in_folder = self._classes(photo.folder)
        label = photo.label or (file_wnid[0] if file_wnid and not in_folder else photo.folder)
        if not label:
            raise LaconicError("it has no label: put it in a folder named after its class, or list it in a table")
        classes = self._classes(label)
        if len(classes) > 1:
            raise LaconicError(f"“{label}” belongs to more than one class: {', '.join(classes)}")
        if not classes:
            raise LaconicError(_why_unknown(label, from_folder=label == photo.folder and not photo.label))
        # A numbered folder beside a table is as likely a batch as a class.
        if in_folder and classes[0] not in in_folder and not photo.folder.isdigit():
            raise LaconicError(f"labelled “{label}”, but in the folder “{photo.folder}”")
        return classes[0]

    def _look_up(self, label: str) -> list[str]:
        if name := self._by_name.get(plain(label)) or self._by_name.get(_whole(label)):
            return [name]
        wnids = [match[0].lower()] if (match := _WNID.match(label)) else wnids_named(label)
        # "crane" is a bird and a machine, and names a class only if that class has both.
        owners = [self._by_member.get(wnid, []) for wnid in wnids]
        return sorted({name for names in owners for name in names}) if all(owners) else []


def mapping_from_labels(photos: Sequence[Found]) -> ClassMapping:
    """A class for each label, in natural order. A label that is a wnid brings that ImageNet member."""
    classes: dict[str, tuple[str, tuple[str, ...]]] = {}
    labels = {label for label in {photo.label for photo in photos} if not _NO_VALUE.fullmatch(label)}
    for label in sorted(labels | _class_folders(photos)):
        name = " ".join(_whole(label).replace("_", " ").split())
        members: tuple[str, ...] = ()
        if (match := _WNID.match(label)) and (entry := by_wnid().get(match[0].lower())):
            name = entry.name.split(",")[0]
            name, members = (f"{name} {entry.wnid}" if len(wnids_named(name)) > 1 else name), (entry.wnid,)
        classes.setdefault(plain(name), (name, members))
    check_count(len(classes))
    ordered = [classes[key] for key in sorted(classes, key=lambda key: re.sub(r"\d+", lambda n: n[0].zfill(12), key))]
    names = tuple(name for name, _ in ordered)
    guessed = tuple(members or _members_by_name(name) for name, members in ordered)
    claims = [wnid for members in guessed for wnid in members]
    # Names bring members only if all of them do: a jaguar among makes of car is no cat.
    if all(guessed) and len(claims) == len(set(claims)):
        return ClassMapping(names, guessed)
    return ClassMapping(names, tuple(members for _, members in ordered))


def _whole(label: str) -> str:
    """A spreadsheet may write the digit 7 as 7.0."""
    return re.sub(r"^(\d+)[.,]0{1,2}$", r"\1", label)


def _members_by_name(name: str) -> tuple[str, ...]:
    default = default_mapping()
    if plain(name) in default.names:
        return default.members[default.names.index(plain(name))]
    return tuple(wnids) if len(wnids := wnids_named(name)) == 1 else ()


def _class_folders(photos: Sequence[Found]) -> set[str]:
    """One stray photo makes no class of the folder that holds the others' folders, or that a table sorts."""
    folders = {photo.folder for photo in photos if not photo.label}
    folders -= {photo.folder for photo in photos if photo.label and plain(photo.label) != plain(photo.folder)}
    tops = {path_parts(photo.name)[0] for photo in photos}
    return folders - {""} - (tops if len(tops) == 1 and len(folders) > 1 else set())


def _why_unknown(label: str, from_folder: bool) -> str:
    if match := _WNID.match(label):
        return f"{describe(match[0].lower())} is a member of no class"
    if len(wnids := wnids_named(label)) > 1:
        return f"“{label}” names both {' and '.join(wnids)}: use the wnid or the class"
    if label.isdigit():
        return f"“{label}” is not a class, and a bare number is never taken for an ImageNet index or id"
    if from_folder:
        return f"its folder “{label}” is not a class, and no table gives it one"
    return f"“{label}” is not a class"
