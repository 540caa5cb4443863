from laconic.core.reductions import Setting, Size, rendered_size


def ratio(size: int | None, original_bytes: int | None) -> float | None:
    return size / original_bytes if size and original_bytes else None


def measures(photo_size: Size, setting: Setting, size: int, original_bytes: int | None) -> tuple[float | None, ...]:
    """An image's values for the codebook's SETTING and MEASURES."""
    return *setting, *rendered_size(photo_size, setting), size, original_bytes, ratio(size, original_bytes)
