"""Factors: the photo attributes that a study compares. A condition is one value of each."""

import json
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

MOST_FACTORS = 3
MOST_VALUES = 12  # of one factor, and groups from the link
MOST_CONDITIONS = 48


class Factor(NamedTuple):
    attribute: str
    baseline: str  # the value that the others are compared with
    is_between: bool = False  # each person gets one value. Otherwise they get all, equally often.


def condition_of(attributes: Mapping[str, str], factors: Iterable[Factor]) -> str:
    """As a cell or a session stores it. It is empty if there are no factors, or if the photo lacks one."""
    values = {factor.attribute: attributes.get(factor.attribute) for factor in factors}
    return json.dumps(values, sort_keys=True, ensure_ascii=False) if values and all(values.values()) else ""


@lru_cache(maxsize=4096)
def values_of(condition: str) -> Mapping[str, str]:
    """By attribute."""
    return json.loads(condition or "{}")


def between_people(condition: str, factors: Iterable[Factor]) -> str:
    """The part of a photo's condition that a person is assigned to."""
    return condition_of(values_of(condition), [factor for factor in factors if factor.is_between])


def in_words(condition: str) -> str:
    return ", ".join(f"{attribute} “{value}”" for attribute, value in values_of(condition).items())
