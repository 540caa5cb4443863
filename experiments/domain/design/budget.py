"""Puts a price on each design of a plan, and picks among them."""

from collections.abc import Iterable
from math import sqrt
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from experiments.domain.design.drafts import FIXED_LEVEL_JUDGEMENTS
from experiments.models import Study

WIDEST, MIDDLE = "widest", "middle"
FALLBACK_WIDTH = 1.5
# Beyond this an interval says nothing, and its figure would only be noise.
USELESS_WIDTH = 100


class Design(NamedTuple):
    photos_per_class: int | None
    photos: int
    items: int  # the most trials that one person can have
    judgements: int
    trials_per_person: int
    people: int
    trials: int  # in all


class Rates(NamedTuple):
    pay: float  # an hour
    fee: float  # the platform's, in per cent
    seconds_a_trial: float
    minutes_besides: float  # for consent, instructions and questions


class Option(NamedTuple):
    design: Design
    width: float  # the interval's upper end over its lower, in a typical study
    low: float  # four studies in five should get a width from this to the next
    high: float
    minutes: float  # for each person
    hours: float  # for all
    cost: float
    most_bonus: float

    @property
    def is_useless(self) -> bool:
        return self.high >= USELESS_WIDTH

    def reaches(self, wanted: float) -> bool:
        """Over its whole likely range: by the typical width, every second study would fall short."""
        return self.high <= wanted and not self.is_useless


class Advice(NamedTuple):
    wanted: float
    current: Option | None  # the draft as it stands; None if it takes any number of people, or too few
    cheapest: Option | None  # of those that reach the wanted width within the researcher's limits
    narrowest: Option | None  # within those limits
    default: Option | None  # the cheapest that reaches it with the default judgements and trials, by photos alone

    @property
    def least_factor(self) -> float:
        """The smallest whose interval, at the wanted width, would leave out 1."""
        return sqrt(self.wanted)

    @property
    def saving(self) -> float | None:
        """In per cent of the default's cost."""
        return 100 * (1 - self.cheapest.hours / self.default.hours) if self.cheapest and self.default else None


def usual_seconds(draft: Study) -> float:
    """A guess at the length of a trial, for want of a pilot."""
    seconds = 5 if draft.traits.has_fixed_levels else 20 if draft.traits.is_steered else 15
    return min(seconds, draft.time_limit or seconds)


def default_judgements(draft: Study) -> int | None:
    return FIXED_LEVEL_JUDGEMENTS if draft.traits.has_fixed_levels else Study().judgements_wanted


def priced(draft: Study, plan: dict[str, Any], comparison: str, rates: Rates) -> list[Option]:
    """`comparison` is WIDEST, MIDDLE, or the place of one among the plan's."""
    if comparison in (WIDEST, MIDDLE):
        logs = np.quantile(plan["widths"], 1 if comparison == WIDEST else 0.5, axis=0)
    else:
        logs = plan["widths"][int(comparison)]
    widths = np.exp(np.minimum(logs, USELESS_WIDTH)).clip(max=USELESS_WIDTH).T.tolist()  # twice, or it could overflow
    options, markup = [], 1 + rates.fee / 100
    for design, (width, low, high) in zip(map(Design._make, plan["designs"]), widths, strict=True):
        trials = design.trials_per_person + draft.practice_trials + draft.catch_trials
        minutes = rates.minutes_besides + trials * rates.seconds_a_trial / 60
        hours, bonus = design.people * minutes / 60, design.trials * float(draft.bonus_per_100_points) * markup
        options.append(Option(design, width, low, high, minutes, hours, hours * rates.pay * markup, bonus))
    return options


def advise(
    draft: Study, options: list[Option], wanted: float | None, most_minutes: float, least_judgements: int
) -> Advice:
    """With no wanted width, it is the most that the draft as it stands is likely to give, if that is of any use."""
    size = attrgetter("photos_per_class", "judgements", "trials_per_person")
    own_size = draft.photos_per_class, draft.judgements_wanted, draft.trials_per_person
    current = next((each for each in options if size(each.design) == own_size), None)
    width = wanted or (current.high if current and not current.is_useless else FALLBACK_WIDTH)
    allowed = [each for each in options if each.minutes <= most_minutes and each.design.judgements >= least_judgements]
    judgements, trials = default_judgements(draft), Study().trials_per_person
    defaults = [each for each in with_trials(options, trials) if each.design.judgements == judgements]

    def cheapest(among: Iterable[Option]) -> Option | None:
        return min((each for each in among if each.reaches(width)), key=attrgetter("hours", "high"), default=None)

    narrowest = min(allowed, key=attrgetter("high", "width", "hours"), default=None)
    return Advice(width, current, cheapest(allowed), narrowest, cheapest(defaults))


def with_trials(options: Iterable[Option], trials: int) -> list[Option]:
    """Those with this many trials a person, or with as many as their photos allow."""
    return [each for each in options if each.design.trials_per_person == min(trials, each.design.items)]
