from django.conf import settings
from django.db import models

from experiments.models.classes import ClassSet


class Collection(models.Model):
    name = models.CharField(max_length=100, unique=True)
    class_set = models.ForeignKey(ClassSet, models.PROTECT, related_name="collections")
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        help_text="With no owner, every researcher may use it.",
    )

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


def focus_at(x: int | None, y: int | None) -> tuple[int, int] | None:
    """From the two columns that store it."""
    return None if x is None or y is None else (x, y)


class PhotoFacts(models.Model):
    """What a researcher knows about a photo. A study's cells copy it, so later edits leave an open study as it was."""

    attributes = models.JSONField(default=dict, blank=True)  # {name: text}, such as {"orientation": "inverted"}
    item = models.CharField(
        max_length=255,
        blank=True,
        db_default="",
        default="",
        help_text="Photos of one item are versions of one picture. Nobody meets an item twice.",
    )
    # Where the subject is, in pixels from the top left corner of the stored source. Null: its centre.
    focus_x = models.PositiveIntegerField(null=True, blank=True)
    focus_y = models.PositiveIntegerField(null=True, blank=True)

    FACTS = ("attributes", "item", "focus_x", "focus_y")

    class Meta:
        abstract = True

    @property
    def focus(self) -> tuple[int, int] | None:
        return focus_at(self.focus_x, self.focus_y)


class Photo(PhotoFacts):
    """A labelled picture in a collection. Its pixels are in the photo store, once, under their digest."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="photos")
    name = models.CharField(max_length=255, help_text="The file that it came from.")
    label = models.CharField(max_length=60)
    digest = models.CharField(max_length=64, db_index=True)
    # Tells near copies: see laconic.core.likeness. Null until it has been taken.
    likeness = models.TextField(null=True, editable=False)
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    author = models.TextField(blank=True)
    licence = models.TextField(blank=True)
    url = models.URLField(max_length=1000, blank=True)
    changes = models.TextField(blank=True, help_text="How it differs from the credited work.")
    is_retired = models.BooleanField(default=False, help_text="New studies leave it out.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["collection", "digest"], name="one_picture_per_collection")]
        indexes = [models.Index(fields=["collection", "label", "is_retired"])]

    def __str__(self) -> str:
        return self.name

    @property
    def file_name(self) -> str:
        return self.name.rpartition("/")[2]

    @property
    def size(self) -> tuple[int, int]:
        return self.width, self.height

    @property
    def credit(self) -> str:
        return ", ".join(filter(None, [self.author, self.licence]))


class NearCopy(models.Model):
    """Two pictures of opened studies, of which one is the other resized or recompressed. Kept both ways round."""

    digest = models.CharField(max_length=64)
    other = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["digest", "other"], name="one_link_per_pair")]

    def __str__(self) -> str:
        return f"{self.digest[:8]} looks like {self.other[:8]}"


class ComparedStudy(models.Model):
    """Marks a study whose pictures' near copies are recorded."""

    study = models.OneToOneField("Study", models.CASCADE, primary_key=True, related_name="compared")

    def __str__(self) -> str:
        return str(self.study)


class Verdict(models.Model):
    """What a network calls a whole photo. Where every network contradicts the label, the label is likely wrong."""

    photo = models.ForeignKey(Photo, models.CASCADE, related_name="verdicts", db_index=False)
    network = models.CharField(max_length=255)
    answer = models.CharField(max_length=60, blank=True)  # empty for a tie
    score = models.FloatField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["photo", "network"], name="one_verdict_per_network")]

    def __str__(self) -> str:
        return f"{self.network} on {self.photo}"
