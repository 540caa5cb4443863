"""The planner's table and chart: width against people, for a few numbers of photos."""

from math import log
from typing import Any, NamedTuple

from experiments.domain.design.budget import Advice, Option, with_trials

LINES = 5
COLUMNS = (1, 2, 3, 5, 10, 20)  # judgements
# The plot's edges, in the units of chart.html.
LEFT, RIGHT, TOP, BOTTOM = 44, 432, 10, 244
PEOPLE_TICKS = [step * 10**power for power in range(7) for step in (1, 3)]
WIDTH_TICKS = (1.02, 1.05, 1.1, 1.2, 1.3, 1.5, 2, 3, 5, 10, 30, 100)


class Row(NamedTuple):
    photos: int
    options: list[Option]  # by judgements

    @property
    def cells(self) -> list[tuple[int, Option | None]]:
        by_judgements = {each.design.judgements: each for each in self.options}
        return [(judgements, by_judgements.get(judgements)) for judgements in COLUMNS]


def rows_of(options: list[Option], advice: Advice) -> list[Row]:
    """At the advised design's trials a person: its photos, and others that about halve from the most."""
    advised = (advice.cheapest or advice.narrowest or options[-1]).design
    options = with_trials(options, advised.trials_per_person)
    counts, shown = sorted({each.design.photos for each in options}, reverse=True), [advised.photos]
    for count in counts:
        is_apart = all(max(count / other, other / count) >= 1.6 for other in shown)
        if len(shown) < LINES and is_apart and (count == counts[0] or count <= 4 * advised.photos):
            shown.append(count)
    return [Row(count, [each for each in options if each.design.photos == count]) for count in sorted(shown)]


def chart_of(rows: list[Row], advice: Advice) -> dict[str, Any]:
    """Widths are spaced by the log of their log, on which four times the data is always the same step down."""
    marks = {name: each for name, each in (("draft", advice.current), ("cheapest", advice.cheapest)) if each}
    drawn = [*marks.values(), *(each for row in rows for each in row.options)]
    people, widths = [each.design.people for each in drawn], [advice.wanted, *(each.width for each in drawn)]
    widths += [end for each in marks.values() for end in (each.low, each.high)]
    across = log(min(people)) - 0.2, log(max(people)) + 0.2
    up = _height(min(widths)) - 0.15, _height(max(widths)) + 0.15

    def x(count: float) -> int:
        return round(LEFT + (RIGHT - LEFT) * (log(count) - across[0]) / (across[1] - across[0]))

    def y(width: float) -> int:
        return round(BOTTOM - (BOTTOM - TOP) * (_height(width) - up[0]) / (up[1] - up[0]))

    return {
        "lines": [" ".join(f"{x(each.design.people)},{y(each.width)}" for each in row.options) for row in rows],
        "marks": [
            {"name": name, "x": x(each.design.people), "y": y(each.width), "low": y(each.low), "high": y(each.high)}
            for name, each in marks.items()
        ],
        "wanted": y(advice.wanted),
        "people": [(count, x(count)) for count in PEOPLE_TICKS if LEFT <= x(count) <= RIGHT - 12],
        "widths": [(width, y(width)) for width in WIDTH_TICKS if TOP <= y(width) <= BOTTOM],
    }


def _height(width: float) -> float:
    return log(max(log(width), 0.001))
