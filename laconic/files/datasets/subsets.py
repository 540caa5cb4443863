"""Which pictures of a data set are its photos. It may hold masks, or whole trees of other versions, beside them."""

import re
from collections import Counter, defaultdict
from fnmatch import fnmatchcase
from itertools import combinations

from laconic.core.errors import LaconicError
from laconic.files.datasets.choices import EVERYTHING, NONE, Choices, IsClass, Reading, some
from laconic.files.datasets.files import path_parts
from laconic.files.datasets.folders import CONTAINER, SPLIT, Folders, Path
from laconic.files.datasets.found import Found

_DERIVED = r"masks?|seg|segs|segmentations?|annotations?|trimaps?|depth|labels?|gt|ground_?truth|thumb(nail)?s?"
_DERIVED_FOLDER = re.compile(rf"(\w+[_-])?({_DERIVED})|segmentation\w+", re.IGNORECASE)
_DERIVED_FILE = re.compile(rf"(.+)([_.-](?:{_DERIVED}))\.\w+", re.IGNORECASE)
MAX_TREES = 8  # more folders side by side than this are classes


def chosen(photos: list[Found], choices: Choices, reading: Reading) -> list[Found]:
    """The photos in the chosen subfolder, less those that are to be skipped."""
    kept = photos
    if wanted := "/".join(path_parts(choices.subfolder)).casefold():
        kept = [p for p in kept if f"/{wanted}/" in f"/{'/'.join(path_parts(p.name))}".casefold()]
        if not kept:
            raise LaconicError(f"No photo lies in a folder “{choices.subfolder}”.")
        reading.notes.append(f"Left out: {len(photos) - len(kept):,} pictures outside {choices.subfolder}.")
    if choices.skip not in ("", NONE):
        before = len(kept)
        kept = [p for p in kept if not fnmatchcase(p.name.rpartition("/")[2].lower(), choices.skip.lower())]
        reading.notes.append(f"Left out: {before - len(kept):,} pictures named like {choices.skip}.")
    return kept


def offer_subfolders(folders: Folders, reading: Reading) -> None:
    counts: Counter[str] = Counter()
    for path, photos in folders.photos.items():
        for depth in range(folders.root + 1, min(len(path), folders.root + 2) + 1):
            if depth < len(path) or depth == folders.root + 1:
                counts["/".join(path[folders.root : depth])] += len(photos)
    if 1 < len(counts) <= 100:
        answers = {name: f"{count:,} pictures" for name, count in sorted(counts.items())}
        reading.offer("subfolder", answers | {EVERYTHING: "all of the pictures"})


def ask_about_versions(folders: Folders, choices: Choices, is_class: IsClass | None, reading: Reading) -> None:
    if not choices.subfolder and (twins := _twin_trees(folders, is_class)):
        answers = {name: f"{count:,} pictures" for name, count in twins.items()} | {EVERYTHING: "all of the pictures"}
        text = (
            f"The folders {some(twins)} hold files of the same names, as photos and their masks do. Which are wanted?"
        )
        reading.ask("subfolder", text, answers)
    if not choices.skip and (suffixes := _derived_suffixes(folders)):
        ((suffix, count),) = suffixes.most_common(1)
        text = f"{count:,} pictures are named like another, with {suffix} added. Are they to be skipped?"
        reading.ask("skip", text, {f"*{suffix}.*": "skip them", NONE: "they are photos too"})


def _twin_trees(folders: Folders, is_class: IsClass | None) -> dict[str, int]:
    """Folders side by side that hold the same paths, with the number of pictures in each."""
    inside: dict[Path, dict[str, set[Path]]] = defaultdict(lambda: defaultdict(set))
    for path, photos in folders.photos.items():
        depths = [depth for depth in range(len(path)) if 1 < len(folders.children[path[:depth]]) <= MAX_TREES]
        stems = [_stem(photo) for photo in photos] if depths else []
        for depth in depths:
            inside[path[:depth]][path[depth]].update((*path[depth + 1 :], stem) for stem in stems)
    for trees in inside.values():
        for one, other in combinations(sorted(trees), 2):
            shared = trees[one] & trees[other]
            if 2 * len(shared) <= min(len(trees[one]), len(trees[other])) or (is_class and is_class(one)):
                continue
            is_derived = any(map(_DERIVED_FOLDER.fullmatch, (one, other)))
            # Splits, batches and classes often number their files alike.
            are_parts = all(SPLIT.fullmatch(name) or CONTAINER.fullmatch(name) for name in (one, other))
            subfolders = {name for path in shared for name in path[:-1] if not SPLIT.fullmatch(name)}
            if is_derived or (not are_parts and is_class and any(map(is_class, subfolders))):
                return {name: len(files) for name, files in sorted(trees.items())}
    return {}


def _derived_suffixes(folders: Folders) -> Counter[str]:
    suffixes: Counter[str] = Counter()
    for photos in folders.photos.values():
        if matches := [match for photo in photos if (match := _DERIVED_FILE.fullmatch(photo.name.rpartition("/")[2]))]:
            stems = set(map(_stem, photos))
            suffixes.update(match[2] for match in matches if match[1] in stems)
    return suffixes


def _stem(photo: Found) -> str:
    return photo.name.rpartition("/")[2].rsplit(".", 1)[0]
