from django.db import models
from django.utils import timezone

from experiments.models.studies import Study
from experiments.models.trials import Session


class PlatformList(models.Model):
    """Whom the recruitment platform says that it sent. Nothing else is kept of its exports, which hold demographics."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="+")
    statuses = models.JSONField(default=dict)  # {id in lower case: the platform's status in lower case, or ""}
    updated_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return f"Platform list of {self.study}"


class BonusFile(models.Model):
    """Bonuses that are paid together."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="bonus_files")
    made_at = models.DateTimeField(default=timezone.now)
    paid_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return f"Bonus file {self.pk}"


class Bonus(models.Model):
    """A session is in one file at most, so nobody is paid twice."""

    file = models.ForeignKey(BonusFile, models.CASCADE, related_name="bonuses")
    session = models.OneToOneField(Session, models.CASCADE, related_name="bonus")
    amount = models.DecimalField(max_digits=12, decimal_places=2)

    def __str__(self) -> str:
        return f"Bonus of {self.session}"
