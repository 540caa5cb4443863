"""Photos and studies with factors, for tests."""

from itertools import product

from tests.factories import CLASSES, make_collection, make_photo, make_study

ORIENTATION = {"orientation": ["upright", "inverted"]}


def versions(items_per_class=4, attributes=ORIENTATION):
    """A collection in which each item has a photo in every condition."""
    collection = make_collection(0)
    for label, number, values in product(CLASSES, range(items_per_class), product(*attributes.values())):
        make_photo(collection, label, item=f"{label} {number}", attributes=dict(zip(attributes, values, strict=True)))
    return collection


def factor(attribute="orientation", baseline="upright", is_between=False):
    return {"attribute": attribute, "baseline": baseline, "is_between": is_between}


def inversion_study(is_between=False, **fields):
    fields = {"reductions": ["resolution"], "judgements_wanted": None, "trials_per_person": 8} | fields
    collection = fields.pop("collection", None) or versions()
    return make_study(collection=collection, **{"factors": [factor(is_between=is_between)]} | fields)
