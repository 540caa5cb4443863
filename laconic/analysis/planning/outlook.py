"""How wide a study's interval will probably be, and how far from that it may well come out.

There are three reasons to miss: a pilot is only a sample, the study is only a sample too, and stand-ins are guesses.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from laconic.analysis.equal_accuracy import Attempts
from laconic.analysis.intervals import Floats
from laconic.analysis.levels.thresholds import Scale
from laconic.analysis.planning import forecast
from laconic.analysis.planning.forecast import Answers, Forecast, NoForecast, Sizes
from laconic.analysis.terms import FEWEST, SEED
from laconic.core.matched import Climbs

HALVINGS = 8  # each gives two halves
LIKELY = 1.28  # standard deviations to either side, which hold four in five


class Widths(NamedTuple):
    """Each field has a value for each design. Four studies in five should get a width from `low` to `high`."""

    typical: Floats
    low: Floats
    high: Floats


class Outlook(NamedTuple):
    forecasts: list[Forecast]  # a pilot's one, or one for each crowd of stand-ins
    # The first again, from halves of its photos and of its people. These vary as much as whole new samples would.
    halves: list[list[Forecast]]
    own_width: float  # at the size of that sample

    def widths(self, sizes: Sizes) -> Widths:
        def logs(forecasts: list[Forecast]) -> Floats:
            return np.log([each.widths(sizes) for each in forecasts])

        guesses = logs(self.forecasts)
        typical = np.exp(np.median(guesses, axis=0))
        of_sample = np.max([_spread(logs(halves)) for halves in self.halves], axis=0)
        of_study = of_sample * typical / self.own_width  # both shrink with the square root of the data
        doubt = np.exp(LIKELY * np.sqrt(_spread(guesses) ** 2 + of_sample**2 + of_study**2))
        return Widths(typical, typical / doubt, typical * doubt)

    def as_lists(self) -> list[Any]:
        return [[[each.as_lists() for each in group] for group in (self.forecasts, *self.halves)], self.own_width]

    @classmethod
    def from_lists(cls, stored: list[Any]) -> "Outlook":
        groups, own_width = stored
        forecasts, *halves = (list(map(Forecast.from_lists, group)) for group in groups)
        return cls(forecasts, halves, own_width)


def on_ladders(climbs: Climbs, values: Floats, crowds: Sequence[Attempts]) -> Outlook:
    """`crowds` holds a pilot's trials, or those of each crowd of stand-ins."""
    crowds = [each._replace(items=each.ladders) if each.items is None else each for each in crowds]
    return _outlook(partial(forecast.at_equal_accuracy, climbs, values), crowds, crowds[0].ladders)


def at_levels(scale: Scale, machine: Answers, crowds: Sequence[Answers]) -> Outlook:
    def on_their_photos(trials: Answers) -> Forecast:
        return forecast.at_fixed_levels(scale, _only(machine, np.isin(machine.photos, trials.photos)), trials)

    return _outlook(on_their_photos, crowds, crowds[0].photos)


def _outlook(forecast_from: Callable[[Any], Forecast], crowds: Sequence[Any], photos: np.ndarray) -> Outlook:
    """A crowd is Attempts or Answers. `photos` are those of the first one's trials."""
    first, *others = crowds
    counts = [len(np.unique(ids)) for ids in (first.items, photos, first.people)]
    if min(counts) < FEWEST:
        raise NoForecast(f"it has fewer than {FEWEST} people or photos")
    whole = forecast_from(first)

    def those_that_can(samples: Iterable[Any]) -> Iterator[Forecast]:
        for trials in samples:
            with suppress(NoForecast):
                yield forecast_from(trials)

    halves = [list(those_that_can(_halves(first, ids))) for ids in (first.items, first.people)]
    if min(map(len, halves)) < 2:
        raise NoForecast("there are too few trials to tell")
    own_size = Sizes(*np.array([*counts, len(photos)]))
    return Outlook([whole, *those_that_can(others)], halves, float(whole.widths(own_size)))


def _halves(trials: Any, ids: np.ndarray) -> Iterator[Any]:
    luck, (names, place) = np.random.default_rng(SEED), np.unique(ids, return_inverse=True)
    for _ in range(HALVINGS):
        side = luck.permutation(len(names))[place] % 2
        yield from (_only(trials, side == own) for own in (0, 1))


def _only(trials: Any, kept: np.ndarray) -> Any:
    return trials._make(column[kept] for column in trials)


def _spread(logs: Floats) -> Floats:
    """A standard deviation that one wild forecast does not blow up."""
    return np.asarray(np.abs(logs - np.median(logs, axis=0)).mean(axis=0) * np.sqrt(np.pi / 2))
