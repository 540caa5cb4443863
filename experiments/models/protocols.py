import hashlib
from typing import Any

from django.db import models

from experiments.models.studies import Study

# Settings that bear on the results and may still change after opening, as the Methods text names them.
CHANGEABLE = {
    "judgements_wanted": "the number of judgements wanted",
    "group_question": "the question that makes groups",
    "prompt_template": "the prompt template",
    "class_prompts": "the classes’ prompts",
    "chat_question": "the question for chat models",
}


class Protocol(models.Model):
    """A study's design as it stood at opening. It is written once. Studies opened by version 0.1.0 have none."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True, related_name="protocol")
    text = models.TextField()  # TOML
    changeable = models.JSONField()  # changeable_settings() at opening

    def __str__(self) -> str:
        return f"Protocol of {self.study}"

    @property
    def sha256(self) -> str:
        """Of the file, as it is downloaded."""
        return hashlib.sha256(self.text.encode()).hexdigest()

    def changes(self) -> list[str]:
        """What is no longer as the protocol says."""
        names = CHANGEABLE | {"classifiers": "the set of classifiers"}
        return [
            names[key] for key, now in changeable_settings(self.study).items() if self.changeable.get(key, now) != now
        ]


def changeable_settings(study: Study) -> dict[str, Any]:
    classifiers = sorted([name, training] for name, training in study.observers.values_list("name", "training"))
    return {name: getattr(study, name) for name in CHANGEABLE} | {"classifiers": classifiers}
