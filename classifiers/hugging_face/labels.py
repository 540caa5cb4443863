"""Which outputs of an image classifier count for each class of a study."""

from collections.abc import Sequence

from classifiers.mapping import ClassMapping, imagenet_classes
from classifiers.options import spoken
from laconic.core.errors import LaconicError

LABELS_SHOWN = 12


def label_members(labels: Sequence[str], mapping: ClassMapping) -> list[list[int]]:
    """Through the classes' members if the labels are ImageNet's, or else by their names."""
    if (first := _start_of_imagenet(labels)) is not None:
        return [[first + index for index in members] for members in mapping.member_indices()]
    members = []
    for name in mapping.names:
        whole = [index for index, label in enumerate(labels) if _plain(label) == _plain(name)]
        members.append(whole or [index for index, label in enumerate(labels) if _plain(name) in _synonyms(label)])
        if not members[-1]:
            shown = ", ".join(labels[:LABELS_SHOWN]) + ", …" * (len(labels) > LABELS_SHOWN)
            raise LaconicError(f"the model has no label “{name}”. Its {len(labels):,} labels are: {shown}")
    return members


def _start_of_imagenet(labels: Sequence[str]) -> int | None:
    """Models from TensorFlow put a background label first. Publishers spell a few of the labels in their own way."""
    classes = imagenet_classes()
    if (first := len(labels) - len(classes)) not in (0, 1):
        return None
    pairs = zip(labels[first:], classes, strict=True)
    agreeing = sum(bool(_synonyms(label) & {entry.wnid, *_synonyms(entry.name)}) for label, entry in pairs)
    return first if agreeing > 0.8 * len(classes) else None


def _synonyms(label: str) -> set[str]:
    return set(map(_plain, label.split(",")))


def _plain(label: str) -> str:
    return " ".join(spoken(label).replace("-", " ").casefold().split())
