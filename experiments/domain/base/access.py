"""Who may see what. Every account is a researcher's; an admin is a superuser."""

from typing import Any

from django.db.models import Q, QuerySet

from experiments.models import ClassSet, Collection, Photo, Study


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


def passes_on(study: Study, collection: Collection, user: Any) -> bool:
    """Whether one of the study's collections goes with it into a draft of this user's. None is the site's operator."""
    return not (study.is_cut_off and user) or collections_for(user).filter(pk=collection.pk).exists()


def may_use_source(cross_test: Study) -> bool:
    return not cross_test.owner or studies_for(cross_test.owner).filter(pk=cross_test.source_id or 0).exists()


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
