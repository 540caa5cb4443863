"""Making, changing and deleting collections."""

from itertools import count
from typing import Any

from django.db import transaction
from django.db.models import Count, Max

from experiments.domain.base.access import class_sets_for, collections_for, may_curate
from experiments.domain.curation import photos
from experiments.domain.curation.classes import clear_previews, create_set, entries_of, free_name, latest_sets
from experiments.domain.curation.uploads import stop_import
from experiments.models import ClassSet, Collection, Observer, Study, Verdict
from laconic.core.errors import LaconicError


def check_collection(collection: Collection) -> None:
    class_set = collection.class_set
    if Collection.objects.filter(name__iexact=collection.name).exclude(pk=collection.pk).exists():
        raise LaconicError(f"There is a collection named “{collection.name}” already.")
    # An edit of the classes relabels photos, so nobody but an admin may do it to another's collection.
    if class_set.owner_id not in (None, collection.owner_id):
        raise LaconicError(f"The classes “{class_set.name}” are for {class_set.owner}'s own collections only.")
    if collection.pk:
        in_use = collection.photos.filter(is_retired=False)
        if photo := in_use.exclude(label__in=class_set.mapping().names).first():
            raise LaconicError(f"“{class_set.name}” has no class “{photo.label}”. Relabel or retire its photos first.")


@transaction.atomic
def save_collection(collection: Collection) -> None:
    """Drafts follow their collection to other classes. Opened studies keep theirs."""
    # Locked, so that no edit of the classes comes between the check and the commit.
    list(ClassSet.objects.select_for_update(no_key=True).filter(pk=collection.class_set_id))
    check_collection(collection)
    if Collection.objects.filter(pk=collection.pk).exclude(class_set=collection.class_set).exists():
        drafts = list(collection.studies.filter(opened_at=None, source=None).values_list("pk", flat=True))
        Study.objects.filter(pk__in=drafts, opened_at=None).update(class_set=collection.class_set)
        clear_previews(drafts)
        Verdict.objects.filter(photo__collection=collection).delete()
    collection.save()


@transaction.atomic
def create_collection(name: str, class_set: ClassSet | None, owner: Any) -> Collection:
    """Without a class set, it gets one that its first import fills from the labels."""
    collection = Collection(name=name, class_set=class_set or create_set(free_name(name), owner, None), owner=owner)
    save_collection(collection)
    return collection


def empty_collection_for(draft: Study) -> Collection:
    """For its owner to fill. It has the draft's classes: a copy of them, if they are somebody else's to edit."""
    names = (f"Photos for {draft.slug}" + f" ({n})" * (n > 1) for n in count(1))
    name = next(name for name in names if not Collection.objects.filter(name__iexact=name).exists())
    class_set = draft.class_set
    if class_set.owner_id not in (None, draft.owner_id) or not class_set.is_latest:
        class_set = create_set(free_name(class_set.name), draft.owner, entries_of(class_set) or None)
    return create_collection(name, class_set, draft.owner)


@transaction.atomic
def find_or_create(user: Any, name: str, classes: str | None, new_classes: bool) -> Collection:
    """For a script that may be run again. While the collection has no photos, it can still be given other classes."""
    if classes and new_classes:
        raise LaconicError("Give classes or new_classes, not both.")
    collection = collections_for(user).filter(name__iexact=name).first()
    # An admin may add to anybody's collection, but must not do so merely because a folder has its name.
    if not collection or collection.owner_id not in (None, user.pk):
        return create_collection(name, None if new_classes else _class_set_named(user, classes), user)
    if not may_curate(user, collection):
        raise LaconicError(f"“{collection}” is shared, so only an admin can add to it. Name another collection.")
    present, wanted = collection.class_set, _class_set_named(user, classes) if classes else None
    if collection.photos.exists():
        if wanted and wanted.name != present.name:
            raise LaconicError(f"“{collection}” has the classes “{present.name}”. Name another collection.")
    elif wanted or (new_classes and present.classes.exists()):
        collection.class_set = wanted or create_set(free_name(name), collection.owner, None)
        save_collection(collection)
    return collection


def _class_set_named(user: Any, name: str | None) -> ClassSet:
    """Without a name, the first shared one."""
    usable = latest_sets() & class_sets_for(user)
    name = name or ClassSet.objects.filter(owner=None).order_by("pk").values_list("name", flat=True).first()
    if class_set := usable.filter(name__iexact=name or "").first():
        return class_set
    known = ", ".join(f"“{each.name}”" for each in usable[:30]) or "none yet"
    raise LaconicError(f"Give new_classes, or as classes one of these class sets: {known}.")


def hand_over_classes(collection: Collection, former_owner_id: int | None) -> None:
    """Its classes go with it to its new owner: a copy of them, if they also serve what the former owner keeps."""
    class_set = collection.class_set
    if class_set.owner_id in (None, collection.owner_id) or class_set.owner_id != former_owner_id:
        return
    if Collection.objects.filter(class_set__name=class_set.name).exclude(pk=collection.pk).exists():
        collection.class_set = create_set(free_name(class_set.name), collection.owner, entries_of(class_set) or None)
    else:
        ClassSet.objects.filter(name=class_set.name).update(owner=collection.owner)
        class_set.refresh_from_db()


def contents(collection: Collection) -> dict[str, Any]:
    """What deleting it would take. It differs after any photo is added or deleted."""
    return collection.photos.aggregate(photos=Count("pk"), newest=Max("pk"))


def is_in_use(collection: Collection) -> bool:
    return collection.studies.exists() or Observer.objects.filter(training=collection).exists()


@transaction.atomic
def delete_collection(collection: Collection) -> None:
    if is_in_use(collection):
        raise LaconicError("A study uses this collection, so it cannot be deleted.")
    for photo_import in collection.imports.filter(job__isnull=False):
        stop_import(photo_import)
    collection.imports.all().delete()
    photos.delete(collection.photos.all())
    class_set = collection.class_set
    collection.delete()
    # An import that was to make its classes, and failed, leaves an empty set.
    if not (class_set.classes.exists() or class_set.is_in_use):
        class_set.delete()
