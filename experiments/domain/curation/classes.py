"""Editing a class set, and what an edit does to the photos and drafts that use it."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

from django.db import transaction
from django.db.models import Case, Count, Exists, F, OuterRef, Q, QuerySet, Value, When

from classifiers.mapping import ClassMapping
from classifiers.mapping_table import by_wnid, check_count, plain
from experiments.domain.base import seen
from experiments.models import Cell, ClassSet, ImageClass, Observer, Photo, Session, Study, Verdict, languages
from laconic.core.errors import LaconicError

MAX_LENGTH = 60  # of a name or a hint


@dataclass(frozen=True)
class Entry:
    """A class as it should become. `was` names the present classes whose photos it takes."""

    name: str
    hint: str = ""
    members: Sequence[str] = ()
    was: Sequence[str] = ()
    translations: languages.Translations = field(default_factory=dict)


def latest_sets() -> QuerySet[ClassSet]:
    newer = ClassSet.objects.filter(name=OuterRef("name"), version__gt=OuterRef("version"))
    return ClassSet.objects.filter(~Exists(newer))


def entries_of(class_set: ClassSet) -> list[Entry]:
    return [Entry(c.name, c.hint, tuple(c.members), (c.name,), c.translations) for c in class_set.classes.all()]


def entries_from(mapping: ClassMapping) -> list[Entry]:
    return [Entry(name, members=members) for name, members in zip(mapping.names, mapping.members, strict=True)]


def fingerprint(class_set: ClassSet) -> str:
    """Changes whenever the set does, so that an edit of a stale page can be refused."""
    return seen.fingerprint(entries_of(class_set))


def photo_counts(class_set: ClassSet, photos: QuerySet[Photo] | None = None) -> dict[str, int]:
    """Photos in use, by label, in the collections that have this set."""
    in_use = (Photo.objects if photos is None else photos).filter(collection__class_set=class_set, is_retired=False)
    return dict(in_use.values_list("label").annotate(Count("pk")).order_by())


def checked(entries: Sequence[Entry], present: Sequence[Entry] = ()) -> list[Entry]:
    """The entries tidied, or a LaconicError for what cannot be saved."""
    check_count(len(entries))
    olds = {old.name: old for old in present}
    unclaimed = set(olds)
    tidy: dict[str, Entry] = {}
    for entry in entries:
        name, hint = _one_line(entry.name), _one_line(entry.hint)
        if not plain(name):
            raise LaconicError("Every class needs a name.")
        if plain(name) in tidy:
            raise LaconicError(f"Two classes are named “{name}”. Rename one, or merge them.")
        if unknown := [wnid for wnid in entry.members if wnid not in by_wnid()]:
            raise LaconicError(f"“{unknown[0]}” is not one of ImageNet's 1,000 classes.")
        if len(set(entry.was) & unclaimed) != len(entry.was):
            raise LaconicError(f"“{name}” takes the photos of a class that is not there, or that another has taken.")
        unclaimed -= set(entry.was)
        translations = _tidy_translations(entry, olds[entry.was[0]] if entry.was else None)
        tidy[plain(name)] = Entry(name, hint, tuple(dict.fromkeys(entry.members)), tuple(entry.was), translations)
    for name in sorted(unclaimed):
        if again := tidy.get(plain(name)):  # removed and added again: it keeps its photos
            tidy[plain(name)] = replace(again, was=(*again.was, name))
    _check_names_differ(list(tidy.values()))
    return list(tidy.values())


def _tidy_translations(entry: Entry, old: Entry | None) -> languages.Translations:
    tidy = {}
    for language, texts in sorted(entry.translations.items()):
        name, hint = _one_line(texts.get("name", "")), _one_line(texts.get("hint", ""))
        # A hint that was taken away goes in every language.
        if old and old.hint and not entry.hint.strip() and hint == old.translations.get(language, {}).get("hint"):
            hint = ""
        if name or hint:
            tidy[language] = {"name": name, "hint": hint}
    return tidy


def _check_names_differ(entries: Sequence[Entry]) -> None:
    for language in sorted({language for entry in entries for language in entry.translations}):
        owners: dict[str, str] = {}
        for entry in entries:
            shown = ImageClass(name=entry.name, translations=entry.translations).shown_in(language).shown_name
            if (owner := owners.setdefault(plain(shown), entry.name)) != entry.name:
                raise LaconicError(
                    f"In {languages.name_of(language)}, “{owner}” and “{entry.name}” would both be shown as “{shown}”."
                )


def check_current(class_set: ClassSet, began_from: str) -> None:
    refusal = "These classes were changed while you were editing. Open them afresh, and edit again."
    seen.check_unchanged(began_from, entries_of(class_set) if class_set.is_latest else "replaced", refusal)


def checked_edit(class_set: ClassSet, entries: Sequence[Entry], began_from: str) -> list[Entry]:
    check_current(class_set, began_from)
    return checked(entries, entries_of(class_set))


def free_name(name: str) -> str:
    """For a set that is named after its collection. The classes of a deleted collection stay, and keep their name."""
    names = (name if n == 1 else f"{name[:90]} ({n})" for n in count(1))
    return next(each for each in names if not ClassSet.objects.filter(name__iexact=each).exists())


@transaction.atomic
def create_set(name: str, owner: Any, entries: Sequence[Entry] | None) -> ClassSet:
    """Without entries the set is empty, and its first import fills it from the labels."""
    # get_or_create also settles the race of two sets of one name.
    class_set, is_new = latest_sets().get_or_create(name__iexact=name, defaults={"name": name, "owner": owner})
    if not is_new:
        raise LaconicError(f"There is a class set named “{name}” already.")
    if entries is not None:
        _write(class_set, checked([replace(entry, was=()) for entry in entries]))
    return class_set


@transaction.atomic
def save_edit(class_set: ClassSet, entries: Sequence[Entry], began_from: str) -> ClassSet:
    """Edits the set in place, or, if it is frozen, makes its next version. `began_from` is a `fingerprint`.

    Collections and drafts follow the edit. An opened study keeps its version, and the labels in its cells.
    """
    # Locked, so that no study opens and no import adds a photo between the checks and the commit.
    list(ClassSet.objects.select_for_update().filter(pk=class_set.pk))
    list(class_set.studies.select_for_update(no_key=True))
    entries = checked_edit(class_set, entries, began_from)
    if entries == entries_of(class_set):
        return class_set
    before = class_set.mapping()
    _move_photos(class_set, before.names, heirs_of(entries))
    # A cross-test shows images that were named under its source's classes, so it stays with them.
    drafts = list(class_set.studies.filter(opened_at=None, source=None).values_list("pk", flat=True))
    edited = class_set
    if class_set.is_frozen:
        edited = ClassSet.objects.create(name=class_set.name, version=class_set.version + 1, owner=class_set.owner)
        class_set.collections.update(class_set=edited)
        Study.objects.filter(pk__in=drafts).update(class_set=edited)
    _write(edited, entries)
    if edited.mapping() != before:
        clear_previews(drafts)
        Verdict.objects.filter(photo__collection__class_set=edited).delete()
    return edited


@transaction.atomic
def delete_set(class_set: ClassSet) -> None:
    if class_set.is_in_use:
        raise LaconicError("A collection or a study uses these classes, so they cannot be deleted.")
    class_set.delete()


def clear_previews(drafts: Sequence[int]) -> None:
    """A draft's cells and runs exist only for previews, and the next preview makes them again."""
    Session.objects.filter(study__in=drafts, study__opened_at=None).delete()
    Cell.objects.filter(study__in=drafts, study__opened_at=None).delete()


