from typing import NamedTuple

from django.conf import settings
from django.db import models

from classifiers.mapping import ClassMapping
from experiments.models.languages import parent_of


class ShownClass(NamedTuple):
    """A class as the participants of one language see it."""

    name: str  # the one name that data has
    shown_name: str
    hint: str


class ClassSet(models.Model):
    """The answers to choose from. Once an opened study uses a set, editing it makes a new version."""

    name = models.CharField(max_length=100)
    version = models.PositiveIntegerField(default=1)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+")

    class Meta:
        ordering = ["name", "-version"]
        constraints = [models.UniqueConstraint(fields=["name", "version"], name="one_class_set_per_version")]

    def __str__(self) -> str:
        return f"{self.name}, version {self.version}"

    @property
    def is_frozen(self) -> bool:
        return self.studies.filter(opened_at__isnull=False).exists()

    @property
    def is_in_use(self) -> bool:
        return self.collections.exists() or self.studies.exists()

    @property
    def is_latest(self) -> bool:
        return not ClassSet.objects.filter(name=self.name, version__gt=self.version).exists()

    def mapping(self) -> ClassMapping:
        classes = list(self.classes.all())
        return ClassMapping(tuple(c.name for c in classes), tuple(tuple(c.members) for c in classes))

    def shown_in(self, language: str) -> list[ShownClass]:
        return [each.shown_in(language) for each in self.classes.all()]


class ImageClass(models.Model):
    class_set = models.ForeignKey(ClassSet, models.CASCADE, related_name="classes")
    name = models.CharField(max_length=60)
    hint = models.CharField(max_length=60, blank=True, help_text="Shown under the name, such as “not sharks”.")
    position = models.PositiveIntegerField()
    members = models.JSONField(default=list, blank=True, help_text="ImageNet wnids.")
    translations = models.JSONField(default=dict, db_default={}, blank=True)  # see languages.Translations

    class Meta:
        ordering = ["position", "pk"]
        verbose_name = "class"
        verbose_name_plural = "classes"
        constraints = [models.UniqueConstraint(fields=["class_set", "name"], name="one_class_per_name")]

    def __str__(self) -> str:
        return self.name

    def translation(self, language: str) -> dict[str, str]:
        return self.translations.get(language) or self.translations.get(parent_of(language), {})

    def shown_in(self, language: str) -> ShownClass:
        """What is not translated is shown as it is."""
        translated = self.translation(language)
        return ShownClass(self.name, translated.get("name") or self.name, translated.get("hint") or self.hint)
