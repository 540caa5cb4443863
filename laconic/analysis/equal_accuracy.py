"""How much more a machine needs than people, when it is made exactly as accurate as they are."""

from typing import NamedTuple

import numpy as np

from laconic.analysis import intervals
from laconic.analysis.intervals import UNDEFINED, Estimate, Floats
from laconic.core.matched import Climbs, least_as_accurate


class Attempts(NamedTuple):
    """People's ended trials of one reduction, without the abandoned ones. Each field has a value for each trial."""

    ladders: np.ndarray  # its place among the machine's ladders
    people: np.ndarray
    recognised: np.ndarray
    values: np.ndarray  # of the measure, on the frame where it ended
    items: np.ndarray | None = None  # without them, each ladder is resampled by itself


class Comparison(NamedTuple):
    factor: Estimate  # the machine's geometric mean over people's; undefined if it never gets as accurate
    is_bound: bool  # the machine is more accurate on the first frame already, so it may need less still
    people_accuracy: float
    best_accuracy: float  # the machine's, at whichever caution makes it most accurate
    shortfall: Estimate  # people's accuracy less that


def compare(climbs: Climbs, values: Floats, attempts: Attempts) -> Comparison:
    """`values` holds the measure on each frame, as (ladders, frames). The machine is given exactly people's trials."""
    right = attempts.recognised.astype(bool)
    logs = np.log(attempts.values, where=right, out=np.zeros(len(right)))
    centre = logs.sum() / max(1, right.sum())  # resamples are summed in float32, which small numbers suit
    machine_logs = np.log(values[np.arange(len(values)), climbs.steps]) - centre
    by_ladder = np.concatenate([np.ones((3, len(values))), climbs.right, np.where(climbs.right, machine_logs, 0)]).T
    features = by_ladder.copy()[attempts.ladders]  # the copy is laid out by rows, which are far quicker to pick and sum
    features[:, 1], features[:, 2] = right, right * (logs - centre)
    total = _Sums.of(features.sum(axis=0))
    matching = int(least_as_accurate(total.machine_hits, total.hits))

    def statistic(columns: Floats) -> Floats:
        sums = _Sums.of(columns)
        shares = [sums.hits, sums.machine_hits[..., matching], sums.hits - sums.machine_hits[..., matching]]
        return np.stack([sums.log_factor(sums.hits), *(share / sums.trials for share in shares)], axis=-1)

    items = attempts.ladders if attempts.items is None else attempts.items
    spread = intervals.resample(features, statistic, items, attempts.people)
    log_factor, people, matched, gap = (spread.part(slice(place, place + 1)) for place in range(4))
    accuracy, best = float(total.hits / total.trials), float(total.machine_hits.max() / total.trials)
    gap_low, gap_high = (limit.item() for limit in intervals.difference_limits(people, matched, gap))
    if best < accuracy or not accuracy:
        return Comparison(UNDEFINED, False, accuracy, best, Estimate(accuracy - best, gap_low, gap_high))
    value = log_factor.value.item()
    low, high = (limit.item() for limit in intervals.symmetric_limits(log_factor))
    if not np.isnan(low):
        # Where accuracy hardly rises with caution, a small error in it moves the matching caution a long way, and
        # resamples understate that. So the interval also holds the factor at every accuracy that is still in doubt.
        rash, careful = total.hits + total.trials * (np.array([gap_low, gap_high]) - gap.value)
        low = float(np.fmin(low, total.log_factor(np.maximum(rash, 1))))
        high = float(np.fmax(high, total.log_factor(careful, beyond_reach=-1)))
    factor = Estimate(*np.exp([value, low, high]).tolist())
    return Comparison(factor, bool(total.machine_hits[0] > total.hits), accuracy, best, UNDEFINED)


class _Sums(NamedTuple):
    """Over some trials: right guesses, and the logs of the measure at them. A machine's last axis is its caution."""

    trials: Floats
    hits: Floats
    logs: Floats
    machine_hits: Floats
    machine_logs: Floats

    @classmethod
    def of(cls, columns: Floats) -> "_Sums":
        return cls(columns[..., 0], columns[..., 1], columns[..., 2], *np.split(columns[..., 3:], 2, axis=-1))

    def log_factor(self, wanted: Floats, beyond_reach: int | None = None) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):
            return log_need(self.machine_hits, self.machine_logs, wanted, beyond_reach) - self.logs / self.hits


def log_need(hits: Floats, logs: Floats, wanted: Floats, beyond_reach: int | None = None) -> Floats:
    """The mean log at a machine's right guesses, when it mixes two neighbouring cautions to be right `wanted` times.

    If it cannot be, it plays at the caution in the place `beyond_reach`, or else at its most accurate."""
    place = least_as_accurate(hits, np.asarray(wanted))
    if beyond_reach is not None:
        place = np.where(hits.max(axis=-1) < wanted, beyond_reach, place)
    pair = np.stack([np.where(place > 0, place - 1, place), place], axis=-1)
    hits, logs = (np.take_along_axis(sums, pair, axis=-1) for sums in (hits, logs))
    gain = hits[..., 1] - hits[..., 0]
    mix = np.where(gain > 0, (wanted - hits[..., 0]) / np.maximum(gain, 1), 1).clip(0, 1)
    weights = np.stack([1 - mix, mix], axis=-1)
    return np.asarray((weights * logs).sum(axis=-1) / (weights * hits).sum(axis=-1))
