from django.db import models


class Allowance(models.Model):
    """How often somebody has done a limited thing in one period. The key is a keyed hash, never an address."""

    key = models.CharField(max_length=64, primary_key=True)
    used = models.PositiveIntegerField(default=0)
    ends_at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return f"{self.used} used"
