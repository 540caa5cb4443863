"""A class mapping as a table: one member a row, or a list of members for each class."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import IO, NamedTuple

from classifiers.mapping import ClassMapping, ImageNetClass, imagenet_classes
from laconic.core.errors import LaconicError
from laconic.files.spreadsheet import csv_bytes, unescaped
from laconic.files.tables import Row, read_table

MIN_CLASSES, MAX_CLASSES = 2, 100
WNID = re.compile(r"n\d{8}", re.IGNORECASE)

CLASS = ("class", "class name", "label", "category")
MEMBERS = (
    "wnid", "wnids", "imagenet wnid", "imagenet wnids", "synset", "synsets", "wordnet id", "wordnet ids",
    "member", "members", "imagenet member", "imagenet members", "imagenet class", "imagenet classes",
)  # fmt: skip
INDICES = ("imagenet_index", "imagenet indices", "imagenet indexes", "member indices", "indices", "indexes")
NAMES = ("imagenet_name", "imagenet names", "member name", "member names", "name", "names")
HINT = ("hint", "hints")
# A column such as name_de or "Hint (German)" holds a translation. The language alone, too, heads a column of names.
TRANSLATED = {"": "name"} | dict.fromkeys((*CLASS, "name", "names"), "name") | dict.fromkeys(HINT, "hint")


class ClassTable(NamedTuple):
    mapping: ClassMapping
    hints: dict[str, str]  # by class; empty if the table has no such column
    # By class, then language, then "name" or "hint". It has only what the table has a column for.
    translations: dict[str, dict[str, dict[str, str]]]


def read_mapping(file: str | Path | IO[bytes]) -> ClassMapping:
    return read_class_table(file).mapping


def read_class_table(file: str | Path | IO[bytes], languages: Mapping[str, str] | None = None) -> ClassTable:
    """Classes in the order of their first rows. A class whose row names no member has none.

    `languages` gives the language that each word in a header stands for. Without it no translation is read.
    """
    rows = read_table(
        Path(file) if isinstance(file, str) else file, [CLASS], [MEMBERS, INDICES, NAMES, HINT], _column_names
    )
    translated = _translated_columns(rows[0], languages or {}) if rows else {}
    columns = _member_columns(rows[0], translated) if rows else []
    names: dict[str, str] = {}
    members: dict[str, list[str]] = defaultdict(list)
    claims: dict[str, tuple[str, int]] = {}
    hints: dict[str, str] = {}
    translations: dict[str, dict[str, dict[str, str]]] = {}
    for row in rows:
        try:
            if not (name := " ".join(unescaped(row["class"]).split())):
                raise LaconicError("the class is empty: name it on every row")
            name = names.setdefault(plain(name), name)
            if "hint" in row:
                hints[name] = _only_one(hints.get(name, ""), row["hint"], f"“{name}” has two hints")
            for column, (language, part) in translated.items():
                texts = translations.setdefault(name, {}).setdefault(language, {})
                texts[part] = _only_one(texts.get(part, ""), row[column], f"“{name}” has two {part}s in {language}")
            for wnid in _members(row, columns):
                owner, line = claims.setdefault(wnid, (name, row.line))
                if owner != name:
                    raise LaconicError(f"{describe(wnid)} is claimed by “{name}”, and on line {line} by “{owner}”")
                if wnid not in members[name]:
                    members[name].append(wnid)
        except LaconicError as error:
            raise LaconicError(f"line {row.line}: {error}") from error
    check_count(len(names))
    mapping = ClassMapping(tuple(names.values()), tuple(tuple(members[name]) for name in names.values()))
    return ClassTable(mapping, hints, translations)


def write_mapping(mapping: ClassMapping, texts: Mapping[str, Mapping[str, str]] | None = None) -> str:
    """TSV with one member a row, which read_class_table reads back. `texts` are further columns, each by class."""
    texts = texts or {}
    rows: list[tuple[object, ...]] = []
    for name, wnids in zip(mapping.names, mapping.members, strict=True):
        entries = [by_wnid()[wnid] for wnid in wnids]
        own = [(name, entry.wnid, str(entry.index), entry.name) for entry in entries] or [(name, "", "", "")]
        rows.append((*own[0], *(column.get(name, "") for column in texts.values())))
        rows += [(*row, *[""] * len(texts)) for row in own[1:]]
    columns = ["class", "wnid", "imagenet_index", "imagenet_name", *texts]
    return csv_bytes(columns, rows, "\t").decode()


def read_members(text: str) -> list[str]:
    """The wnids of a list of wnids or exact names."""
    return [wnid for part in re.split(r"[;|\n]", text.strip("[]")) for wnid in _by_name(part)]


def check_count(count: int) -> None:
    if not MIN_CLASSES <= count <= MAX_CLASSES:
        raise LaconicError(f"A set has from {MIN_CLASSES} to {MAX_CLASSES} classes, not {count:,}.")


def plain(name: str) -> str:
    """A name as it is compared: Polar_Bear is polar bear."""
    return " ".join(unicodedata.normalize("NFKC", name).replace("_", " ").casefold().split())


def describe(wnid: str) -> str:
    return f"{wnid} ({by_wnid()[wnid].name.split(',')[0]})" if wnid in by_wnid() else wnid


@cache
def by_wnid() -> dict[str, ImageNetClass]:
    return {entry.wnid: entry for entry in imagenet_classes()}


def wnids_named(name: str) -> list[str]:
    """The ImageNet classes with exactly this name or synonym. A part of a name is no match: tiger is no shark."""
    return _wnids_by_name().get(plain(name), [])


@cache
def _wnids_by_name() -> dict[str, list[str]]:
    """A class's own name outranks another's synonym: a harp is no harmonica."""
    named, also_called = defaultdict(list), defaultdict(list)
    for entry in imagenet_classes():
        first, *synonyms = map(plain, entry.name.split(","))
        for name in {first, plain(entry.name)}:
            named[name].append(entry.wnid)
        for name in set(synonyms):
            also_called[name].append(entry.wnid)
    return {**also_called, **named}


def _column_names(cells: list[str]) -> list[str] | None:
    """A table without a header is told by its wnids. Names alone could as well be a header."""
    are_wnids = [bool(cell) and all(map(WNID.fullmatch, re.split(r"[\s,;|]+", cell))) for cell in cells]
    return ["wnid" if is_wnid else "class" for is_wnid in are_wnids] if sorted(are_wnids) == [False, True] else None


def _translated_columns(row: Row, languages: Mapping[str, str]) -> dict[str, tuple[str, str]]:
    """Each such column's language, and whether it holds the "name" or the "hint"."""
    known = {
        _letters(header): (language, part)
        for spelling, language in languages.items()
        for word, part in TRANSLATED.items()
        for header in (word + spelling, spelling + word)
    }
    return {column: known[_letters(column)] for column in row if _letters(column) in known}


