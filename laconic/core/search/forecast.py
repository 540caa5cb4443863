"""Guesses the margin at settings not yet tried from those that were: a Gaussian process.

Two settings have like margins when their boxes overlap and they are alike in blur and in colour. The constants are
rounded maximum-likelihood fits to ResNet-18's margins. They only steer, so a bad guess costs time, never soundness.
"""

import numpy as np

from laconic.core.search.strides import sizes

_SPREAD = 3.0
_REACH = 3.0  # the distance at which the correlation has fallen to 1/e
_BLUR_DISTANCE, _COLOUR_DISTANCE = 1.2, 0.8
_TREND = np.array([0.4, -4.5, -4.5])  # for each unit of log area, of blur and of coarseness
_NOISE, _RESAMPLING_NOISE = 0.1, 0.45


def tempered(margins: np.ndarray) -> np.ndarray:
    """Wide margins swing more and matter less, so they are drawn in."""
    return 3 * np.arcsinh(margins / 3)


def forecast(
    tried: np.ndarray, margins: np.ndarray, untried: np.ndarray, long_side: int
) -> tuple[np.ndarray, np.ndarray]:
    """The mean and the standard deviation of each untried setting's tempered margin."""
    count = len(tried)
    settings = np.concatenate([tried, untried])
    sides = sizes(settings, long_side)
    left, top, right, bottom, scale, levels = settings.T.astype(np.float32)
    area = (right - left) * (bottom - top)
    blur, coarseness = np.log1p(60 / sides).mean(axis=1, dtype=np.float32), np.log1p(6 / levels)

    def overlap(low: np.ndarray, high: np.ndarray) -> np.ndarray:
        return np.maximum(0, np.minimum.outer(high[:count], high) - np.maximum.outer(low[:count], low))

    shared = overlap(left, right) * overlap(top, bottom)
    distance = 1 - shared / (area[:count, None] + area - shared)
    distance += _BLUR_DISTANCE * abs(blur[:count, None] - blur)
    distance += _COLOUR_DISTANCE * abs(coarseness[:count, None] - coarseness)
    covariance = _SPREAD**2 * np.exp(-distance / _REACH, dtype=np.float64)

    # The least change redraws every pixel of a resampled or posterised image, and that shows in a small one.
    redrawn = (scale < long_side) | (levels < 256)
    noise = _NOISE**2 + _RESAMPLING_NOISE**2 * redrawn * np.minimum(1, 40 / np.sqrt(sides.prod(axis=1)))
    trend = np.stack([np.log(area), blur, coarseness], axis=1) @ _TREND
    surprise = tempered(margins) - trend[:count]

    weights = np.linalg.inv(covariance[:, :count] + np.diag(noise[:count])) @ covariance[:, count:]
    mean = trend[count:] + surprise.mean() + (surprise - surprise.mean()) @ weights
    variance = np.maximum(0, _SPREAD**2 - (weights * covariance[:, count:]).sum(axis=0)) + noise[count:]
    return mean, np.sqrt(variance)


def chance_above_zero(mean: np.ndarray, deviation: np.ndarray) -> np.ndarray:
    """Within 0.01 of the normal distribution's."""
    return (1 + np.tanh(0.851 * mean / deviation)) / 2
