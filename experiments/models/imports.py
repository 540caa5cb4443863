from django.db import models

from experiments.models.jobs import Job
from experiments.models.photos import Collection, Photo


class Import(models.Model):
    """One attempt to bring photos into a collection. From the browser it has a job; the command does it itself."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="imports")
    source = models.CharField(max_length=255)
    label = models.CharField(max_length=60, blank=True)  # for photos that no table labels
    per_class = models.PositiveIntegerField(null=True, blank=True)  # null: all
    seed = models.PositiveIntegerField(default=1)
    uploads = models.JSONField(default=list, blank=True)  # [[name, bytes, name in the store], …] until it has ended
    choices = models.JSONField(default=dict, blank=True)  # the other fields of laconic.files.datasets.Choices
    plan = models.JSONField(null=True, blank=True)  # as the page shows it, until the import has ended
    is_accepted = models.BooleanField(default=False)
    job = models.OneToOneField(Job, models.SET_NULL, null=True, blank=True, related_name="photo_import")
    not_drawn = models.PositiveIntegerField(default=0)  # labelled photos that the sample left unopened
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Import of {self.source}"

    @property
    def awaits_acceptance(self) -> bool:
        return bool(self.uploads and not self.is_accepted and self.job and self.job.status == Job.Status.DONE)


class ImportLine(models.Model):
    """What became of one file."""

    class Outcome(models.TextChoices):
        ADDED = "added"
        PRESENT = "present", "Already there"
        NEAR_COPY = "near_copy", "Near copies"
        CONFLICT = "conflict", "Under two labels"
        UNREADABLE = "unreadable"
        UNLABELLED = "unlabelled", "No class"
        PASSED_OVER = "passed_over", "Passed over"

    photo_import = models.ForeignKey(Import, models.CASCADE, related_name="lines", db_index=False)
    name = models.TextField()
    outcome = models.CharField(max_length=12, choices=Outcome)
    label = models.CharField(max_length=60, blank=True)
    detail = models.TextField(blank=True)
    photo = models.ForeignKey(Photo, models.SET_NULL, null=True, blank=True, related_name="+")

    class Meta:
        indexes = [models.Index(fields=["photo_import", "outcome"])]

    def __str__(self) -> str:
        return f"{self.name}: {self.get_outcome_display()}"
