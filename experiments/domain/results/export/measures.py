"""The columns that describe an image, which several tables share."""

from laconic.bundle.codebook.columns import SETTING, SIX
from laconic.bundle.table import Row
from laconic.core.reductions import AnySetting, Grade, Size, rendered_size
from laconic.core.reductions.measures import RATIO, RAW_BITS, Frame

_NO_SETTING = dict.fromkeys(column.name for column in SETTING)
_SIX = [column.name for column in SIX]


def setting_values(setting: AnySetting) -> Row:
    """For the codebook's SETTING, in its order."""
    if isinstance(setting, Grade):
        return _NO_SETTING | {"graded_level": setting.level, "plugin_version": setting.version}
    return _NO_SETTING | dict(zip(_SIX, setting, strict=True))


def measures(photo_size: Size, setting: AnySetting, size: int, original_bytes: int | None) -> Row:
    """For the codebook's SETTING and MEASURES."""
    frame, (width, height) = Frame(photo_size, setting, size, original_bytes), rendered_size(photo_size, setting)
    return setting_values(setting) | {
        "width": width,
        "height": height,
        "bytes": size,
        "original_bytes": original_bytes,
        "ratio": RATIO.of(frame),
        "raw_bits": RAW_BITS.of(frame),
    }
