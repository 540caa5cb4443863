"""Sets what tables say of photos: their labels, credits, items, focus and other attributes."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field

from laconic.core.errors import LaconicError
from laconic.files.datasets import columns
from laconic.files.datasets.choices import NONE, Choices, IsClass, Reading, some
from laconic.files.datasets.focus import Focus, FocusColumns, box_focus, focus_columns
from laconic.files.datasets.found import NO_VALUE, NUMBER, Found, Skipped
from laconic.files.datasets.photo_index import PhotoIndex
from laconic.files.datasets.table_files import NamedTable
from laconic.files.tables import Row, plain_name

DETAILS = {
    "author": ("author", "credit", "credits", "attribution", "photographer", "creator"),
    "licence": ("licence", "license"),
    "url": ("url", "sourceurl", "link"),
    "changes": ("changes",),
    "item": ("item",),
}
# A row of Open Images with the confidence 0 says that its label is absent.
PRESENCE = ("confidence", "present", "ispresent")
ABSENT = re.compile(r"(0|-1)([.,]0+)?|false|no", re.IGNORECASE)
MAX_ATTRIBUTES, MAX_ATTRIBUTE_NAME, MAX_ATTRIBUTE = 100, 60, 1000
MAX_ITEM = 255
_GUESSES = re.compile(r"submission|predict|(?<![a-z])preds?(?![a-z])", re.IGNORECASE)


@dataclass
class LabelTable:
    """A table that names photos, and what each of its columns is taken for."""

    table: NamedTable
    file: str
    named: list[tuple[Row, Found]] = field(default_factory=list)
    unused: list[Skipped] = field(default_factory=list)
    label: str | None = None
    one_hot: list[str] = field(default_factory=list)
    presence: str | None = None
    details: dict[str, str] = field(default_factory=dict)  # by Found's field
    focus: FocusColumns | None = None
    attributes: list[str] = field(default_factory=list)
    unkept: list[str] = field(default_factory=list)

    def label_in(self, row: Row) -> str:
        if not self.label or self._is_absent(row):
            return ""
        if self.one_hot:
            return next((column for column in self.one_hot if row[column][0] == "1"), "")
        return _composed(row[self.label].partition(" ")[0] if self.label == columns.KAGGLE else row[self.label])

    def labels(self) -> dict[str, str]:
        return {photo.name: label.casefold() for row, photo in self.named if (label := self.label_in(row))}

    def apply(self) -> None:
        names = {column: _one_line(column) for column in self.attributes}
        for row, photo in self.named:
            where = f"line {row.line} of {self.table.name}"
            if self._is_absent(row):
                continue
            if label := self.label_in(row):
                photo.set_label(label, where)
            for name, column in self.details.items():
                if not NO_VALUE.fullmatch(row[column]):
                    setattr(photo, name, _composed(row[column]))
            for column, name in names.items():
                if text := row[column]:
                    _add_attribute(photo, name, _one_line(text))
            try:
                for focus in self._focuses(row):
                    photo.focus = focus if not photo.focus or focus.area > photo.focus.area else photo.focus
            except LaconicError as error:
                photo.remark = f"the focus on {where} is left out: {error}"
        for row, photo in self.named:
            if self.label and self._is_absent(row) and photo.label.casefold() in ("", row[self.label].casefold()):
                photo.problem = f"line {row.line} of {self.table.name} says that it shows no “{row[self.label]}”"

    def describe(self) -> str:
        roles = [f"photos by the column “{self.file}”"]
        roles += [f"labels from “{self.label}”"] if self.label else []
        roles += [f"no label where “{self.presence}” is 0"] if self.presence and self.label else []
        roles += [f"{name} from “{column}”" for name, column in self.details.items()]
        roles += [f"focus from {some(self.focus.names)}"] if self.focus else []
        roles += ["focus from its boxes"] if self.label == columns.KAGGLE else []
        roles += [f"attributes: {some(self.attributes, 12)}"] if self.attributes else []
        roles += [f"columns not kept: {some(self.unkept)}"] if self.unkept else []
        return f"{self.table.name}{'' if self.table.has_header else ', without a header'}: {'; '.join(roles)}."

    def _is_absent(self, row: Row) -> bool:
        return bool(self.presence and self.label and not self.one_hot and ABSENT.fullmatch(row[self.presence]))

    def _focuses(self, row: Row) -> Iterator[Focus]:
        if self.focus and (focus := self.focus.read(row)):
            yield focus
        elif self.label == columns.KAGGLE:
            for box in re.findall(r"n\d{8}((?: +\d{1,6}){4})", row[self.label]):
                yield box_focus(*map(float, box.split()))


def apply_tables(
    tables: list[NamedTable], index: PhotoIndex, choices: Choices, is_class: IsClass | None, reading: Reading
) -> Iterator[Skipped]:
    """Sets what the tables say on their photos, and gives what could not be used."""
    offered = {table.name: f"its columns are {some(table.columns)}" for table in tables[:30]}
    reading.offer("table", offered | {NONE: "no table"} if tables else {})
    chosen = _chosen(tables, choices.table)
    used = []
    for table in tables:
        if choices.table and table is not chosen:
            yield Skipped(table.name, "another table was chosen" if chosen else "no table was to be read")
        elif not choices.table and _GUESSES.search(table.name.rpartition("/")[2]):
            yield Skipped(table.name, "by its name, a submission or predictions, and not true labels")
        elif file := columns.file_column(table, index, choices, reading):
            used.append(_understood(table, file, index, choices, is_class, reading))
        else:
            yield Skipped(table.name, f"no column names a photo here; it begins {some(table.rows[0].values(), 3)}")
    _check_chosen_columns(tables, used, choices)
    _ask_about_rivals(used, reading)
    for each in used:
        each.apply()
        reading.notes.append(each.describe())
        # People keep a few of ImageNet's photos beside the table of all 50,000.
        yield from () if each.label == columns.KAGGLE else each.unused
    spellings: dict[str, str] = {}
    for photo in index.photos:
        item = re.split(r"[.,]", photo.item)[0] if NUMBER.fullmatch(photo.item) else photo.item[:MAX_ITEM]
        photo.item = spellings.setdefault(item.casefold(), item)


def _chosen(tables: list[NamedTable], name: str) -> NamedTable | None:
    if name in ("", NONE):
        return None
    fitting = [table for table in tables if table.name == name] or [
        table for table in tables if f"/{table.name}".casefold().endswith(f"/{_composed(name)}".casefold())
    ]
    if len(fitting) != 1:
        there_are = f"Choose one of {some((table.name for table in tables), 20)}." if tables else "There is none."
        raise LaconicError(f"“{name}” is not the name of one table among these files. {there_are}")
    return fitting[0]


def _understood(
    table: NamedTable, file: str, index: PhotoIndex, choices: Choices, is_class: IsClass | None, reading: Reading
) -> LabelTable:
    known = LabelTable(table, file)
    for row in table.rows:
        fitting = index.find(row[file], table.name)
        if len(matches := index.wanted(fitting)) == 1:
            known.named.append((row, matches[0]))
        elif matches or not fitting:
            reason = f"fits both {matches[0].name} and {matches[1].name}" if matches else "has no file"
            known.unused.append(
                Skipped(f"“{row[file][:200]}” on line {row.line} of {table.name}", f"this row {reason}")
            )
    by_name = {plain_name(column): column for column in table.columns if column != file}
    by_name.pop(plain_name(choices.label_column), None)
    for detail, spellings in DETAILS.items():
        if column := next((by_name[name] for name in spellings if name in by_name), None):
            known.details[detail] = column
    known.presence = next((by_name[name] for name in PRESENCE if name in by_name), None)
    known.focus = focus_columns(table.columns, table.rows)
    taken = {file, *known.details.values(), *(known.focus.names if known.focus else ())}
    free = [column for column in table.columns if column not in taken]
    known.label = columns.label_column(table, free, known.named, index.has_class_folders, choices, is_class, reading)
    known.one_hot = columns.one_hot_columns(table, free) if known.label == columns.ONE_HOT else []
    rest = [column for column in free if column not in (known.label, *known.one_hot)]
    known.attributes = [c for c in rest if table.has_header and len(c) <= MAX_ATTRIBUTE_NAME][:MAX_ATTRIBUTES]
    known.unkept = [column for column in rest if column not in known.attributes]
    return known


def _check_chosen_columns(tables: list[NamedTable], used: list[LabelTable], choices: Choices) -> None:
    has_labels = any(each.label for each in used) or not used
    for name, is_there in (
        (choices.file_column, any(columns.column_named(table, choices.file_column) for table in tables)),
        (choices.label_column, has_labels and bool(tables)),
    ):
        if name not in ("", NONE) and not is_there:
            there_are = some((column for table in tables for column in table.columns), 20) or "none"
            raise LaconicError(f"No table has a column “{name}”. The columns are: {there_are}.")


def _ask_about_rivals(used: list[LabelTable], reading: Reading) -> None:
    """Asks where tables contradict each other, or where one looks like a placeholder beside true labels."""
    labelling = [(each, labels) for each in used if (labels := each.labels())] if len(used) > 1 else []
    answers = {each.table.name: f"{len(labels):,} photos: {some(labels.values())}" for each, labels in labelling[:30]}
    is_varied = any(len(set(labels.values())) > 1 for _, labels in labelling)
    seen: dict[str, tuple[str, str]] = {}
    for each, labels in labelling:
        name, (label, *others) = each.table.name, set(labels.values())
        if is_varied and not others and len(labels) > 1 and label not in name.casefold():
            text = f"{name} calls every photo “{label}”, as a sample submission does. Which table is true?"
            reading.ask("table", text, answers)
        for photo, label in labels.items():
            earlier, table = seen.setdefault(photo, (label, name))
            if earlier != label:
                text = f"{table} calls {photo} “{earlier}”, and {name} calls it “{label}”. Which table is true?"
                reading.ask("table", text, answers)
                break


def _add_attribute(photo: Found, name: str, text: str) -> None:
    """Several rows may speak of one photo."""
    if (present := photo.attributes.get(name)) and text not in present.split("; "):
        photo.attributes[name] = f"{present}; {text}"[:MAX_ATTRIBUTE]
    elif not present and len(photo.attributes) < MAX_ATTRIBUTES:
        photo.attributes[name] = text[:MAX_ATTRIBUTE]


def _one_line(text: str) -> str:
    return _composed(" ".join(text.split()))


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)
