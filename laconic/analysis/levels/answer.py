"""Thresholds and factors in words. Light enough for the web process to import."""

from collections.abc import Mapping, Sequence

from laconic.analysis.answer import Row, Verdict, times
from laconic.analysis.terms import BOTS, FEWEST, HUMANS
from laconic.core.reductions.measures import RATIO
from laconic.core.words import listed

# A ceiling this far from people's is pointed out, since a low one makes a threshold easier to reach.
NOTABLE_DIFFERENCE = 0.1


def in_words(rows: Sequence[Row], names: Mapping[str, str], who: str = "people") -> list[str]:
    """One reduction's answer, from its rows of the table `thresholds`."""
    whose = f"{who}’" if who.endswith("s") else f"{who}’s"
    people = next((row for row in rows if row["observer"] in (HUMANS, BOTS)), None)
    machines = [dict(row, name=names[row["observer"]]) for row in rows if row is not people]
    weak = [row for row in machines if row["verdict"] == Verdict.NEVER_AS_ACCURATE]
    compared = sorted((row for row in machines if row["factor"] and row not in weak), key=lambda row: row["factor"])
    sentences = _comparisons(compared, whose)
    if weak:
        best = listed([f"{row['name']} (at best {row['ceiling']:.0%})" for row in weak])
        sentences.append(f"{best} never get{'s' * (len(weak) == 1)} as accurate as {who} are at their threshold.")
    if any(row["verdict"] == Verdict.TOO_LITTLE_DATA for row in machines):
        sentences.append(f"It is too early to compare: that takes {FEWEST} {who}.")
    alone = [(f"{row['name']}’s", row) for row in machines if row["factor"] is None and row not in weak]
    sentences += [_threshold(owner, row) for owner, row in ([(whose.capitalize(), people)] if people else []) + alone]
    if any(row["factor_bound"] for row in compared):
        sentences.append("A factor is a bound where a threshold lies outside the levels shown.")
    if people and people["ceiling"] and people["bound"] != "at_least":
        fitted = [row for row in compared if row["ceiling"] and row["bound"] != "at_least"]
        if unlike := [row for row in fitted if abs(row["ceiling"] - people["ceiling"]) > NOTABLE_DIFFERENCE]:
            ceilings = listed([f"{row['ceiling']:.0%} for {row['name']}" for row in unlike])
            sentences.append(
                f"A threshold is halfway to one’s own ceiling: {people['ceiling']:.0%} for {who}, but {ceilings}."
            )
    return sentences


def _comparisons(machines: Sequence[Row], whose: str) -> list[str]:
    sentences: list[str] = []
    for verdict in (Verdict.NEEDS_LESS, Verdict.NEEDS_MORE, Verdict.CANNOT_TELL):
        parts: list[str] = []
        for row in (row for row in machines if row["verdict"] == verdict):
            factor = f"{row['factor_bound'].replace('_', ' ')} {times(row['factor'])}×".strip()
            words = f"{row['name']} {factor}" if parts else f"{row['name']} needs {factor} {whose} {row['unit']}"
            if row["factor_low"] is not None and not row["factor_bound"]:
                label = "" if sentences or parts else "95% interval "
                words += f" ({label}{times(row['factor_low'])}–{times(row['factor_high'])})"
            parts.append(words)
        if parts and verdict == Verdict.CANNOT_TELL:
            sentences.append(
                f"{'For the rest, the' if sentences else 'The'} data can’t tell who needs less: {listed(parts)}."
            )
        elif parts:
            sentences.append(f"{'' if sentences else 'At threshold, '}{listed(parts)}.")
    return sentences


def _threshold(owner: str, row: Row) -> str:
    if row["threshold"] is None:
        return f"{owner} trials are too few for a threshold."
    if row["ceiling"] is None:
        return f"{owner} accuracy does not clearly leave chance at these levels."

    def write(value: float) -> str:
        if row["measure"] == RATIO.name:
            return f"{100 * value:.3g}%"
        return f"{value:,.0f}" if value >= 99.95 else f"{value:.3g}"

    words = f"{owner} threshold, in {row['unit']}, is"
    if row["bound"]:
        side = "below" if row["bound"] == "at_most" else "above"
        return f"{words} {row['bound'].replace('_', ' ')} {write(row['threshold'])}: it lies {side} the levels shown."
    if row["threshold_low"] is None:
        return f"{words} about {write(row['threshold'])}."
    return f"{words} {write(row['threshold'])} ({write(row['threshold_low'])}–{write(row['threshold_high'])})."
