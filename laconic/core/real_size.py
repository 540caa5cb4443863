"""A picture's real size, from a bank card and the blind spot (Li, Joo, Yeatman and Reinecke, 2020)."""

from collections.abc import Sequence
from math import radians, tan
from statistics import median
from typing import NamedTuple

CARD_CM = 8.56  # the long side of an ID-1 card
BLIND_SPOT_DEGREES = 13.5
PASSES = 5  # of the dot into the blind spot

# The outline of the card starts at this length, which is too small on any usual screen.
FIRST_CARD_PX = 140
# Wide enough for a television and for the sharpest phone.
LEAST_PPI, MOST_PPI = 40, 700
NEAREST_CM, FARTHEST_CM = 20, 120
# All passes but one must lie within this share of their median.
AGREEMENT = 0.15


class Viewing(NamedTuple):
    """What a person measured, in CSS pixels."""

    card_px: float
    pixel_ratio: float
    blind_spot_px: Sequence[float] = ()  # from the point of fixation to the dot, at each pass

    @property
    def px_per_cm(self) -> float:
        return self.card_px / CARD_CM

    @property
    def distance_cm(self) -> float | None:
        if not self.blind_spot_px:
            return None
        return median(self.blind_spot_px) / self.px_per_cm / tan(radians(BLIND_SPOT_DEGREES))

    def fault(self) -> str:
        """Why it is implausible: "card", "scatter" or "distance". Empty if it is plausible."""
        ppi = self.px_per_cm * self.pixel_ratio * 2.54
        if self.card_px == FIRST_CARD_PX or not LEAST_PPI <= ppi <= MOST_PPI:
            return "card"
        if self.distance_cm is None:
            return ""
        middle = median(self.blind_spot_px)
        if sum(abs(each - middle) > AGREEMENT * middle for each in self.blind_spot_px) > 1:
            return "scatter"
        return "" if NEAREST_CM <= self.distance_cm <= FARTHEST_CM else "distance"

    def px_for(self, size: float) -> int:
        """The size is in degrees if the blind spot was measured, and otherwise in centimetres."""
        distance = self.distance_cm
        cm = size if distance is None else 2 * distance * tan(radians(size) / 2)
        return round(cm * self.px_per_cm)
