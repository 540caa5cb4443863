import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import click

from laconic.bundle.codebook import TABLES
from laconic.cli.output import private_output, refuse_to_overwrite
from laconic.cli.site import find_study, open_site
from laconic.core.errors import LaconicError
from laconic.files.zips import LOST_FILES

if TYPE_CHECKING:
    from experiments.models import Study


@click.command()
@click.argument("slug", metavar="STUDY")
@click.option("--table", type=click.Choice(list(TABLES), case_sensitive=False), help="Write only this table, as CSV.")
@click.option("--images/--no-images", default=True, help="Whether the bundle holds the photos and minimal images.")
@click.option(
    "-o",
    "--out",
    type=click.Path(allow_dash=True, path_type=Path),
    default=".",
    help="A file, a folder that exists, or - for standard output.  [default: this folder]",
)
def command(slug: str, table: str | None, images: bool, out: Path) -> None:
    """Write the data of STUDY as one bundle: its tables, images, protocol, codebook and checksums.

    STUDY is the name in the study's address, as in /studies/STUDY/. People can go on playing."""
    open_site()
    study = find_study(slug)
    from experiments.domain.results.completeness import ask_and_list_gaps

    gaps = ask_and_list_gaps(study)
    if table:
        _export_table(study, table, out)
    else:
        _export_bundle(study, images, out)
    for gap in gaps:
        click.echo(f"Unfinished: {gap}", err=True)
    if gaps:
        click.echo(f"A worker does the rest, and `laconic results {study.slug}` all of it but the searches.", err=True)


def _export_bundle(study: "Study", with_images: bool, out: Path) -> None:
    from experiments.domain.results.export.bundle import bundle_chunks, bundle_file_name

    if out.suffix.lower() == ".csv":
        raise LaconicError("A bundle is a zip. For a CSV file, choose a table with --table.")
    path = out / bundle_file_name(study, with_images) if out.is_dir() else out
    with private_output(path) as file:
        file.writelines(bundle_chunks(study, with_images))
    click.echo(f"Wrote {path}.", err=True)
    if path.is_file() and zipfile.Path(path, LOST_FILES).exists():
        raise LaconicError(f"The photo store lacks some of its files. {LOST_FILES} in the bundle lists them.")


def _export_table(study: "Study", name: str, out: Path) -> None:
    from experiments.domain.results.export.tables import table_file_name, tables_of, write_table

    if not (table := tables_of(study).get(name)):
        tests = ", ".join(study.cross_tests.values_list("slug", flat=True)) or "none yet"
        raise LaconicError(
            f"Only a cross-test or fixed-level study has {name}. The cross-tests of {study.slug}: {tests}."
        )
    if out.is_dir():  # the file's name waits for its row count
        with TemporaryDirectory(dir=out, prefix=".") as folder:
            with private_output(draft := Path(folder, name)) as file:
                rows = write_table(study, table, file)
            refuse_to_overwrite(out := out / table_file_name(study, table, rows))
            draft.rename(out)
    else:
        with private_output(out) as file:
            rows = write_table(study, table, file)
    click.echo(f"Wrote {rows:,} rows to {out}.", err=True)
