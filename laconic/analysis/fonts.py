"""Finds installed fonts for the letters that matplotlib's own lacks, such as Chinese, Japanese and Korean."""

from functools import lru_cache
from typing import NamedTuple

from matplotlib import font_manager

OWN = "DejaVu Sans"


class Fallbacks(NamedTuple):
    families: tuple[str, ...]
    missing: str  # the letters that no installed font has


@lru_cache(maxsize=32)
def fallbacks(letters: frozenset[str]) -> Fallbacks:
    missing = {letter for letter in letters if letter.isprintable()} - _found_in(font_manager.findfont(OWN), letters)
    families = []
    # Not matplotlib's list, which it made once and which lacks every font installed since.
    for path in sorted(font_manager.findSystemFonts(), key=_plain_first) if missing else []:
        if found := _found_in(path, frozenset(missing)):
            font_manager.fontManager.addfont(path)
            families.append(font_manager.get_font(path).family_name)
            if not (missing := missing - found):
                break
    return Fallbacks(tuple(families), "".join(sorted(missing)))


def _found_in(path: str, letters: frozenset[str]) -> set[str]:
    try:
        font = font_manager.get_font(path)
    except (OSError, RuntimeError):  # damaged, or made of bitmaps
        return set()
    return {letter for letter in letters if font.get_char_index(ord(letter))}


def _plain_first(path: str) -> tuple[bool, bool, str]:
    name = path.lower()
    return "sans" not in name, any(style in name for style in ("bold", "italic", "light", "thin", "black")), name
