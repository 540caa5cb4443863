"""The primary comparison in words. Light enough for the web process to import."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import Any

from laconic.core.matched import FEWEST
from laconic.core.words import listed

Row = Mapping[str, Any]  # of the table `comparison`, with None for what is undefined


class Verdict(StrEnum):
    """In the order in which an answer gives them."""

    NEEDS_LESS = "needs_less"
    NEEDS_MORE = "needs_more"
    CANNOT_TELL = "cannot_tell"  # the interval holds 1
    TOO_LITTLE_DATA = "too_little_data"  # for an interval
    NEVER_AS_ACCURATE = "never_as_accurate"
    NOTHING_TO_MATCH = "nothing_to_match"  # people have recognised none of the photos that it has scored


def times(factor: float) -> str:
    """Two digits, or more where those would round it to 1."""
    if factor >= 10:
        return f"{factor:,.0f}"
    return f"{factor:.2f}" if 0.95 <= factor < 1.1 else f"{factor:#.2g}".rstrip(".")


def in_words(rows: Sequence[Row], names: Mapping[str, str], who: str = "people") -> list[str]:
    """One reduction's answer: a sentence for each verdict that some machine got."""
    whose = f"{who}’" if who.endswith("s") else f"{who}’s"
    rows = [dict(row, name=names[row["observer"]]) for row in rows]
    # They differ while some machine has yet to score some of the photos.
    accuracies = sorted({round(row["people_accuracy"], 2) for row in rows if row["people_accuracy"]})
    accuracy = "–".join(dict.fromkeys(f"{share:.0%}" for share in accuracies[:1] + accuracies[-1:]))
    sentences: list[str] = []
    for verdict in Verdict:
        if not (own := sorted((row for row in rows if row["verdict"] == verdict), key=lambda row: row["factor"] or 0)):
            continue
        at = "At that accuracy" if sentences else f"At {whose} {accuracy} accuracy"
        factors = _factors(own, is_first=not sentences) if own[0]["factor"] else ""
        match verdict:
            case Verdict.NEEDS_LESS | Verdict.NEEDS_MORE:
                sentences.append(f"{factors}." if sentences else f"{at}, {factors}.")
            case Verdict.CANNOT_TELL if sentences and len(own) > 1:
                sentences.append(f"For others the data can’t tell: {factors}.")
            case Verdict.CANNOT_TELL if sentences:
                sentences.append(f"The data can’t tell whether {_names(own)} needs more or less: {factors}.")
            case Verdict.CANNOT_TELL:
                sentences.append(f"{at}, the data can’t tell who needs less: {factors}.")
            case Verdict.TOO_LITTLE_DATA:
                sentences.append(f"It is too early to tell: an interval needs {FEWEST} {who} and {FEWEST} photos.")
                sentences.append(f"So far, at {whose} {accuracy} accuracy, {factors}.")
            case Verdict.NEVER_AS_ACCURATE:
                best = listed([f"{row['name']} (at best {row['machine_best_accuracy']:.0%})" for row in own])
                sentences.append(f"{best} never {_s('get', own)} as accurate as {who} ({accuracy}).")
                if close := [row for row in own if not (row["shortfall_low"] or 0) > 0]:
                    sentences.append(f"{f'For {_names(close)} that' if close != own else 'That'} gap may be chance.")
            case Verdict.NOTHING_TO_MATCH:
                sentences.append(f"There is no accuracy for {_names(own)} to match yet.")
    if bounds := [row for row in rows if row["is_bound"]]:
        are = "is" if len(bounds) == 1 else "are"
        sentences.append(f"“At most” marks a bound: {_names(bounds)} {are} more accurate on the first frame already.")
    return sentences


def _factors(rows: Sequence[Row], is_first: bool) -> str:
    """Only the first spells out what the numbers are."""
    parts: list[str] = []
    for row in rows:
        factor = f"{'at most ' * row['is_bound']}{times(row['factor'])}×"
        words = f"{row['name']} {factor}" if parts else f"{row['name']} needs {factor} their {row['unit']}"
        if row["factor_low"] is not None:
            label = "95% interval " if is_first and not parts else ""
            words += f" ({label}{times(row['factor_low'])}–{times(row['factor_high'])})"
        parts.append(words)
    return listed(parts)


def _names(rows: Sequence[Row]) -> str:
    return listed([row["name"] for row in rows])


def _s(verb: str, rows: Sequence[Row]) -> str:
    return f"{verb}s" if len(rows) == 1 else verb
