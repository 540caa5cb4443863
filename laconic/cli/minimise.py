import atexit
import gc
import json
import os
import re
import sys
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import click
from PIL import Image
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Column, Table

from classifiers.labelling import Labeller
from classifiers.mapping import ClassMapping, default_mapping
from classifiers.mapping_table import read_mapping
from laconic import api
from laconic.cli import classifier_options
from laconic.core.entropy import encode_png
from laconic.core.errors import LaconicError
from laconic.core.reductions import REDUCTIONS, reduction_named, setting_from
from laconic.core.reductions.measures import BYTES
from laconic.core.source import is_image
from laconic.files.datasets import Found

KINDS = ("confident", "minimal")


class Photo(NamedTuple):
    path: str
    label: str
    stem: str  # of its files under --out


@click.command()
@click.argument("paths", metavar="PHOTO...", nargs=-1, required=True, type=click.Path(exists=True))
@click.option("--label", metavar="CLASS", help="The true class.  [default: the name of the photo's folder]")
@click.option("--model", "models", metavar="NAME", multiple=True, default=[api.DEFAULT_CLASSIFIER], show_default=True)
@click.option("--reduction", "reductions", metavar="R", multiple=True, default=REDUCTIONS, show_default=True)
@click.option("--classes", type=click.Path(exists=True, dir_okay=False), help="A class table, for other classes.")
@click.option("--out", metavar="DIR", type=click.Path(file_okay=False, path_type=Path), help="Write the images here.")
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each result instead of a table.")
@classifier_options.add
def command(
    paths: Sequence[str],
    label: str | None,
    models: Sequence[str],
    reductions: Sequence[str],
    classes: str | None,
    out: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Find a classifier's minimal images of photos. A folder stands for all the photos in it.

    NAME is a model of timm (resnet50.a1_in1k), torchvision (torchvision:googlenet) or Hugging Face
    (hf:google/siglip-base-patch16-224), a probe (probe:hf:facebook/dinov2-small), a baseline or a plug-in. R is crop,
    colour, resolution, combined, blur, contrast, noise, patches or a plug-in. --model and --reduction can be repeated.
    """
    # The collector would spend over a second on torch's many objects, as they load and at the exit.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    reductions = list(dict.fromkeys(map(api.reduction_name, reductions)))
    models = list(dict.fromkeys(models))
    classifier_options.check(models, options["train"])
    mapping = read_mapping(classes) if classes else default_mapping()
    photos = _labelled(paths, label, mapping)
    if out:
        out.mkdir(parents=True, exist_ok=True)

    unread: dict[str, str] = {}
    rows = []
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    hidden = not console.is_terminal or (as_json and sys.stdout.isatty())
    try:
        with Progress(*columns, console=console, transient=True, redirect_stdout=False, disable=hidden) as progress:
            bar = progress.add_task("Searching", total=len(photos) * len(models) * len(reductions))
            for model, model_stem in zip(models, _stems(models), strict=True):
                classifier = classifier_options.load(model, mapping, **options)
                for photo, result in _results(photos, classifier, reductions, unread):
                    line = {"photo": photo.path, **result.as_dict()}
                    if out:
                        _write(result, line, out, f"{photo.stem}.{model_stem}")
                    if as_json:
                        click.echo(json.dumps(line))
                    else:
                        rows.append(line | {"path": None})
                    progress.advance(bar)
    finally:
        if rows:  # even if a later model cannot be loaded
            _print_tables(rows)
    if unread:
        raise LaconicError("\n".join([f"{len(unread)} of {len(photos)} photos could not be read.", *unread.values()]))


def _labelled(paths: Sequence[str], label: str | None, mapping: ClassMapping) -> list[Photo]:
    """Every photo's class is settled before any network is loaded."""
    files = list(dict.fromkeys(file for path in paths for file in _files(path)))
    labeller, classes = Labeller(mapping), []
    wholes = [Path(os.path.abspath(file)) for file in files]  # noqa: PTH100 (resolve() would follow a link elsewhere)
    for file, whole in zip(files, wholes, strict=True):
        try:
            classes.append(labeller.class_of(Found("", label) if label else Found(whole.as_posix())))
        except LaconicError as error:
            advice = "The classes are" if label else "Give --label with one of"
            raise LaconicError(f"{file}: {error}. {advice}: {', '.join(mapping.names)}.") from error
    stems = _stems([f"{name}-{whole.stem}" for name, whole in zip(classes, wholes, strict=True)])
    return [Photo(*each) for each in zip(files, classes, stems, strict=True)]


def _files(path: str) -> list[str]:
    if not Path(path).is_dir():
        return [path]
    files = []
    for file in sorted(Path(path).rglob("*")):
        if file.is_file() and not any(part.startswith(".") for part in file.relative_to(path).parts):
            with file.open("rb") as content:
                if is_image(content):
                    files.append(str(file))
    if not files:
        raise LaconicError(f"There is no photo in {path}.")
    return files


def _stems(names: Sequence[str]) -> list[str]:
    """Safe as file names, and different from each other even where letter case does not count."""
    seen: Counter[str] = Counter()
    stems = []
    for name in names:
        stem = re.sub(r"[^\w.-]+", "_", name).encode()[:100].decode(errors="ignore")
        seen[stem.casefold()] += 1
        count = seen[stem.casefold()]
        stems.append(stem if count == 1 else f"{stem}~{count}")
    return stems


def _results(
    photos: Sequence[Photo], classifier: api.LoadedClassifier, reductions: Sequence[str], unread: dict[str, str]
) -> Iterator[tuple[Photo, api.Result]]:
    """A photo that cannot be read is noted in `unread`, and costs the others nothing."""
    searched: deque[Photo] = deque()

    def readable() -> Iterator[tuple[Image.Image, str]]:
        for photo in photos:
            try:
                source = api.reduce(photo.path)
            except LaconicError as error:
                unread[photo.path] = str(error)
            else:
                searched.extend([photo] * len(reductions))
                yield source, photo.label

    for result in api.minimise_many(readable(), classifier, reductions):
        yield searched.popleft(), result


def _write(result: api.Result, line: dict[str, Any], out: Path, stem: str) -> None:
    for kind in KINDS:
        if found := getattr(result, kind):
            file = out / f"{stem}.{result.reduction}.{kind}.png"
            file.write_bytes(encode_png(found.image))
            line[kind]["file"] = str(file)


def _print_tables(lines: Sequence[dict[str, Any]]) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 200  # a file has no edge to wrap at
    for (photo, label, model), group in groupby(lines, itemgetter("photo", "label", "model")):
        rows = list(group)
        console.print(f"{click.format_filename(photo)}: {label}, {model}", style="bold", soft_wrap=True)
        if not rows[0]["minimal"]:
            console.print(" The whole photo is misclassified, so it has no minimal image.\n")
            continue
        numbers = (Column(title, justify="right") for title in ("Pixels", "Bytes", "Ratio", "Score"))
        table = Table("Reduction", "Image", *numbers, Column("Setting", overflow="fold"), box=None)
        for row in rows:
            counts_bytes = BYTES in reduction_named(row["reduction"]).measures
            for kind in KINDS:
                if found := row[kind]:
                    table.add_row(
                        row["reduction"],
                        kind + "*" * found["blank_like"],
                        f"{found['width']}×{found['height']}",
                        f"{found['bytes']:,}" if counts_bytes else "–",
                        f"{found['ratio']:.2%}" if counts_bytes else "–",
                        f"{found['score']:.2f}",
                        str(setting_from(found["setting"])),
                    )
        console.print(table)
        if not rows[0]["confident"]:
            console.print(" The whole photo scores 0.5 or less, so it has no confident image.")
        console.print()
    if any(line[kind] and line[kind]["blank_like"] for line in lines for kind in KINDS):
        console.print("* Blank-like: a blank of the image's mean colour gets the true class too.")
