"""An imported table of classes, as an edit of the classes that are there."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from classifiers.mapping import ClassMapping
from classifiers.mapping_table import ClassTable, plain
from experiments.domain.curation.classes import Entry


def edit_from(table: ClassTable, present: Sequence[Entry] = ()) -> list[Entry]:
    heirs = _heirs(table.mapping, present)
    entries = []
    for name, members in zip(table.mapping.names, table.mapping.members, strict=True):
        # The class that keeps its name comes first.
        olds = sorted(
            (old for old in present if heirs.get(old.name) == name), key=lambda old: plain(old.name) != plain(name)
        )
        hint = table.hints.get(name, olds[0].hint if olds else "")
        # Once sharks count as fish, "not sharks" would mislead. A hint that was written for this table stays.
        if olds and hint == olds[0].hint and any(f"not {plain(old.name)}" in plain(hint) for old in olds[1:]):
            hint = ""
        kept, given = olds[0].translations if olds else {}, table.translations.get(name, {})
        translations = {language: kept.get(language, {}) | given.get(language, {}) for language in kept | given}
        entries.append(Entry(name, hint, members, tuple(old.name for old in olds), translations))
    return entries


def _heirs(mapping: ClassMapping, present: Sequence[Entry]) -> dict[str, str]:
    """The table's class that takes each present one's photos: that of its name, with its members, or in its place."""
    named = {plain(name): name for name in mapping.names}
    members = dict(zip(mapping.names, map(set, mapping.members), strict=True))
    heirs = {}
    for old in present:
        with_its_members = (name for name in mapping.names if old.members and set(old.members) <= members[name])
        if heir := named.get(plain(old.name)) or next(with_its_members, None):
            heirs[old.name] = heir
    for old, name in _in_place_of(mapping.names, present, heirs):
        has_other_members = old.members and members[name] and members[name].isdisjoint(old.members)
        if not has_other_members:
            heirs[old.name] = name
    return heirs


def _in_place_of(names: Sequence[str], present: Sequence[Entry], heirs: dict[str, str]) -> list[tuple[Entry, str]]:
    """Pairs of a class that is gone and a new name: the only two, or those that stand in the same rows."""
    gone = [old for old in present if old.name not in heirs]
    new = [name for name in names if name not in heirs.values()]
    if len(gone) == len(new) == 1:
        return [(gone[0], new[0])]
    rows = SequenceMatcher(None, [heirs.get(old.name) for old in present], list(names), autojunk=False)
    pairs: list[tuple[Entry, str]] = []
    for change, old_start, old_end, start, end in rows.get_opcodes():
        # A table that keeps no class at all is another set, whose order says nothing.
        if heirs and change == "replace" and old_end - old_start == end - start:
            pairs += zip(present[old_start:old_end], names[start:end], strict=True)
    return [(old, name) for old, name in pairs if old in gone and name in new]
