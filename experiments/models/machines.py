from django.db import models

from experiments.models.photos import Collection
from experiments.models.studies import Cell, Study


class Observer(models.Model):
    """A classifier that takes part in a study."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="observers")
    name = models.CharField(max_length=255)
    training = models.ForeignKey(Collection, models.PROTECT, null=True, blank=True, related_name="+")  # a baseline's
    # Stored by the job that first loads or fits it, since the web process cannot.
    weights_hash = models.CharField(max_length=100, blank=True)
    source = models.TextField(blank=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_observer_per_name")]

    def __str__(self) -> str:
        return self.name


class MachineResult(models.Model):
    """What one classifier made of one cell. A minimal image's fields are empty where the photo has none."""

    observer = models.ForeignKey(Observer, models.CASCADE, related_name="results")
    cell = models.ForeignKey(Cell, models.CASCADE, related_name="machine_results")
    minimal_setting = models.CharField(max_length=30, blank=True)
    minimal_bytes = models.PositiveIntegerField(null=True)
    minimal_blank_like = models.BooleanField(null=True)
    confident_setting = models.CharField(max_length=30, blank=True)
    confident_bytes = models.PositiveIntegerField(null=True)
    confident_blank_like = models.BooleanField(null=True)
    path = models.JSONField(default=list)  # settings, as lists of six
    evaluations = models.PositiveIntegerField(default=0)
    search_version = models.CharField(max_length=30, blank=True)
    # The matched protocol: scores[frame][class] on the cell's frames, and its guess at the usual threshold.
    scores = models.JSONField()
    matched_step = models.PositiveIntegerField()
    matched_answer = models.CharField(max_length=60, blank=True)  # empty for a tie
    matched_bytes = models.PositiveIntegerField()
    last_frame_answer = models.CharField(max_length=60, blank=True)  # on the original, or a cross-test's one frame

    class Meta:
        constraints = [models.UniqueConstraint(fields=["observer", "cell"], name="one_result_per_cell")]

    def __str__(self) -> str:
        return f"{self.observer} on {self.cell}"
