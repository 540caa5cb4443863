"""Lists of names, as messages and results write them."""

from collections.abc import Sequence


def listed(parts: Sequence[str]) -> str:
    """As in “a, b and c”."""
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def first_few(parts: Sequence[str], most: int) -> str:
    """As in “a, b and 7 more”."""
    return ", ".join(parts[:most]) + (f" and {len(parts) - most:,} more" if len(parts) > most else "")


def quoted(names: Sequence[str], most: int = 8) -> str:
    return first_few([f"“{name}”" for name in names], most)
