"""What is wrong with a class set, and what an edit of it would change, in words."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from classifiers.mapping_table import describe
from experiments.domain.curation.classes import Entry, entries_of, heirs_of, photo_counts
from experiments.models import ClassSet, languages


@dataclass
class Preview:
    changes: list[str] = field(default_factory=list)
    relabelled: int = 0
    retired: int = 0


def faults(entries: Sequence[Entry], counts: dict[str, int]) -> list[str]:
    """What would hamper a study, though the set may be saved with it."""
    claims = defaultdict(list)
    for entry in entries:
        for wnid in entry.members:
            claims[wnid].append(entry.name)
    found = [f"{describe(wnid)} is claimed by {_quoted(names)}." for wnid, names in claims.items() if len(names) > 1]
    if claims and (bare := [entry.name for entry in entries if not entry.members]):
        found.append(f"Without ImageNet members, so no ImageNet network can take part: {_quoted(bare)}.")
    empty = [entry.name for entry in entries if not any(counts.get(name) for name in entry.was)]
    if empty:
        found.append("No class has photos yet." if len(empty) == len(entries) else f"Without photos: {_quoted(empty)}.")
    return found


def preview(class_set: ClassSet, entries: Sequence[Entry]) -> Preview:
    present = {entry.name: entry for entry in entries_of(class_set)}
    counts, heirs = photo_counts(class_set), heirs_of(entries)
    result = Preview(
        relabelled=sum(counts.get(old, 0) for old, new in heirs.items() if old != new),
        retired=sum(counts.get(old, 0) for old in present if old not in heirs),
    )
    for entry in entries:
        result.changes += _changes(entry, [present[name] for name in entry.was])
    result.changes += [f"Remove “{name}”." for name in present if name not in heirs]
    order = [entry.was[0] for entry in entries if entry.was]
    if order != [name for name in present if name in order]:
        result.changes.append(f"Put the classes in a new order: {', '.join(entry.name for entry in entries)}.")
    return result


def _changes(entry: Entry, olds: list[Entry]) -> list[str]:
    changes = []
    if not olds:
        changes.append(f"Add “{entry.name}”.")
    elif len(olds) > 1:
        changes.append(f"Merge {_quoted(entry.was)} into “{entry.name}”.")
    elif olds[0].name != entry.name:
        changes.append(f"Rename “{olds[0].name}” to “{entry.name}”.")
    had = [wnid for old in olds for wnid in old.members]
    for verb, these, others in (("gains", entry.members, set(had)), ("loses", had, set(entry.members))):
        if wnids := [wnid for wnid in these if wnid not in others]:
            changes.append(f"“{entry.name}” {verb} {', '.join(map(describe, wnids))}.")
    if entry.hint != (olds[0].hint if olds else ""):
        changes.append(f"“{entry.name}” has " + (f"the hint “{entry.hint}”." if entry.hint else "no hint."))
    return changes + _translation_changes(entry, olds[0] if olds else Entry(entry.name, entry.hint))


def _translation_changes(entry: Entry, old: Entry) -> list[str]:
    changes, kept = [], []
    for language in entry.translations | old.translations:
        name, texts = languages.name_of(language), entry.translations.get(language)
        if texts == old.translations.get(language):
            kept.append(name)
        elif not texts:
            changes.append(f"“{entry.name}” is no longer translated into {name}.")
        else:
            hint = f", with the hint “{texts['hint']}”" if texts["hint"] else ""
            changes.append(f"In {name}, “{entry.name}” is “{texts['name'] or entry.name}”{hint}.")
    if kept and ((entry.name, entry.hint) != (old.name, old.hint) or len(entry.was) > 1):
        changes.append(f"“{entry.name}” keeps its words in {', '.join(kept)}: check that they still fit.")
    return changes


def _quoted(names: Sequence[str]) -> str:
    *others, last = (f"“{name}”" for name in names)
    return f"{', '.join(others)} and {last}" if others else last
