from collections.abc import Sequence

import numpy as np
from django.db import models

from classifiers import catalogue
from classifiers.names import readable_name
from experiments.models.photos import Collection
from experiments.models.studies import Cell, Study
from laconic.core import matched


class Observer(models.Model):
    """A classifier that takes part in a study."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="observers")
    name = models.CharField(max_length=255)
    training = models.ForeignKey(Collection, models.PROTECT, null=True, blank=True, related_name="+")
    training_digest = models.CharField(max_length=64, blank=True)  # of all that a baseline or probe was fitted on
    devices = models.JSONField(default=list, blank=True)  # what workers have run it on
    # Stored by the job that first loads or fits it, since the web process cannot.
    weights_hash = models.CharField(max_length=100, blank=True)
    source = models.TextField(blank=True)
    revision = models.CharField(max_length=100, blank=True)  # the commit of its repository
    prompts = models.JSONField(default=list, blank=True)
    input_handling = models.TextField(blank=True)  # empty if the classifier does not report it
    label_only = models.BooleanField(default=False)  # it names a class, gives no scores, and gets no search

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_observer_per_name")]

    def __str__(self) -> str:
        return self.name

    @property
    def is_chat_model(self) -> bool:
        return catalogue.kind_of(self.name) is catalogue.Kind.CHAT

    @property
    def searches(self) -> bool:
        """Whether it looks for minimal images, besides scoring the study's frames."""
        return self.study.traits.makes_minimal_images and not self.label_only

    @property
    def description(self) -> str:
        """For a paper's Methods. It says what is known of the classifier, and what is not."""
        facts = [self.name] * (readable_name(self.name) != self.name)
        facts += [f"revision {self.revision[:12]}"] * bool(self.revision)
        facts.append(f"weights {self.weights_hash[:12]}" if self.weights_hash else "its weights have no hash")
        saw = f"saw {self.input_handling}" if self.input_handling else "did not report how it crops or resizes an image"
        scores = "; it named a class without giving scores, and so had no search" * self.label_only
        sentences = [f"{readable_name(self.name)} ({', '.join(facts)}) {saw}{scores}."]
        if self.is_chat_model and self.prompts:
            sentences.append(f"It was asked “{self.prompts[0]}” A reply that named no one class was no answer.")
        elif self.prompts:
            sentences.append(f"It was zero-shot, with a prompt for each class, such as “{self.prompts[0]}”")
        elif self.training_digest:
            sentences.append(f"It was fitted and calibrated on the separate collection “{self.training}”.")
        return " ".join(sentences)


class ChatReply(models.Model):
    """What a chat model said of one image. It outlives its study, so that no request is ever made twice."""

    observer = models.ForeignKey(Observer, models.SET_NULL, null=True, related_name="replies")
    request = models.CharField(max_length=64, db_index=True)  # the SHA-256 of the model, question and pixels
    reply = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["observer", "request"], name="one_reply_per_request")]

    def __str__(self) -> str:
        return self.reply


class LadderScores(models.Model):
    """What one classifier made of each frame of one cell."""

    observer = models.ForeignKey(Observer, models.CASCADE, related_name="ladder_scores", db_index=False)
    cell = models.ForeignKey(Cell, models.CASCADE, related_name="ladder_scores")
    # Every class's score on every frame, in full float64: with fewer digits a very sure classifier would tie.
    scores = models.BinaryField()
    # These follow from the scores, and are all that the matched protocol reads.
    answers = models.JSONField()  # on each frame, the position of the top class, or -1 for a tie
    confidences = models.JSONField()
    last_frame_answer = models.CharField(max_length=60, blank=True)  # on the original, or a cross-test's one frame

    class Meta:
        verbose_name_plural = "ladder scores"
        constraints = [models.UniqueConstraint(fields=["observer", "cell"], name="one_set_of_scores_per_cell")]

    def __str__(self) -> str:
        return f"{self.observer} on {self.cell}"

    @classmethod
    def of(cls, observer: Observer, cell: Cell, scores: np.ndarray, names: Sequence[str]) -> "LadderScores":
        """From scores shaped (frames, classes)."""
        answers = matched.top_answers(scores).tolist()
        return cls(
            observer=observer,
            cell=cell,
            scores=scores.astype("<f8").tobytes(),
            answers=answers,
            confidences=matched.streaks(answers) if observer.label_only else matched.confidences(scores).tolist(),
            last_frame_answer=matched.name_of(answers[-1], names),
        )

    def array(self) -> np.ndarray:
        """The scores, shaped (frames, classes)."""
        return np.frombuffer(self.scores, "<f8").reshape(len(self.answers), -1)


class MachineResult(models.Model):
    """One classifier's search of one cell. A minimal image's fields are empty where the photo has none."""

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

    class Meta:
        constraints = [models.UniqueConstraint(fields=["observer", "cell"], name="one_result_per_cell")]

    def __str__(self) -> str:
        return f"{self.observer} on {self.cell}"
