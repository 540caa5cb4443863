"""Which of the folders above a photo names its class. Splits and mere containers name none."""

import re
from collections import defaultdict
from collections.abc import Iterable

from laconic.core.errors import LaconicError
from laconic.files.datasets.choices import Choices, IsClass, Reading, some
from laconic.files.datasets.files import path_parts
from laconic.files.datasets.found import Found

Path = tuple[str, ...]
LAST = "last"
_HOLDER = r"images?|imgs?|photos|pictures|jpegimages|data|dataset|set|files"
_SPLIT = r"train(ing)?|test(ing)?|val(id|idation)?|trainval|dev|eval(uation)?|holdout|unlabell?ed|pred"
# train, val2017, test_set, seg_train, ILSVRC2012_img_val; but no bullet_train or test_tube.
SPLIT = re.compile(rf"(\w*({_HOLDER}|seg|\d)[ _-])?({_SPLIT})([ _-]?({_HOLDER}|\d+))*", re.IGNORECASE)
CONTAINER = re.compile(rf"({_HOLDER})|({_HOLDER}|batch|part|fold|shard|split|chunk)[ _-]?\d+", re.IGNORECASE)


class Folders:
    """The folders of some photos. Levels count from 1, below the folders that all of the photos share."""

    def __init__(self, photos: list[Found], is_class: IsClass | None) -> None:
        self._is_class = is_class
        by_text: dict[str, list[Found]] = defaultdict(list)
        for photo in photos:
            by_text[photo.name.rpartition("/")[0]].append(photo)
        self.photos: dict[Path, list[Found]] = defaultdict(list)
        for text, inside in by_text.items():
            self.photos[tuple(path_parts(text))] += inside
        self.children: dict[Path, set[str]] = defaultdict(set)
        for path in self.photos:
            for depth, name in enumerate(path):
                self.children[path[:depth]].add(name)
        self.root = self._root()
        self._non_classes = {parent: self._splits_and_containers(parent) for parent in self.children}

    def meaningful(self, path: Path) -> list[str]:
        """The folders on this path that may name a class."""
        depths = range(self.root, len(path))
        return [path[depth] for depth in depths if path[depth] not in self._non_classes[path[:depth]]]

    def label(self, level: str) -> None:
        """Gives every photo its class folder: at this level, or else the innermost that means something."""
        for path, photos in self.photos.items():
            name = self._name(path, level)
            for photo in photos:
                photo.class_folder = name

    def settle(self, choices: Choices, reading: Reading) -> None:
        """Call once tables have given their labels. Asks if the folders can be read in two ways, or in none."""
        levels = self._levels()
        reading.offer("folder_level", levels)
        if choices.folder_level:
            reading.notes.append(f"Labels from the folders at level {choices.folder_level}.")
            return
        in_tables = {photo.label.casefold() for photos in self.photos.values() for photo in photos} - {""}
        bare, tables_sort = [], False
        for path, photos in self.photos.items():
            name = self._name(path, "")
            is_class = name.casefold() in in_tables or self._is_known(name)
            # A folder that a table sorts into classes is no class itself, even for the photos that the table misses.
            if any(photo.label for photo in photos) and (not is_class or choices.label_column):
                tables_sort = tables_sort or not is_class
                self._unlabel(path)
            elif not all(photo.label or photo.problem or photo.file_wnid for photo in photos):
                bare.append(path)
        if tables_sort and not self._is_class:  # then the folders that the tables miss make no new classes either
            for path in bare:
                if self._name(path, "").casefold() not in in_tables:
                    self._unlabel(path)
            return
        if choices.label or not bare or reading.questions:
            return
        names = [self.meaningful(path) for path in bare]
        if not any(names) and not in_tables and levels:
            text = f"The folders ({next(iter(levels.values()))}) look like splits or batches, and not like classes, "
            text += "and no table gives labels. Add a table, give one class for all, or say that they are the classes."
            reading.ask("folder_level", text, levels)
        elif any(len(folders) > 1 for folders in names) and not self._innermost_are_the_classes(names):
            reading.ask(
                "folder_level", "The photos lie in folders within folders. Which level names the classes?", levels
            )
        elif not self._is_class and (splits := _named_like_splits({folders[-1] for folders in names if folders})):
            text = f"The folders {some(splits)} look like splits. Map each to its class, or say that they are classes."
            if not choices.classes_for:
                reading.ask("folder_level", text, levels)
        elif any(names):
            reading.notes.append("Labels from the innermost folders, apart from splits such as train and test.")

    def _unlabel(self, path: Path) -> None:
        for photo in self.photos[path]:
            photo.class_folder = ""

    def _root(self) -> int:
        depth, path = 0, next(iter(self.photos), ())
        while depth < len(path) and len(self.children[path[:depth]]) == 1 and path[:depth] not in self.photos:
            depth += 1
        # The photos may all be of one class, whose folder they share.
        if not any(self._is_known(name) for other in self.photos for name in other[depth:]):
            for above in reversed(range(depth)):
                if self._is_known(path[above]):
                    return above
        if len(self.photos) == 1:
            return max((above for above in range(depth) if not CONTAINER.fullmatch(path[above])), default=0)
        return depth

    def _is_known(self, name: str) -> bool:
        return bool(self._is_class and self._is_class(name))

    def _splits_and_containers(self, parent: Path) -> set[str]:
        names = self.children[parent]
        splits = set(filter(SPLIT.fullmatch, names))
        if len(splits) == 1 < len(names):  # among cars and trucks, a train is a class
            splits = {name for name in splits if name.lower() != "train" or (*parent, name) in self.children}
        # Large data sets sort their class folders by first letter.
        letters = {n for n in names if len(n) == 1 and n.isalpha() and (*parent, n) not in self.photos}
        letters = {n for n in letters if all(c.lower().startswith(n.lower()) for c in self.children[(*parent, n)])}
        others = {name for name in letters | set(filter(CONTAINER.fullmatch, names)) if not self._is_known(name)}
        # Beside "test", "train" is a split even where it is a class too.
        return others if all(map(self._is_known, splits)) else others | splits

    def _innermost_are_the_classes(self, names: list[list[str]]) -> bool:
        """In dog/pug/ they are. In dog/outdoor/ they are not, and cat/dog/ beside dog/cat/ could mean either."""
        inner = {folders[-1] for folders in names if folders}
        nested = [(outer, folders[-1]) for folders in names for outer in folders[:-1] if self._is_known(outer)]
        is_crossed = {outer for outer, _ in nested} & {last for outer, last in nested if last != outer}
        return any(map(self._is_known, inner)) and not is_crossed and all(self._is_known(last) for _, last in nested)

    def _levels(self) -> dict[str, str]:
        """The different readings, with the classes that each gives."""
        deepest = max(map(len, self.photos), default=0) - self.root
        levels = [str(level) for level in range(1, min(deepest, 6) + 1)]
        levels += [LAST, *(f"{level}-{deepest}" for level in levels[:-1])]
        readings: dict[tuple[str, ...], str] = {}
        for level in levels:
            readings.setdefault(tuple(self._name(path, level) for path in self.photos), level)
        return {level: _described(names) for names, level in readings.items() if any(names)}

    def _name(self, path: Path, level: str) -> str:
        if not level:
            return (self.meaningful(path) or [""])[-1]
        if level == LAST:
            return path[-1] if len(path) > self.root else ""
        if not (match := re.fullmatch(r"([1-9]\d?)(?:-([1-9]\d?))?", level)):
            raise LaconicError(f"“{level}” is no folder level. Give a number such as 2, a range such as 2-3, or last.")
        return " ".join(path[self.root + int(match[1]) - 1 : self.root + int(match[2] or match[1])])


def _named_like_splits(names: set[str]) -> list[str]:
    """Names that differ only in a split's word, as cats_train and cats_test do."""
    by_rest = defaultdict(list)
    for name in sorted(names):
        rest, count = re.subn(rf"(?<![a-z])({_SPLIT})(?![a-z])", "", name.lower())
        if count:
            by_rest[rest].append(name)
    return [name for alike in by_rest.values() if len(alike) > 1 for name in alike]


def _described(names: Iterable[str]) -> str:
    different = set(names)
    return some(sorted(different)) + ("; some photos have no folder there" if "" in different else "")
