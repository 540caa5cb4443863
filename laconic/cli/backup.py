from pathlib import Path

import click

from laconic.cli.output import private_output
from laconic.cli.site import open_site
from laconic.core.errors import LaconicError


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
def command(file: Path) -> None:
    """Write everything that the site holds to FILE, a zip, or with - to standard output. People can go on playing.

    It holds participants' data and researchers' password hashes: keep it private."""
    open_site(migrate=False)
    from experiments.domain.ops.backup import write_backup

    with private_output(file) as output:
        contents = write_backup(output)
    click.echo(f"Backed up {contents.rows:,} rows and {contents.files:,} files.", err=True)
    if contents.missing_photos:
        raise LaconicError(
            f"The backup lacks {contents.missing_photos:,} photos that are not in the photo store. "
            "Check LACONIC_DATA_DIR and LACONIC_BUCKET. If photos were being deleted just now, back up again."
        )
