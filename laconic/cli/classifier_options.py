"""The options that go with --model, in every command that has one."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from classifiers import catalogue
from classifiers.mapping import ClassMapping
from classifiers.training import training_photos
from laconic import api

_OPTIONS = (
    click.option(
        "--train", type=click.Path(exists=True, path_type=Path), help="Labelled photos, for a probe or a baseline."
    ),
    click.option("--prompt", default="", help="For a zero-shot or chat model, with {} for the class or classes."),
    click.option(
        "--class-prompt", "class_prompts", nargs=2, multiple=True, metavar="CLASS TEXT", help="One class's own prompt."
    ),
    click.option("--square", is_flag=True, help="Show it the participants' square, not the image stretched."),
)


def add(command: Callable[..., None]) -> Callable[..., None]:
    """The command takes them as keyword arguments, and hands them on to `load`."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def check(models: Sequence[str], train: Path | None) -> None:
    """Before anything is loaded."""
    for model in models:
        catalogue.check_name(model, local_files=True)
    if any(map(catalogue.needs_training, models)) != (train is not None):
        raise click.UsageError("--train goes with a baseline or a probe, and only with one.")


def load(
    model: str, mapping: ClassMapping, train: Path | None, class_prompts: Sequence[tuple[str, str]], **options: Any
) -> api.LoadedClassifier:
    photos = None
    if train and catalogue.needs_training(model):
        found = training_photos(train, mapping, lambda warning: click.echo(warning, err=True))
        photos = ((image, mapping.names[label]) for image, label in found)
    return api.load_classifier(model, mapping, train=photos, class_prompts=dict(class_prompts), **options)
