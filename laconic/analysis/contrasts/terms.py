"""What a split and its verdicts are called. Light enough for the web process to import."""

from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple


class Split(NamedTuple):
    title: str
    values: list[str]  # the baseline first
    by: str  # "photo" for a factor, "person" for groups
    value_of: Mapping[int, str]  # by the id of the photo or the person. One that is missing is in no part.


class Finding(StrEnum):
    """Of a contrast: the amount needed, or in a cross-test the accuracy, against the baseline's."""

    HIGHER = "higher"
    LOWER = "lower"
    MAY_BE_CHANCE = "may_be_chance"
    MAY_BE_CARE = "may_be_care"  # the side that needs more is the more accurate too, by enough to explain it
    TOO_LITTLE_DATA = "too_little_data"  # for an interval
    NOT_COMPARABLE = "not_comparable"


# In place of a measure, where the contrast is a difference of accuracies.
ACCURACY = "accuracy"