def _write(class_set: ClassSet, entries: Sequence[Entry]) -> None:
    class_set.classes.all().delete()
    ImageClass.objects.bulk_create(
        ImageClass(
            class_set=class_set,
            name=entry.name,
            hint=entry.hint,
            members=list(entry.members),
            position=place,
            translations=entry.translations,
        )
        for place, entry in enumerate(entries)
    )


def _move_photos(class_set: ClassSet, names: Sequence[str], heirs: dict[str, str]) -> None:
    renamed = {old: new for old, new in heirs.items() if old != new}
    removed = [name for name in names if name not in heirs]
    if not renamed and not removed:
        return
    waiting = Observer.objects.filter(training__class_set=class_set, weights_hash="").filter(
        Q(study__status=Study.Status.OPEN) | Q(study__status=Study.Status.PAUSED)
    )
    if observer := waiting.first():
        raise LaconicError(f"{observer.name} has yet to be fitted on these labels for an open study. Try again after.")
    photos = Photo.objects.filter(collection__class_set=class_set)
    photos.filter(label__in=removed).update(is_retired=True)
    # One statement, so that two classes can swap names.
    new_label = Case(*(When(label=old, then=Value(new)) for old, new in renamed.items()), default=F("label"))
    photos.filter(label__in=renamed).update(label=new_label)


def heirs_of(entries: Sequence[Entry]) -> dict[str, str]:
    return {old: entry.name for entry in entries for old in entry.was}


def _one_line(text: str) -> str:
    text = " ".join(text.split())
    if len(text) > MAX_LENGTH:
        raise LaconicError(f"“{text[:MAX_LENGTH]}…” is longer than {MAX_LENGTH} characters.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in text):
        raise LaconicError(f"{text!a} holds a character that cannot be shown.")
    return text
