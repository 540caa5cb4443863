from django.db import models
from django.utils import timezone

from experiments.models.trials import Session
from laconic.core.real_size import Viewing


class Measurement(models.Model):
    """One try at measuring a participant's screen, and their distance from it. The latest plausible one is in force."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="measurements")
    trials_before = models.PositiveIntegerField()  # that the session had ended by then
    # Lengths are in CSS pixels.
    card_px = models.FloatField()
    blind_spot_px = models.JSONField(default=list, blank=True)
    # These three tell when the screen or its zoom has changed.
    pixel_ratio = models.FloatField()
    screen_long_px = models.PositiveIntegerField()
    screen_short_px = models.PositiveIntegerField()
    fault = models.CharField(max_length=10, blank=True)  # see Viewing.fault
    display_size = models.PositiveIntegerField(null=True)  # that gives the study's real size; null with a fault
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Measurement {self.pk}"

    @property
    def viewing(self) -> Viewing:
        return Viewing(self.card_px, self.pixel_ratio, self.blind_spot_px)
