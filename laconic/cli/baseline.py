from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import click
from PIL import Image

from classifiers.baselines import BASELINES, fit, shrunk
from classifiers.mapping_table import plain
from laconic.core.errors import LaconicError
from laconic.core.source import digest
from laconic.files.datasets import Found, Listing, Skipped, find_photos, on_disk, with_idx_labels

PATH = click.Path(exists=True, path_type=Path)
SKIPS_SHOWN = 5


@click.command(epilog="\b\nNAME is one of:\n" + "\n".join(f"  {name:22}{text}" for name, text in BASELINES.items()))
@click.argument("name", type=click.Choice(list(BASELINES), case_sensitive=False), metavar="NAME")
@click.option("--train", type=PATH, required=True, help="The labelled images to fit on.")
@click.option("--test", type=PATH, required=True, help="The labelled images to score on.")
def command(name: str, train: Path, test: Path) -> None:
    """Fit a simple classifier and print its accuracy.

    PATH is a folder of class folders, an archive of one, or an IDX images file with its labels beside it.
    """
    training, testing = _listing(train), _listing(test)
    classes = sorted({_label(photo) for photo in training.photos + testing.photos})
    if len(classes) < 2:
        raise LaconicError(f"{train} has only one class, “{classes[0]}”. Give the folder that holds the class folders.")

    images, labels, seen = [], [], set()
    for source, label in _labelled(training, classes):
        images.append(shrunk(name, source))
        labels.append(label)
        seen.add(digest(source))
    fitted = fit(name, images, labels, len(classes), class_names=classes, calibrated=False)

    right = total = shared = 0
    questions = _labelled(testing, classes)
    while batch := list(islice(questions, 256)):
        for (source, label), scores in zip(batch, fitted.probabilities(image for image, _ in batch), strict=True):
            right += (scores >= scores[label]).sum() == 1  # a tie is not correct
            shared += digest(source) in seen
        total += len(batch)

    click.echo(f"{name}: {right / total:.2%} ({right:,} of {total:,} right, fitted on {len(labels):,} images)")
    if shared:
        click.echo(f"Not a fair test: {shared:,} of the {total:,} test images are also training images.")


def _label(photo: Found) -> str:
    return plain(photo.label or photo.folder)


def _listing(path: Path) -> Listing:
    listing = find_photos(on_disk(with_idx_labels([path])))
    if not listing.photos:
        why = f" ({listing.skipped[0].name}: {listing.skipped[0].reason})" if listing.skipped else ""
        raise LaconicError(f"{path} holds no labelled images{why}")
    for photo in listing.photos:
        if not _label(photo):
            photo.problem = "not in a class folder"
    listing.skipped += [Skipped(photo.name, photo.problem) for photo in listing.photos if photo.problem]
    listing.photos = [photo for photo in listing.photos if not photo.problem]
    return listing


def _labelled(listing: Listing, classes: list[str]) -> Iterator[tuple[Image.Image, int]]:
    numbers = {name: number for number, name in enumerate(classes)}
    unread = []
    for photo, load in listing.read(listing.photos):
        try:
            yield load(), numbers[_label(photo)]
        except LaconicError as error:
            unread.append(Skipped(photo.name, str(error)))
    skipped = unread + listing.skipped
    for each in skipped[:SKIPS_SHOWN]:
        click.echo(f"Skipped {each.name}: {each.reason}", err=True)
    if len(skipped) > SKIPS_SHOWN:
        click.echo(f"Skipped {len(skipped) - SKIPS_SHOWN:,} more files", err=True)
    if len(unread) == len(listing.photos):
        raise LaconicError("None of the images could be read")
