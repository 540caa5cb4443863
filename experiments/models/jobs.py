from django.db import models
from django.utils import timezone

from experiments.models.machines import Observer
from experiments.models.photos import Photo
from experiments.models.studies import Study

# Untried jobs come before those that were tried, and one classifier's jobs together, so that it is loaded once.
QUEUE_ORDER = ("priority", "attempt", "-is_photo_met", "observer_id", "id")


class Job(models.Model):
    """Work for a worker. The row is the truth; a broker's message is only a call to look here."""

    class Kind(models.TextChoices):
        IMPORT = "import"  # make a plan for uploaded photos, or follow it
        EXPIRE = "expire"  # discard an upload whose plan nobody has accepted
        LIKENESS = "likeness"  # take the likenesses of photos that lack one
        SCREEN = "screen"  # have networks check a collection's labels
        LADDERS = "ladders"  # render one photo's frames
        PREPARE = "prepare"  # load or fit a classifier
        SCORE = "score"  # have a classifier judge every frame of one photo
        SEARCH = "search"  # find a classifier's minimal images of one photo
        CROSS = "cross"  # have a classifier name others' minimal images
        RESULTS = "results"  # compute a study's statistics and figures
        PLAN = "plan"  # forecast the width of a draft's intervals
        FREEZE = "freeze"  # pack a challenge's test set
        LEADERBOARD = "leaderboard"  # enter a study's classifier in its challenge
        TIDY = "tidy"  # clear what has been deleted off the disk

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    class Priority(models.IntegerChoices):
        AWAITED = 0  # somebody is looking at a page that needs it
        NORMAL = 1
        SCORING = 2  # the primary comparison needs these alone, so all come before any search
        BULK = 3

    kind = models.CharField(max_length=30)
    study = models.ForeignKey(Study, models.CASCADE, null=True, blank=True, related_name="jobs")
    observer = models.ForeignKey(Observer, models.CASCADE, null=True, blank=True, related_name="jobs")
    photo = models.ForeignKey(Photo, models.CASCADE, null=True, blank=True, related_name="+")
    payload = models.JSONField(default=dict, blank=True)
    priority = models.PositiveSmallIntegerField(choices=Priority, default=Priority.NORMAL)
    # Somebody has been shown the photo, so its results are wanted sooner. Workers keep this up to date.
    is_photo_met = models.BooleanField(default=False, db_default=False)
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    # Counts claims, and fences off a worker that outlived its lease.
    attempt = models.PositiveIntegerField(default=0)
    failures = models.PositiveIntegerField(default=0)
    # Queued: not to be claimed before. Running: when the lease runs out.
    due_at = models.DateTimeField(default=timezone.now)
    progress = models.FloatField(default=0)
    error = models.TextField(blank=True)
    # While it runs: when the classifier was asked what it has yet to answer.
    unanswered_since = models.DateTimeField(null=True, blank=True)
    started_at = models.DateTimeField(null=True, blank=True)
    finished_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        indexes = [models.Index(fields=["status", *QUEUE_ORDER], name="job_queue")]

    def __str__(self) -> str:
        return f"{self.kind} job {self.pk}"
