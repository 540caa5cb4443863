"""What a request says of its body, read before Django acts on it."""

from functools import lru_cache
from typing import Any

from django.utils.http import parse_header_parameters


def body_length(environ: dict[str, Any]) -> int:
    """As Django reads it, so that no spelling gets past a limit."""
    try:
        return max(0, int(environ.get("CONTENT_LENGTH") or 0))
    except ValueError:
        return 0


@lru_cache(maxsize=16)
def has_usable_charset(content_type: str) -> bool:
    """Django decodes with whichever of Python's codecs a request names, and many of those raise."""
    try:
        kind, parameters = parse_header_parameters(content_type)
    except (LookupError, ValueError):
        return False
    charset = parameters.get("charset", "utf-8").lower()
    is_form = kind == "application/x-www-form-urlencoded"  # which is UTF-8 by its standard
    return charset == "utf-8" or (not is_form and charset in ("utf8", "us-ascii", "iso-8859-1"))
