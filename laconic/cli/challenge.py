import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click
from rich.console import Console
from rich.progress import track

from classifiers import baselines, catalogue
from classifiers.labelling import Labeller
from classifiers.mapping import ClassMapping
from classifiers.protocol import Classifier
from laconic.challenge import download, scoring
from laconic.challenge.predictions import HEADER, read_predictions
from laconic.core.errors import LaconicError
from laconic.files.datasets import find_photos, on_disk, with_idx_labels
from laconic.files.spreadsheet import csv_bytes

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FILE_OR_FOLDER = click.Path(exists=True, path_type=Path)


@click.group()
def command() -> None:
    """Predict on a challenge's test set, or score predictions.

    TEST_SET is the zip from the challenge's page, or the folder that it unpacks to. No site is needed.
    """


@command.command()
@click.argument("test_set", type=FILE_OR_FOLDER)
@click.option("--model", required=True, help="A timm or torchvision name, a plug-in, or a baseline.")
@click.option("--train", type=FILE_OR_FOLDER, help="For a baseline: the labelled photos to fit it on.")
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The CSV to write.")
def predict(test_set: Path, model: str, train: Path | None, out: Path) -> None:
    """Write a classifier's predictions, ready to submit."""
    if (model in baselines.BASELINES) != (train is not None):
        raise click.UsageError(f"--train goes with a baseline, and only with one: {', '.join(baselines.BASELINES)}.")
    if out.exists() and out.samefile(test_set):
        raise click.UsageError("--out names the test set itself.")
    if not out.parent.is_dir():
        raise click.UsageError(f"--out is in the folder {out.parent}, which does not exist.")
    with download.open_download(test_set) as images:
        classifier = _fitted(model, train, images.mapping) if train else catalogue.load(model, images.mapping)
        console = Console(stderr=True)
        predictions = download.predict(images, classifier)
        rows = list(track(predictions, model, len(images.ids), console=console, disable=not console.is_terminal))
    out.write_bytes(csv_bytes(HEADER, rows))
    click.echo(f"Wrote {len(rows):,} predictions to {out}")


def _fitted(name: str, train: Path, mapping: ClassMapping) -> Classifier:
    listing, labeller = find_photos(on_disk(with_idx_labels([train]))), Labeller(mapping)
    images, labels, skipped = [], [], []
    for photo, load in listing.read(listing.photos):
        try:
            label = mapping.names.index(labeller.class_of(photo))
            images.append(baselines.shrunk(name, load()))
            labels.append(label)
        except LaconicError as error:
            skipped.append(f"{photo.name}: {error}")
    if skipped:
        click.echo(f"Left out {len(skipped):,} of the training photos, such as {skipped[0]}", err=True)
    return baselines.fit(name, images, labels, len(mapping.names), class_names=mapping.names, calibrated=False)


@command.command()
@click.argument("test_set", type=FILE_OR_FOLDER)
@click.argument("predictions", type=FILE)
@click.option("--answers", type=FILE, required=True, help="The answers file of the same version.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object instead of a table.")
def score(test_set: Path, predictions: Path, answers: Path, as_json: bool) -> None:
    """Print the top-1 error, as the site would."""
    with download.open_download(test_set) as images:
        ids, classes = images.ids, images.mapping.names
    with _naming(answers):
        truth = scoring.read_answers(answers, ids, classes)
    with _naming(predictions):
        scores = scoring.score(truth, read_predictions(predictions, ids, classes))
    if as_json:
        click.echo(json.dumps(scores))
        return
    click.echo(f"{'':12}{'error':>7}  {'95% interval':16}wrong")
    for name, found in scores.items():
        interval = "too few photos" if found["low"] is None else f"{found['low']:.1%} to {found['high']:.1%}"
        click.echo(f"{name:12}{found['error']:7.1%}  {interval:16}{found['wrong']:,} of {found['images']:,}")
    click.echo(f"{'chance':12}{scoring.chance_error(len(classes)):7.1%}")


@contextmanager
def _naming(file: Path) -> Iterator[None]:
    try:
        yield
    except LaconicError as error:
        raise LaconicError(f"{file}: {error}") from error
