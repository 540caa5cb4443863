"""A page sends back what it showed, so that its buttons act only on what their user saw."""

import hashlib

from laconic.core.errors import LaconicError


class Stale(LaconicError):
    """Something has changed since the page was opened."""


def fingerprint(state: object) -> str:
    """Of plain values, and lists or tuples of them."""
    return hashlib.sha256(repr(state).encode()).hexdigest()[:16]


def check_unchanged(seen: str | None, state: object, refusal: str) -> None:
    """`seen` is what the page's `{% seen state %}` sent. A script that was shown no page sends none, and may act."""
    if seen is not None and seen != fingerprint(state):
        raise Stale(refusal)
