"""Who may see what. Every account is a researcher's; an admin is a superuser."""

from typing import Any

from django.db.models import Q, QuerySet

from experiments.models import ClassSet, Collection, Observer, Photo, Study


def studies_for(user: Any) -> QuerySet[Study]:
    if user.is_superuser:
        return Study.objects.all()
    return Study.objects.filter(Q(owner=user) | Q(pk__in=user.shared_studies.values("pk")))


def owns(user: Any, study: Study) -> bool:
    return user.is_superuser or study.owner_id == user.pk


def owned_studies(user: Any) -> QuerySet[Study]:
    return Study.objects.all() if user.is_superuser else Study.objects.filter(owner=user)


def collections_for(user: Any) -> QuerySet[Collection]:
    """Those that the user may look at and draw on."""
    if user.is_superuser:
        return Collection.objects.all()
    return Collection.objects.filter(Q(owner=user) | Q(owner=None))


def studies_using(collection: Collection) -> QuerySet[Study]:
    """Those that lend it to their members. A cross-test takes its photos from its source, not from a collection."""
    trained = Observer.objects.filter(training=collection).values("study")
    return Study.objects.filter(Q(collection=collection, source=None) | Q(pk__in=trained), is_cut_off=False)


def passes_on(study: Study, collection: Collection, user: Any) -> bool:
    """Whether the user may put one of the study's collections to a new use. None is the site's operator."""
    if not (study.is_cut_off and user) or collections_for(user).filter(pk=collection.pk).exists():
        return True
    return studies_using(collection).filter(pk__in=studies_for(user).values("pk")).exists()  # it is lent anew


def why_source_is_barred(cross_test: Study) -> str:
    owner, source = cross_test.owner, cross_test.source
    if not (owner and source):
        return ""
    if not studies_for(owner).filter(pk=source.pk).exists():
        return f"This draft's owner, {owner}, is not a member of “{source}”, so it cannot draw on it."
    if not passes_on(source, source.collection, owner):
        return f"The photos of “{source}” are no longer shared with {owner}, so this draft cannot draw on it."
    return ""


def may_see_photo(user: Any, photo: Photo) -> bool:
    return (
        collections_for(user).filter(pk=photo.collection_id).exists()
        or studies_for(user).filter(cells__photo=photo).exists()
    )


def class_sets_for(user: Any) -> QuerySet[ClassSet]:
    if user.is_superuser:
        return ClassSet.objects.all()
    return ClassSet.objects.filter(Q(owner=user) | Q(owner=None) | Q(pk__in=studies_for(user).values("class_set")))


def may_curate(user: Any, thing: ClassSet | Collection) -> bool:
    """What has no owner is everybody's to use, and the admins' to change."""
    return user.is_superuser or thing.owner_id == user.pk
