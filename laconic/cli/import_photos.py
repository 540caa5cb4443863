"""`laconic import`: labelled photos into a collection."""

from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import click
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from laconic.cli.site import open_site
from laconic.core.errors import LaconicError

if TYPE_CHECKING:
    from experiments.models import ClassSet, Collection, Import
    from laconic.files.datasets import Listing

PROBLEMS_SHOWN = 20  # of each kind
IDX_CLASSES = "Numbered classes"


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path), metavar="PATH...")
@click.option("--collection", metavar="NAME", help="Made if it is new.  [default: the first PATH's name]")
@click.option("--classes", metavar="NAME", help="A new collection's class set.  [default: the site's first]")
@click.option("--new-classes", metavar="NAME", help="Make a class set of this name from the photos' labels.")
@click.option("--label", default="", metavar="CLASS", help="The class of every photo that no table labels.")
@click.option("--per-class", type=click.IntRange(1, 10**9), metavar="N", help="Draw N photos a class, not all.")
@click.option("--seed", type=click.IntRange(0, 10**9), default=1, metavar="N", help="Of the draw.  [default: 1]")
@click.option("--owner", metavar="USER", help="Keep a new collection to this researcher.  [default: shared]")
@click.option("--report", type=click.File("wb", lazy=False), help="Write what became of each file, as CSV.")
def command(
    paths: tuple[Path, ...],
    collection: str | None,
    classes: str | None,
    new_classes: str | None,
    label: str,
    per_class: int | None,
    seed: int,
    owner: str | None,
    report: IO[bytes] | None,
) -> None:
    """Import labelled photos into a collection.

    \b
    Each PATH is a folder, a zip or tar archive, or a file. Labels come from:
      - folders named by class or by wnid
      - a CSV or TSV table with the columns file and label, and perhaps author, licence and url
      - Kaggle's LOC_val_solution.csv, or ILSVRC2012's devkit
      - the labels file beside an IDX images file, as in MNIST

    A picture is stored once, so photo_import the command again to resume it.
    """
    if classes and new_classes:
        raise click.UsageError("Give --classes or --new-classes, not both.")
    open_site()
    from experiments.domain.curation.collections import delete_collection
    from experiments.domain.curation.import_reports import IN_COLLECTION, report_csv
    from experiments.domain.curation.importing import import_photos
    from experiments.models import Collection, Import
    from laconic.files.datasets import find_photos, on_disk, with_idx_labels

    source = paths[0].resolve().name
    name = _name(collection or source)
    is_new = not Collection.objects.filter(name__iexact=name).exists()
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Importing", total=None)
        listing = find_photos(on_disk(with_idx_labels(paths)))
        target = _collection(name, classes, new_classes and _name(new_classes), owner, listing)
        photo_import = Import.objects.create(
            collection=target, source=source, label=label[:60], per_class=per_class, seed=seed
        )
        try:
            import_photos(photo_import, listing, lambda done, total: bar.update(task, completed=done, total=total))
            bar.stop()
            _print_report(photo_import)
            if report:
                report.writelines(report_csv(photo_import))
            if not photo_import.lines.filter(outcome__in=IN_COLLECTION).exists():
                raise LaconicError("No photo came in. If the labels are of other classes, add --new-classes NAME.")
        except LaconicError:
            if is_new and not target.photos.exists():
                delete_collection(target)
            raise
    report_path = f"/imports/{photo_import.pk}/"
    click.echo(f"“{target}” has {target.photos.count():,} photos. The whole report is on the site at {report_path}")


def _name(text: str) -> str:
    if not 0 < len(name := text.strip()) <= 100:
        raise LaconicError(f"A name has from 1 to 100 characters: “{text}” will not do.")
    return name


def _collection(
    name: str, classes: str | None, new_classes: str | None, owner: str | None, listing: "Listing"
) -> "Collection":
    from django.contrib.auth.models import User

    from experiments.domain.curation.collections import save_collection
    from experiments.domain.design.starter import load_starter
    from experiments.models import Collection

    if collection := Collection.objects.filter(name__iexact=name).first():
        if (wanted := classes or new_classes) and wanted.lower() != collection.class_set.name.lower():
            raise LaconicError(f"“{name}” has the classes “{collection.class_set.name}”. Name another --collection.")
        return collection
    user = User.objects.filter(username=owner).first() if owner else None
    if owner and not user:
        raise LaconicError(f"There is no user “{owner}”.")
    load_starter()  # a new site has no classes until then
    if listing.is_idx and not classes:
        new_classes = new_classes or IDX_CLASSES
    class_set = _class_set(classes, new_classes, user)
    collection = Collection(name=name, class_set=class_set, owner=user or class_set.owner)
    save_collection(collection)
    return collection


def _class_set(name: str | None, new_name: str | None, owner: Any) -> "ClassSet":
    from experiments.domain.curation.classes import create_set, latest_sets
    from experiments.models import ClassSet

    sets = latest_sets()
    if new_name:  # which a second import finds made
        return sets.filter(name__iexact=new_name).first() or create_set(new_name, owner, None)
    name = name or ClassSet.objects.order_by("pk")[0].name
    if class_set := sets.filter(name__iexact=name).first():
        return class_set
    known = ", ".join(f"“{known.name}”" for known in sets)
    raise LaconicError(f"There is no class set “{name}”, only {known}. To make it from the labels, use --new-classes.")


def _print_report(photo_import: "Import") -> None:
    from experiments.domain.curation.import_reports import IN_COLLECTION, shortfall, totals

    for outcome, title, files in totals(photo_import):
        click.echo(f"{title}: {files:,}")
        if outcome not in IN_COLLECTION:
            for line in photo_import.lines.filter(outcome=outcome).order_by("pk")[:PROBLEMS_SHOWN]:
                # A file's name may hold a terminal's control characters.
                click.echo("".join(c if c.isprintable() else "?" for c in f"  {line.name}: {line.detail}"))
            if files > PROBLEMS_SHOWN:
                click.echo(f"  and {files - PROBLEMS_SHOWN:,} more, which --report lists")
    if photo_import.not_drawn:
        click.echo(f"Not drawn: {photo_import.not_drawn:,}")
    if short := shortfall(photo_import):
        click.echo(short)
