"""The ways to say how much information a reduced image holds. Figures in different measures are never pooled."""

import math
from collections.abc import Callable
from typing import NamedTuple

from laconic.core.reductions.settings import AnySetting, Grade, Size, rendered_size


class Frame(NamedTuple):
    """What the measures need to know of a reduced image. None of them needs its pixels."""

    photo_size: Size
    setting: AnySetting
    bytes: int
    original_bytes: int | None  # unknown until the photo's ladder is rendered


class Measure(NamedTuple):
    name: str  # in tables and addresses
    title: str  # in sentences and on axes
    of: Callable[[Frame], float | None]  # None where it does not apply


def _ratio(frame: Frame) -> float | None:
    return frame.bytes / frame.original_bytes if frame.original_bytes else None


def _raw_bits(frame: Frame) -> float | None:
    if isinstance(frame.setting, Grade):
        return None
    return math.prod(rendered_size(frame.photo_size, frame.setting)) * 3 * math.log2(frame.setting.levels)


def _level(frame: Frame) -> float | None:
    return frame.setting.level if isinstance(frame.setting, Grade) else None


BYTES = Measure("bytes", "bytes", lambda frame: frame.bytes)
RATIO = Measure("ratio", "ratio of bytes", _ratio)
RAW_BITS = Measure("raw_bits", "raw bits", _raw_bits)
LEVEL = Measure("level", "level", _level)
MEASURES = {measure.name: measure for measure in (BYTES, RATIO, RAW_BITS, LEVEL)}
