"""Which class of a mapping a photo belongs to, going by its table, its folder or its name."""

import re
from collections.abc import Sequence
from functools import lru_cache

from classifiers.mapping import ClassMapping, default_mapping, imagenet_classes
from classifiers.mapping_table import by_wnid, describe, plain, wnids_named
from laconic.core.errors import LaconicError
from laconic.files.datasets import Found
from laconic.files.datasets.found import NO_VALUE, WNID


class Labeller:
    def __init__(self, mapping: ClassMapping) -> None:
        self._by_name = {plain(name): name for name in mapping.names}
        self._by_member: dict[str, list[str]] = {}
        for name, wnids in zip(mapping.names, mapping.members, strict=True):
            for wnid in wnids:
                self._by_member.setdefault(wnid, []).append(name)
        self._classes = lru_cache(maxsize=4096)(self._look_up)

    def is_class(self, name: str) -> bool:
        """Whether it is a class's name, or stands for one of its ImageNet members."""
        return bool(self._classes(name))

    def label_of(self, photo: Found) -> str:
        """What the photo is called: by its table, or else its folder, or else the wnid in its name."""
        return photo.label or (photo.folder if self.is_class(photo.folder) else photo.file_wnid or photo.folder)

    def class_of(self, photo: Found) -> str:
        """Raises LaconicError, with the reason, where the class is unknown or in doubt."""
        if photo.problem:
            raise LaconicError(photo.problem)
        label, in_folder = self.label_of(photo), self._classes(photo.folder)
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
        wnids = [match[0].lower()] if (match := WNID.match(label)) else wnids_named(label)
        # "crane" is a bird and a machine, and names a class only if that class has both.
        owners = [self._by_member.get(wnid, []) for wnid in wnids]
        return sorted({name for names in owners for name in names}) if all(owners) else []


def mapping_from_labels(photos: Sequence[Found]) -> ClassMapping:
    """A class for each label, in natural order. A label that is a wnid brings that ImageNet member."""
    usable = [photo for photo in photos if not photo.problem]
    labels = {photo.label or photo.folder for photo in usable} - {""}
    if len(labels) < 2:
        labels = {photo.label or photo.file_wnid or photo.folder for photo in usable}
    classes: dict[str, tuple[str, tuple[str, ...]]] = {}
    for label in sorted(label for label in labels if not NO_VALUE.fullmatch(label)):
        name = " ".join(_whole(label).replace("_", " ").split())
        members: tuple[str, ...] = ()
        if (match := WNID.match(label)) and (entry := by_wnid().get(match[0].lower())):
            name = entry.name.split(",")[0]
            name, members = (f"{name} {entry.wnid}" if len(wnids_named(name)) > 1 else name), (entry.wnid,)
        classes.setdefault(plain(name), (name, members))
    ordered = [classes[key] for key in sorted(classes, key=lambda key: re.sub(r"\d+", lambda n: n[0].zfill(12), key))]
    return ClassMapping(tuple(name for name, _ in ordered), tuple(members for _, members in ordered))


def guessed_members(mapping: ClassMapping) -> dict[str, tuple[str, ...]]:
    """What the names suggest for classes without members. Somebody must check it: mouse is a computer mouse."""
    guessed = {name: own or _members_by_name(name) for name, own in zip(mapping.names, mapping.members, strict=True)}
    claims = [wnid for members in guessed.values() for wnid in members]
    # Names bring members only if all of them do: a jaguar among makes of car is no cat.
    if not all(guessed.values()) or len(claims) != len(set(claims)):
        return {}
    return {name: guessed[name] for name, own in zip(mapping.names, mapping.members, strict=True) if not own}


def wnid_of_index(label: str) -> str:
    """The wnid of the networks' output of this number, or "" if it is no number from 0 to 999."""
    number = _whole(label)
    return imagenet_classes()[int(number)].wnid if re.fullmatch(r"0{0,5}[0-9]{1,3}", number) else ""


def _whole(label: str) -> str:
    """A spreadsheet may write the digit 7 as 7.0."""
    return re.sub(r"^(\d+)[.,]0{1,2}$", r"\1", label)


def _members_by_name(name: str) -> tuple[str, ...]:
    default = default_mapping()
    if plain(name) in default.names:
        return default.members[default.names.index(plain(name))]
    return tuple(wnids) if len(wnids := wnids_named(name)) == 1 else ()


def _why_unknown(label: str, from_folder: bool) -> str:
    if match := WNID.match(label):
        return f"{describe(match[0].lower())} is a member of no class"
    if len(wnids := wnids_named(label)) > 1:
        return f"“{label}” names both {' and '.join(wnids)}: use the wnid or the class"
    if label.isdigit():
        return f"“{label}” is not a class, and a bare number is taken for an ImageNet index only if you say so"
    if from_folder:
        return f"its folder “{label}” is not a class, and no table gives it one"
    return f"“{label}” is not a class"
