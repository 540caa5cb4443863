from laconic.core.reductions import AnySetting, Grade, Setting, Size, rendered_size
from laconic.core.reductions.measures import RATIO, RAW_BITS, Frame

Values = tuple[float | str | None, ...]
_NO_SIX = (None,) * len(Setting._fields)


def setting_values(setting: AnySetting) -> Values:
    """For the codebook's SETTING."""
    if isinstance(setting, Grade):
        return *_NO_SIX, setting.level, setting.version
    return *setting, None, ""


def measures(photo_size: Size, setting: AnySetting, size: int, original_bytes: int | None) -> Values:
    """An image's values for the codebook's SETTING and MEASURES."""
    frame = Frame(photo_size, setting, size, original_bytes)
    sizes = *rendered_size(photo_size, setting), size, original_bytes
    return *setting_values(setting), *sizes, RATIO.of(frame), RAW_BITS.of(frame)
