"""Which column of a table names the photos, and which gives their labels. Where two could, it asks."""

import re
from collections.abc import Sequence

from laconic.files.datasets.choices import NONE, Choices, IsClass, Reading, some
from laconic.files.datasets.found import NO_VALUE, NUMBER, WNID, Found
from laconic.files.datasets.photo_index import PHOTO, PhotoIndex
from laconic.files.datasets.table_files import FILE_NAMES, NamedTable
from laconic.files.tables import Row, plain_name

KAGGLE = "predictionstring"  # a wnid and a box, as often as the photo has boxes
LABEL = ("label", "labels", "class", "classname", "labelname", "category", "wnid", "synset", KAGGLE)
# These hold the class about as often as they describe it.
MAYBE_LABEL = re.compile(r"label|class|categor|breed|species|target|truth|diagnos|^(y|dx|type|kind|object|answer)$")
ONE_HOT = "one-hot"  # stands for a column for each class, with a 1 in the photo's own
MAX_NUMBERED = 1000  # classes
SAMPLE = 500  # rows enough to tell what a column holds


def file_column(table: NamedTable, index: PhotoIndex, choices: Choices, reading: Reading) -> str | None:
    """None if no column names a photo, or if a question must be answered first."""
    if chosen := column_named(table, choices.file_column):
        return chosen
    if choices.file_column == NONE:
        return None
    sample = table.rows[:: max(1, len(table.rows) // SAMPLE)]
    with_extensions = [c for c in table.columns if any(PHOTO.search(row[c]) for row in sample)]
    named = [c for c in table.columns if plain_name(c) in FILE_NAMES]

    def names_photos(column: str) -> bool:
        if column in named or column in with_extensions:
            return any(index.find(row[column], table.name) for row in table.rows)
        values = {row[column] for row in sample}
        is_varied = 2 * len(values) > len(sample) and plain_name(column) not in LABEL
        return is_varied and 2 * sum(bool(index.find(value, table.name)) for value in values) > len(values)

    fitting = list(filter(names_photos, table.columns))
    answers = examples(table, fitting)
    reading.offer("file_column", answers)
    likely = [c for c in fitting if c in with_extensions] or [c for c in fitting if c in named] or fitting
    likely = [c for c in likely if c in named] or likely  # the original's address may end in the file's name
    if not likely:
        return None
    first, *others = likely

    def differs(other: str, row: Row) -> bool:
        one, another = index.find(row[first], table.name), index.find(row[other], table.name)
        return bool(one and another) and one[0] is not another[0]

    if any(differs(other, row) for other in others for row in sample):
        reading.ask("file_column", f"More than one column of {table.name} names photos. Which is meant?", answers)
    elif all(NUMBER.fullmatch(row[first]) for row in sample) and (
        first not in named or set(with_extensions) & set(named) or _is_off_by_one(table, first, index)
    ):
        if first not in named and index.has_class_folders:
            return None  # a numbered list of the classes, say
        text = f"The numbers in the column “{first}” of {table.name} may count its rows. Are they the photos' names?"
        reading.ask("file_column", text, answers | {NONE: "no table names the photos"})
    else:
        return first
    return None


def label_column(
    table: NamedTable,
    free: list[str],
    named: Sequence[tuple[Row, Found]],
    has_class_folders: bool,
    choices: Choices,
    is_class: IsClass | None,
    reading: Reading,
) -> str | None:
    """One of the free columns, or None. The rows come with their photos, whose folders may give labels instead."""
    values = {c: {row[c] for row, _ in named if not NO_VALUE.fullmatch(row[c])} for c in free}
    free = [c for c in free if values[c]]
    answers = examples(table, free[:30])
    if len(flags := one_hot_columns(table, free)) > 1:
        answers = {ONE_HOT: f"the column with a 1: {some(flags)}"} | answers
    reading.offer("label_column", answers | {NONE: "no labels from a table"})
    if choices.label_column:
        return ONE_HOT if choices.label_column == ONE_HOT in answers else column_named(table, choices.label_column)

    def are_classes(names: set[str]) -> bool:
        return bool(is_class and names) and 2 * sum(map(is_class or bool, names)) >= len(names)

    def repeats_folders(column: str) -> bool:
        pairs = {(row[column], photo.folder) for row, photo in named if row[column]}
        return len(pairs) == len(values[column]) == len(folders)

    folders = {photo.folder for _, photo in named} - {""}
    folders = folders if has_class_folders or are_classes(folders) else set()
    in_words = [c for c in free if not all(map(NUMBER.fullmatch, values[c]))]
    known = sorted((c for c in free if plain_name(c) in LABEL), key=lambda c: LABEL.index(plain_name(c)))
    if known:
        # Beside a class's number, its name decides, whether a column or a folder gives it.
        likely = [c for c in known if c in in_words] or known
        if likely[0] not in in_words and folders and repeats_folders(likely[0]):
            says_more = choices.imagenet_indices or are_classes(values[likely[0]])
            if not says_more and not all(map(NUMBER.fullmatch, folders)):
                return None
        likely = [c for c in likely if are_classes(values[c])] or likely
        likely = [c for c in likely if not all(map(WNID.fullmatch, values[c]))] or likely[:1]
        if all(row[c].casefold() == row[likely[0]].casefold() for c in likely[1:] for row, _ in named):
            return likely[0]
    elif choices.label or choices.folder_level or are_classes(folders) or not free:
        return None
    elif folders:
        rivals = [c for c in free if MAYBE_LABEL.search(c) or are_classes(values[c])]
        rivals += [] if table.has_header else in_words
        if all(map(repeats_folders, rivals)):
            return None
    else:
        likely = [c for c in in_words if are_classes(values[c]) or all(map(WNID.fullmatch, values[c]))]
        if not table.has_header:
            # Beside its file, ImageNet's lists give each photo a running number.
            free = [c for c in free if c in in_words or not len(values[c]) == len(named) > MAX_NUMBERED]
            if not (likely := likely or in_words or free):
                return None
        if len(likely) == 1:
            return likely[0]
    if folders or not known:
        answers[NONE] = f"the folders: {some(sorted(folders))}" if folders else "no labels from this table"
    reading.ask("label_column", f"Which column of {table.name} holds the classes?", answers)
    return None


def one_hot_columns(table: NamedTable, free: list[str]) -> list[str]:
    flags = [c for c in free if all(row[c] in ("0", "1", "0.0", "1.0") for row in table.rows)]
    return flags if all(sum(row[c][0] == "1" for c in flags) <= 1 for row in table.rows) else []


def column_named(table: NamedTable, name: str) -> str | None:
    return next((column for column in table.columns if name and plain_name(column) == plain_name(name)), None)


def examples(table: NamedTable, columns: list[str]) -> dict[str, str]:
    return {column: some((row[column] for row in table.rows), 3) for column in columns}


def _is_off_by_one(table: NamedTable, column: str, index: PhotoIndex) -> bool:
    """Rows 1 to N beside the files 0 to N - 1, or the other way round."""
    first, last = table.rows[0][column], table.rows[-1][column]
    count = len(table.rows)
    if (first, last) == ("1", str(count)):
        return bool(index.find("0")) and not index.find(last)
    return (first, last) == ("0", str(count - 1)) and bool(index.find(str(count))) and not index.find(first)
