"""Finding a collection's photos by their attributes."""

import json
from collections import defaultdict
from collections.abc import Iterable

from django.db import connection
from django.db.models import F, QuerySet, TextField, Value
from django.db.models.functions import Cast, StrIndex

from experiments.models import Collection, Photo

SAMPLE = 5000  # photos


def values_in(collection: Collection) -> dict[str, list[str]]:
    """Each attribute with its values, by name. Of a large collection, only those of an even sample."""
    photos = collection.photos.exclude(attributes={})
    # Odd, as versions of an item often alternate.
    stride = (photos.count() // SAMPLE) | 1
    values = defaultdict(set)
    for attributes in photos.alias(turn=F("pk") % stride).filter(turn=0).values_list("attributes", flat=True):
        for name, value in attributes.items():
            values[name].add(value)
    return {name: in_natural_order(values[name]) for name in sorted(values)}


def having(photos: QuerySet[Photo], name: str, value: str) -> QuerySet[Photo]:
    if connection.features.supports_json_field_contains:
        return photos.filter(attributes__contains={name: value})
    # SQLite keeps the JSON as it was written. A lookup by key would take the name "2020" for a place in a list.
    pair = Value(json.dumps({name: value})[1:-1])
    return photos.alias(place=StrIndex(Cast("attributes", TextField()), pair)).filter(place__gt=0)


def in_natural_order(values: Iterable[str]) -> list[str]:
    return sorted(values, key=lambda value: value.zfill(20) if value.isdecimal() else value.casefold())
