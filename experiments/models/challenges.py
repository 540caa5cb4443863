from django.db import models
from django.utils import timezone

from experiments.models.machines import Observer
from experiments.models.studies import Study
from experiments.models.trials import new_token
from laconic.core.reductions import in_order


class Challenge(models.Model):
    """What a study's test sets share. They hold the same photos, so the answers to one give away the others'."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="challenge")
    is_public = models.BooleanField(default=False)
    # Taking it down does not clear this: the images are out, so the answers stay secret until they are released.
    first_published_at = models.DateTimeField(null=True, blank=True)
    answers_released_at = models.DateTimeField(null=True, blank=True)
    # When it was first published, some of its photos may have been in a public gallery, under their classes.
    answers_were_shown = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"Challenge of {self.study}"


class FrozenSet(models.Model):
    """One version of a challenge's test set. It refers to no trial, so no withdrawal or exclusion changes it."""

    challenge = models.ForeignKey(Challenge, models.CASCADE, related_name="sets")
    version = models.PositiveIntegerField()
    rules = models.TextField()
    terms = models.TextField()
    frozen_at = models.DateTimeField(default=timezone.now)
    images = models.JSONField()  # [{"id", "label", "reduction", "photo", "digest", "setting"}], in the order of ids
    counts = models.JSONField()  # of the images, by reduction
    provisional = models.PositiveIntegerField()
    # Of the zip, once a worker has stored it.
    sha256 = models.CharField(max_length=64, blank=True)
    zip_bytes = models.PositiveBigIntegerField(null=True)

    class Meta:
        ordering = ["-version"]
        constraints = [models.UniqueConstraint(fields=["challenge", "version"], name="one_set_per_version")]

    def __str__(self) -> str:
        return f"{self.challenge.study} challenge, version {self.version}"

    @property
    def size(self) -> int:
        return sum(self.counts.values())

    @property
    def reductions(self) -> dict[str, int]:
        """The counts in their usual order, which Postgres does not keep."""
        return {reduction: self.counts[reduction] for reduction in in_order(self.counts)}

    @property
    def stem(self) -> str:
        """What the names of its downloads start with."""
        return f"{self.challenge.study.slug}-v{self.version}"

    @property
    def zip_name(self) -> str:
        return f"challenges/{self.sha256}.zip"


class Submission(models.Model):
    """The score of one file of predictions. Nothing is kept of its sender but what they typed."""

    class Status(models.TextChoices):
        WAITING = "waiting"
        APPROVED = "approved"
        DECLINED = "declined"

    frozen_set = models.ForeignKey(FrozenSet, models.CASCADE, related_name="submissions")
    observer = models.ForeignKey(Observer, models.CASCADE, null=True, blank=True, related_name="+")  # the study's own
    token = models.CharField(max_length=32, unique=True, default=new_token)  # names the sender's private page
    name = models.CharField(max_length=255)
    authors = models.CharField(max_length=200, blank=True)
    url = models.URLField(max_length=500, blank=True)
    description = models.TextField(blank=True)
    scores = models.JSONField()  # as laconic.challenge.scoring.score gives them
    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    submitted_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["frozen_set", "observer"], name="one_entry_per_observer")]

    def __str__(self) -> str:
        return self.name
