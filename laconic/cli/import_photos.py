"""`laconic import`: labelled photos into a collection."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from laconic.cli import import_text
from laconic.cli.site import find_user, open_site
from laconic.core.errors import LaconicError

if TYPE_CHECKING:
    from classifiers.mapping import ClassMapping
    from experiments.domain.curation.plans import Plan
    from experiments.models import ClassSet, Collection, Import

IDX_CLASSES = "Numbered classes"


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path), metavar="PATH...")
@click.option("--dry-run", is_flag=True, help="Print how the files would be read, and store nothing.")
@click.option("--collection", metavar="NAME", help="Made if it is new.  [default: the first PATH's name]")
@click.option("--classes", metavar="NAME", help="A new collection's class set.  [default: the site's first]")
@click.option("--new-classes", metavar="NAME", help="Make a class set of this name from the photos' labels.")
@click.option("--subfolder", default="", metavar="FOLDER", help="Take only the photos in it; . takes all.")
@click.option("--skip", default="", metavar="PATTERN", help="Leave out files named like it, such as '*_mask.*'.")
@click.option("--table", default="", metavar="NAME", help="Read only this table, or none.")
@click.option("--file-column", default="", metavar="COLUMN", help="The column that names the photos.")
@click.option("--label-column", default="", metavar="COLUMN", help="The column of the classes, or none.")
@click.option("--folder-level", default="", metavar="LEVEL", help="Which folder names the class: 2, 2-3 or last.")
@click.option("--imagenet-indices/--no-imagenet-indices", default=None, help="Numbers are the networks' 0 to 999.")
@click.option("--label", default="", metavar="CLASS", help="The class of every photo that no table labels.")
@click.option("--map", "maps", multiple=True, metavar="LABEL=CLASS", help="A label's class. LABEL= leaves it out.")
@click.option("--accept-members", multiple=True, metavar="CLASS", help="Give a new class its guessed members.")
@click.option("--overwrite", is_flag=True, help="Let tables replace the credits and attributes that photos have.")
@click.option("--per-class", type=click.IntRange(1, 10**9), metavar="N", help="Draw N photos a class, not all.")
@click.option("--seed", type=click.IntRange(0, 10**9), default=1, metavar="N", help="Of the draw.  [default: 1]")
@click.option("--owner", metavar="USER", help="Keep a new collection to this researcher.  [default: shared]")
@click.option(
    "--report",
    type=click.Path(dir_okay=False, writable=True, allow_dash=True, path_type=Path),
    help="Write what became of each file, as CSV.",
)
def command(
    paths: tuple[Path, ...],
    dry_run: bool,
    collection: str | None,
    classes: str | None,
    new_classes: str | None,
    maps: tuple[str, ...],
    accept_members: tuple[str, ...],
    per_class: int | None,
    seed: int,
    owner: str | None,
    report: Path | None,
    **reading: Any,
) -> None:
    """Import labelled photos into a collection.

    \b
    Each PATH is a folder, a zip or tar archive, or a file. Labels come from:
      - folders named by class or by wnid
      - a table (CSV, TSV, .xlsx or metadata.jsonl) with the columns file and label; its other columns are kept
      - Kaggle's LOC_val_solution.csv, or ILSVRC2012's devkit
      - the labels file beside an IDX images file, as in MNIST

    It prints how it reads them. If they can be read in two ways, it stops and names the option that settles it.
    A picture is stored once, so run the command again to resume it.
    """
    if classes and new_classes:
        raise click.UsageError("Give --classes or --new-classes, not both.")
    if accept_members and not new_classes:
        raise click.UsageError("--accept-members goes with --new-classes.")
    if not all("=" in pair for pair in maps):
        raise click.UsageError("--map takes LABEL=CLASS, such as --map puppy=dog.")
    if report and str(report) != "-":
        _check_report(report)
    open_site()
    from experiments.domain.curation import plan_summaries, plans
    from experiments.domain.curation.collections import delete_collection
    from experiments.domain.design.starter import load_starter
    from experiments.models import Collection, Import
    from laconic.files.datasets import Choices, on_disk, with_idx_labels

    source = paths[0].resolve().name.encode(errors="replace").decode()
    name, new_classes = _name(collection or source), new_classes and _name(new_classes)
    classes_for = {label.strip(): to.strip() for label, _, to in (pair.rpartition("=") for pair in maps)}
    choices = Choices(classes_for=classes_for, accepted_members=list(accept_members), **reading)
    if not dry_run:
        load_starter()  # a new site has no classes until then
    target = Collection.objects.filter(name__iexact=name).first()
    user = find_user(owner)
    class_set, mapping = _classes(target, classes, new_classes)
    listing = plans.read_for(on_disk(with_idx_labels(paths)), choices, mapping)
    if listing.is_idx and not (target or classes or new_classes):
        class_set, mapping = _classes(None, None, new_classes := IDX_CLASSES)
    plan = plans.make_plan(listing, choices, mapping, may_add_members=bool(new_classes))
    import_text.print_plan(plan_summaries.summary(plan), is_whole=dry_run or bool(plan.obstacle), per_class=per_class)
    if plan.obstacle:
        raise LaconicError(import_text.what_to_do(plan, is_new=target is None))
    if dry_run:
        click.echo("Nothing was stored. To follow this plan, leave out --dry-run.")
        return
    is_new, target = not target, target or _new_collection(name, class_set, new_classes, user)
    photo_import = Import.objects.create(
        collection=target, source=source, label=choices.label[:60], per_class=per_class, seed=seed
    )
    try:
        _import(photo_import, plan, report)
    except LaconicError:
        if is_new and not target.photos.exists():
            delete_collection(target)
        raise
    report_path = f"/imports/{photo_import.pk}/"
    click.echo(f"“{target}” has {target.photos.count():,} photos. The whole report is on the site at {report_path}")


def _import(photo_import: "Import", plan: "Plan", report: Path | None) -> None:
    from experiments.domain.curation.import_reports import IN_COLLECTION, report_csv
    from experiments.domain.curation.importing import import_photos

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Importing", total=None)
        import_photos(photo_import, plan, lambda done, total: bar.update(task, completed=done, total=total))
    import_text.print_report(photo_import)
    if report:
        with click.open_file(report, "wb") as file:
            file.writelines(report_csv(photo_import))
    if not photo_import.lines.filter(outcome__in=IN_COLLECTION).exists():
        raise LaconicError("No photo came in.")


def _check_report(path: Path) -> None:
    """It may replace an earlier report, and nothing else: a slip could name the table of labels."""
    if not path.parent.is_dir():
        raise LaconicError(f"There is no folder {path.parent}.")
    if path.is_file() and path.stat().st_size:
        with path.open("rb") as file:
            if b"file,outcome,class,detail" not in file.read(40):
                raise LaconicError(f"--report would replace {path}, which is not a report. Choose another name.")


def _name(text: str) -> str:
    if not 0 < len(name := text.strip()) <= 100:
        raise LaconicError(f"A name has from 1 to 100 characters: “{text}” will not do.")
    return name


def _classes(
    collection: "Collection | None", name: str | None, new_name: str | None
) -> tuple["ClassSet | None", "ClassMapping"]:
    """The set that the photos are to join, or None if it is yet to be made, and its classes."""
    from classifiers.mapping import ClassMapping, default_mapping
    from experiments.domain.curation.classes import latest_sets
    from experiments.models import ClassSet

    if collection:
        if (wanted := name or new_name) and wanted.lower() != collection.class_set.name.lower():
            raise LaconicError(
                f"“{collection}” has the classes “{collection.class_set.name}”. Name another --collection."
            )
        return collection.class_set, collection.class_set.mapping()
    first = ClassSet.objects.order_by("pk").first()
    if class_set := latest_sets().filter(name__iexact=new_name or name or (first.name if first else "")).first():
        return class_set, class_set.mapping()  # a second import finds its new classes made
    if new_name:
        return None, ClassMapping((), ())
    if not first:  # a dry run on a new site
        return None, default_mapping()
    known = ", ".join(f"“{known.name}”" for known in latest_sets())
    raise LaconicError(f"There is no class set “{name}”, only {known}. To make it from the labels, use --new-classes.")


def _new_collection(name: str, class_set: "ClassSet | None", new_classes: str | None, owner: Any) -> "Collection":
    from experiments.domain.curation.classes import create_set
    from experiments.domain.curation.collections import save_collection
    from experiments.models import Collection

    class_set = class_set or create_set(new_classes or name, owner, None)
    save_collection(collection := Collection(name=name, class_set=class_set, owner=owner or class_set.owner))
    return collection
