"""How wide a study's interval will probably be, and how far from that it may well come out.

There are three reasons to miss: a pilot is only a sample, so is the study, and some things have to be guessed.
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
MOST_SPREAD = 3  # of log widths; it keeps the range of a hopeless design finite
# See forecast.at_equal_accuracy; the middle one first. One right or wrong answer says less about its photo than the
# frame of a guess does.
DISAGREEMENTS_ON_LADDERS = (0.7, 0.45, 0.6, 0.8, 0.95)
DISAGREEMENTS_AT_LEVELS = (0.9, 0.82, 0.86, 0.94, 0.98)


class Widths(NamedTuple):
    """Each field has a value for each design. Four studies in five should get a width from `low` to `high`."""

    typical: Floats
    low: Floats
    high: Floats


class Outlook(NamedTuple):
    forecasts: list[Forecast]  # a pilot's one, or one for each crowd of stand-ins
    guesses: list[Forecast]  # the first again, at each guess of how far people disagree about a photo
    # The first again, from halves of its photos and of its people. These vary as much as whole new samples would.
    halves: list[list[Forecast]]
    own_width: float  # at the size of that sample

    def widths(self, sizes: Sizes) -> Widths:
        def logs(forecasts: list[Forecast]) -> Floats:
            return np.log([each.widths(sizes) for each in forecasts])

        by_crowd = logs(self.forecasts)
        typical = np.exp(np.median(by_crowd, axis=0))
        of_sample = np.max([_spread(logs(halves)) for halves in self.halves], axis=0)
        of_study = of_sample * typical / self.own_width  # both shrink with the square root of the data
        spreads = _spread(by_crowd), _spread(logs(self.guesses)), of_sample, of_study
        doubt = np.exp(LIKELY * np.linalg.norm(spreads, axis=0).clip(max=MOST_SPREAD))
        return Widths(typical, typical / doubt, typical * doubt)

    def as_lists(self) -> list[Any]:
        groups = self.forecasts, self.guesses, *self.halves
        return [[[each.as_lists() for each in group] for group in groups], self.own_width]

    @classmethod
    def from_lists(cls, stored: list[Any]) -> "Outlook":
        groups, own_width = stored
        forecasts, guesses, *halves = (list(map(Forecast.from_lists, group)) for group in groups)
        return cls(forecasts, guesses, halves, own_width)


def on_ladders(climbs: Climbs, values: Floats, crowds: Sequence[Attempts]) -> Outlook:
    """`crowds` holds a pilot's trials, or those of each crowd of stand-ins."""
    crowds = [each._replace(items=each.ladders) if each.items is None else each for each in crowds]
    forecast_from = partial(forecast.at_equal_accuracy, climbs, values)
    return _outlook(forecast_from, crowds, crowds[0].ladders, DISAGREEMENTS_ON_LADDERS)


def at_levels(scale: Scale, machine: Answers, crowds: Sequence[Answers]) -> Outlook:
    def on_their_photos(trials: Answers, disagreement: float) -> Forecast:
        own = _only(machine, np.isin(machine.photos, trials.photos))
        return forecast.at_fixed_levels(scale, own, trials, disagreement)

    return _outlook(on_their_photos, crowds, crowds[0].photos, DISAGREEMENTS_AT_LEVELS)


def _outlook(
    forecast_from: Callable[[Any, float], Forecast],
    crowds: Sequence[Any],
    photos: np.ndarray,
    disagreements: Sequence[float],
) -> Outlook:
    """A crowd is Attempts or Answers. `photos` are those of the first one's trials."""
    first, *others = crowds
    counts = [len(np.unique(ids)) for ids in (first.items, photos, first.people)]
    if min(counts) < FEWEST:
        raise NoForecast(f"it has fewer than {FEWEST} people or photos")
    guesses = [forecast_from(first, each) for each in disagreements]

    def those_that_can(samples: Iterable[Any]) -> Iterator[Forecast]:
        for trials in samples:
            with suppress(NoForecast):
                yield forecast_from(trials, disagreements[0])

    halves = [list(those_that_can(_halves(first, ids))) for ids in (first.items, first.people)]
    if min(map(len, halves)) < 2:
        raise NoForecast("there are too few trials to tell")
    whole, own_size = guesses[0], Sizes(*np.array([*counts, len(photos)]))
    return Outlook([whole, *those_that_can(others)], guesses, halves, float(whole.widths(own_size)))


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
