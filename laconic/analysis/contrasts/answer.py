"""Contrasts in words. Light enough for the web process to import."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from laconic.analysis.answer import times
from laconic.analysis.contrasts.terms import ACCURACY, Finding
from laconic.analysis.terms import BOTS, FEWEST, HUMANS
from laconic.core.words import listed

Row = Mapping[str, Any]  # of a table of contrasts, with None for what is undefined


def in_words(rows: Sequence[Row], is_by_photo: bool, names: Mapping[str, str], who: str) -> list[str]:
    """One reduction's or image set's rows, as a paragraph for each value but the baseline."""
    names = {**names, HUMANS: who, BOTS: who}
    values = dict.fromkeys(row["value"] for row in rows if row["finding"])
    return [" ".join(_sentences(rows, value, is_by_photo, names, who)) for value in values]


def points(share: float) -> str:
    return f"{100 * share:+z.0f}".replace("-", "−").replace("+0", "0")


def _sentences(rows: Sequence[Row], value: str, is_by_photo: bool, names: Mapping[str, str], who: str) -> Iterator[str]:
    own: list[Row] = [
        {**row, "name": names[row["observer"]]} for row in rows if row["value"] == value and row["finding"]
    ]
    lead = _lead(own[0]["split"], value) if is_by_photo else f"In the group “{value}”"
    measured = [row for row in own if row["contrast"] is not None]

    def those(finding: Finding) -> list[str]:
        return [row["name"] for row in own if row["finding"] == finding]

    if measured:
        first, *rest = measured
        if first["measure"] == ACCURACY:
            claim = f"accuracy differs by {_size(first)} points{_interval(first, '95% interval ')} for {first['name']}"
        else:
            need = "need" if first["name"] == who else "needs"
            claim = f"{first['name']} {need} {_size(first)} the {first['unit']}{_interval(first, '95% interval ')}"
        yield "; ".join([f"{lead}, {claim}", *(f"{row['name']} {_size(row)}{_interval(row)}" for row in rest)]) + "."
    for row in (row for row in own if row["accuracy_difference_low"] is not None):
        is_care = row["finding"] == Finding.MAY_BE_CARE
        if is_care or row["accuracy_difference_low"] > 0 or row["accuracy_difference_high"] < 0:
            way = "more" if row["accuracy_difference"] > 0 else "less"
            shares = f"{row['accuracy']:.0%} against {row['accuracy'] - row['accuracy_difference']:.0%}"
            doubt = ", so this may be a difference in care and not in sight" * is_care
            yield f"{who.capitalize()} are {way} accurate there ({shares}){doubt}."
    if unsure := those(Finding.MAY_BE_CHANCE):
        yield f"For {listed(unsure)}, the data show no clear difference in sight."
    if those(Finding.TOO_LITTLE_DATA):
        yield f"It is too early to tell: an interval needs {FEWEST} {who} and {FEWEST} items on each side."
    if apart := those(Finding.NOT_COMPARABLE):
        start = "There" if measured else f"{lead}, there"
        yield f"{start} is no contrast for {listed(apart)}, as the two sides reach no accuracy in common."


def _lead(attribute: str, value: str) -> str:
    """“Inverted” speaks for itself, and “3” or “yes” does not."""
    is_plain = value[0].isalpha() and len(value) > 2 and value.casefold() not in ("yes", "true", "false", "none")
    return value[0].upper() + value[1:] if is_plain else f"With {attribute} “{value}”"


def _size(row: Row) -> str:
    if row["measure"] == ACCURACY:
        return points(row["contrast"])
    return f"{row['contrast_bound'].replace('_', ' ')} {times(row['contrast'])}×".strip()


def _interval(row: Row, label: str = "") -> str:
    low, high = row["contrast_low"], row["contrast_high"]
    if low is None or high is None:
        return ""
    limits = f"{points(low)} to {points(high)}" if row["measure"] == ACCURACY else f"{times(low)}–{times(high)}"
    return f" ({label}{limits})"
