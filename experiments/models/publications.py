from django.db import models
from django.utils import timezone

from experiments.models.studies import Study


class Publication(models.Model):
    """A study's gallery, made public. The row outlasts taking it down, since what was seen stays seen."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="publication")
    terms = models.TextField()
    is_public = models.BooleanField(default=True)
    published_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Gallery of {self.study}"
