import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
from rich.console import Console
from rich.progress import track

from classifiers import catalogue
from laconic.challenge import download, scoring
from laconic.challenge.predictions import HEADER, read_predictions
from laconic.cli import classifier_options
from laconic.core.errors import LaconicError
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
@click.option("--model", required=True, help="A classifier's name, as for `laconic minimise`, or chat:MODEL.")
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The CSV to write.")
@classifier_options.add
def predict(test_set: Path, model: str, out: Path, **options: Any) -> None:
    """Write a classifier's predictions, ready to submit."""
    classifier_options.check([model], options["train"])
    if out.exists() and out.samefile(test_set):
        raise click.UsageError("--out names the test set itself.")
    if out.exists() and not _holds_predictions(out):
        raise click.UsageError(f"--out would replace {out}, which holds no predictions. Choose another name.")
    if not out.parent.is_dir():
        raise click.UsageError(f"--out is in the folder {out.parent}, which does not exist.")
    with download.open_download(test_set) as images:
        classifier = classifier_options.load(model, images.mapping, calibrated=False, **options).observer
        if catalogue.kind_of(model) is catalogue.Kind.CHAT:
            click.echo(
                f"Up to {len(images.ids):,} images will be sent to {classifier.device}, one a request.", err=True
            )
        console = Console(stderr=True)
        predictions = download.predict(images, classifier)
        rows = list(track(predictions, model, len(images.ids), console=console, disable=not console.is_terminal))
    out.write_bytes(csv_bytes(HEADER, rows))
    click.echo(f"Wrote {len(rows):,} predictions to {out}")


def _holds_predictions(path: Path) -> bool:
    """A slip could name the answers, the training photos' table, or a file of the unpacked test set."""
    if not path.is_file():
        return True  # such as /dev/stdout
    with path.open("rb") as file:
        return file.readline(100) in (b"", csv_bytes(HEADER, []))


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
