from django.db import models

from experiments.models.machines import Observer
from experiments.models.studies import Cell, Study


class Report(models.Model):
    """A study's statistics, as a worker last computed them. It can be deleted, and is then computed again."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="+")
    basis = models.CharField(max_length=64)  # a digest of the data that it rests on
    as_of = models.DateTimeField()
    facts = models.JSONField()  # what the page says in words: counts, names and versions

    def __str__(self) -> str:
        return f"Results of {self.study}"


class ReportFile(models.Model):
    """One of a report's tables, as JSON, or one of its figures."""

    report = models.ForeignKey(Report, models.CASCADE, related_name="files", db_index=False)
    name = models.CharField(max_length=100)
    content = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["report", "name"], name="one_file_per_name")]

    def __str__(self) -> str:
        return self.name


class CrossVerdict(models.Model):
    """What a classifier calls somebody's minimal image. Keyed by setting, since people's representative can change."""

    observer = models.ForeignKey(Observer, models.CASCADE, related_name="cross_verdicts", db_index=False)
    cell = models.ForeignKey(Cell, models.CASCADE, related_name="+")
    setting = models.CharField(max_length=30)
    answer = models.CharField(max_length=60, blank=True)  # empty for a tie

    class Meta:
        constraints = [models.UniqueConstraint(fields=["observer", "cell", "setting"], name="one_verdict_per_image")]

    def __str__(self) -> str:
        return f"{self.observer} on {self.cell} at {self.setting}"