def _letters(header: str) -> str:
    return re.sub(r"\W", "", plain(header))


def _only_one(so_far: str, cell: str, refusal: str) -> str:
    """A class's hint or translation need only stand on one of its rows."""
    text = " ".join(unescaped(cell).split())
    if text and so_far not in ("", text):
        raise LaconicError(f"{refusal}, “{so_far}” and “{text}”")
    return so_far or text


def _member_columns(row: Row, translated: Mapping[str, object]) -> list[str]:
    if columns := [spellings[0] for spellings in (MEMBERS, INDICES, NAMES) if spellings[0] in row]:
        # Beside wnids, a plain "index" may well be a row number.
        return ["index", *columns] if columns == [NAMES[0]] and "index" in row else columns
    if "index" in row:
        return ["index"]
    if unknown := [column for column in row if plain(column) not in (*CLASS, *HINT) and column not in translated]:
        raise LaconicError(f"the column “{unknown[0]}” is unknown: call it wnid, imagenet_name or imagenet_index")
    return []


def _members(row: Row, columns: list[str]) -> list[str]:
    """The first filled column decides, and any other must not contradict it."""
    first, *others = [column for column in columns if row[column]] or [""]
    members = _read_cell(first, row[first]) if first else []
    for column in others:
        try:
            also = _read_cell(column, row[column])
        except LaconicError:
            if column == NAMES[0]:
                continue  # beside a wnid, a name may be ambiguous or in the researcher's own words
            raise
        if set(also) != set(members):
            raise LaconicError(f"{first} “{row[first]}” and {column} “{row[column]}” are different ImageNet classes")
    return members


def _read_cell(column: str, text: str) -> list[str]:
    if column in (INDICES[0], "index"):
        if re.fullmatch(r"\d+,0+", text):
            raise LaconicError(f"“{text}” may be one index or two: write indices without decimals, parted by spaces")
        return [_by_index(token) for token in re.findall(r"[^\s,;|\[\]]+", text)]
    return read_members(text)


def _by_index(text: str) -> str:
    if not (match := re.fullmatch(r"([0-9]{1,3})(\.0{1,2})?", text)):
        raise LaconicError(f"“{text}” is not an ImageNet index, which runs from 0 to 999")
    return imagenet_classes()[int(match[1])].wnid


def _by_name(text: str) -> list[str]:
    """One wnid or exact name, or several parted by commas; a full name has commas of its own."""
    if not (text := text.strip().strip("'\"")):
        return []
    if len(wnids := wnids_named(text)) == 1:
        return wnids
    if wnids:
        raise LaconicError(f"“{text}” names both {' and '.join(wnids)}: give the wnid")
    if "," in text:
        return [wnid for part in text.split(",") for wnid in _by_name(part)]
    if all(map(WNID.fullmatch, wnids := text.lower().split())):
        if unknown := [wnid for wnid in wnids if wnid not in by_wnid()]:
            raise LaconicError(f"{unknown[0]} is not one of ImageNet's 1,000 classes")
        return wnids
    if re.fullmatch(r"[\d. ]+", text):
        raise LaconicError(
            f"“{text}” is a bare number, and ImageNet has several numberings: "
            "call the column imagenet_index if it holds the networks' indices, from 0 to 999"
        )
    raise LaconicError(f"“{text}” is neither a wnid nor the exact name of an ImageNet class")
