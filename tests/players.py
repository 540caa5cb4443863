"""Simulated players, as tallies, for judging the flag for being right far earlier than others.

A player sees a photo from some step on. That step has a part that is the photo's and a part that is the player's."""

import numpy as np

from experiments.domain.play.tallies import Tally

# The usual step of recognition, its spread over photos, and the last step.
LADDERS = {"colour": (1.2, 1.2, 10), "resolution": (11, 3, 20), "crop": (12, 4, 20), "combined": (14, 3, 20)}


def player(luck, trials=40, people_share=0.2, known=0.0, blind=False, classes=20):
    """`people_share` of the variance lies between players. A cheat has learnt the classes of `known` of the photos."""
    tally, own = Tally(), luck.normal(0, people_share**0.5)
    for name, (usual, spread, last) in LADDERS.items():
        count = tally.main[name] = trials // len(LADDERS)
        noise = luck.normal(0, (1 - people_share) ** 0.5, count)
        steps = np.rint(usual + spread * (own + noise)).clip(1, last).astype(int)
        is_right = luck.random(count) < (1 / classes if blind else 0.85)
        is_known = luck.random(count) < known
        steps[is_known | blind], is_right[is_known] = 1, True
        tally.right_steps[name], tally.wrong_steps[name] = sorted(steps[is_right]), sorted(steps[~is_right])
    return tally
