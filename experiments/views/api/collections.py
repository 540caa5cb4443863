"""Collections of photos, and their class sets."""

from typing import Annotated

from django.db.models import Count, Q
from django.http import HttpRequest
from ninja import Field, Router, Schema, Status
from ninja.errors import HttpError
from pydantic import BaseModel, ConfigDict, StringConstraints

from experiments.domain.base.access import class_sets_for, collections_for
from experiments.domain.curation import collections
from experiments.domain.curation.classes import latest_sets
from experiments.models import Collection
from experiments.views.curation.collections import own_collection

router = Router()
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class ListedClasses(Schema):
    name: str
    version: int
    classes: list[str]


class ListedCollection(Schema):
    id: int
    name: str
    classes: str
    owner: str | None
    photos: int


class FoundCollection(ListedCollection):
    is_new: bool


class WantedCollection(Strict):
    name: Name
    classes: Name | None = Field(None, description="A class set's name. Without one, the site's first.")
    new_classes: bool = Field(False, description="Make the classes from the labels of its first photos.")


@router.get("/class-sets", response=list[ListedClasses])
def list_class_sets(request: HttpRequest) -> list[ListedClasses]:
    """The latest version of each that you may see."""
    sets = latest_sets() & class_sets_for(request.user)
    return [ListedClasses(name=each.name, version=each.version, classes=list(each.mapping().names)) for each in sets]


@router.get("/collections", response=list[ListedCollection])
def list_collections(request: HttpRequest) -> list[ListedCollection]:
    """Yours and the shared ones, with the number of photos in use."""
    visible = collections_for(request.user).select_related("class_set", "owner").order_by("pk")
    counted = visible.annotate(in_use=Count("photos", filter=Q(photos__is_retired=False)))
    return [_listed(each, each.in_use) for each in counted]


@router.post("/collections", response=FoundCollection)
def find_or_make_collection(request: HttpRequest, wanted: WantedCollection) -> FoundCollection:
    """Your collection of this name, which is made if there is none."""
    is_new = not Collection.objects.filter(name__iexact=wanted.name).exists()
    found = collections.find_or_create(request.user, wanted.name, wanted.classes, wanted.new_classes)
    return FoundCollection(**dict(_listed(found, found.photos.filter(is_retired=False).count())), is_new=is_new)


@router.delete("/collections/{int:pk}", response={204: None})
def delete_empty_collection(request: HttpRequest, pk: int) -> Status[None]:
    """With any upload that waits in it. One that has photos is deleted on its page, which shows what would go."""
    if (collection := own_collection(request, pk)).photos.exists():
        raise HttpError(409, f"“{collection}” has photos, so it can be deleted only on its page.")
    collections.delete_collection(collection)
    return Status(204, None)


def _listed(collection: Collection, photos: int) -> ListedCollection:
    names = {"name": collection.name, "classes": collection.class_set.name}
    owner = str(collection.owner) if collection.owner else None
    return ListedCollection(id=collection.pk, owner=owner, photos=photos, **names)
