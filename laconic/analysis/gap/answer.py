"""The recognition gap in words. Light enough for the web process to import."""

from collections.abc import Mapping, Sequence
from typing import Any

from laconic.analysis.terms import FEWEST

Row = Mapping[str, Any]  # of the table `gap`, with None for what is undefined


def in_words(rows: Sequence[Row], names: Mapping[str, str], who: str = "people") -> list[str]:
    """The answer for one set of images: the participants' gap, then each machine's beside it."""
    sentences: list[str] = []
    for row in rows:
        shares = f"{row['image_share']:.0%} of these images and {row['descendants_share']:.0%} of their descendants"
        subject = f"{names[row['observer']]} recognises" if row["is_machine"] else f"{who.capitalize()} recognise"
        label = "" if sentences else "95% interval "
        interval = "" if row["gap_low"] is None else f" ({label}{_range(row['gap_low'], row['gap_high'])})"
        sentences.append(f"{subject} {shares}: a gap of {_amount(row['gap'])}{interval}{_beside(row, who)}.")
        if not row["is_machine"] and row["gap_low"] is not None and row["gap_low"] <= 0 <= row["gap_high"]:
            sentences.append("The data can’t tell that from no gap.")
    if any(row["gap_low"] is None for row in rows):
        sentences.append(f"An interval needs {FEWEST} photos, and for {who} {FEWEST} of them too.")
    return sentences


def points(share: float) -> str:
    """In whole percentage points."""
    return f"{100 * share:z.0f}".replace("-", "−")


def _beside(row: Row, who: str) -> str:
    """How a machine's gap stands to the participants'."""
    excess, low, high = row["people_less_own"], row["people_less_own_low"], row["people_less_own_high"]
    whose = f"{who}’" if who.endswith("s") else f"{who}’s"
    if low is None:
        return ""
    if low > 0:
        return f", smaller than {whose} by {points(excess)} ({_range(low, high)})"
    if high < 0:
        return f", larger than {whose} by {points(-excess)} ({_range(-high, -low)})"
    return f", which the data can’t tell from {whose}"


def _amount(share: float) -> str:
    return f"{points(share)} {'point' if points(abs(share)) == '1' else 'points'}"


def _range(low: float, high: float) -> str:
    return f"{points(low)} to {points(high)}"
