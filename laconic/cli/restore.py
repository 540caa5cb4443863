import shutil
import tempfile
from typing import IO

import click

from laconic.cli.site import open_site


@click.command()
@click.argument("file", type=click.File("rb"))
def command(file: IO[bytes]) -> None:
    """Fill an empty site from the backup FILE, or with - from standard input.

    The backup may come from another kind of database or photo store, and from an earlier version."""
    open_site(migrate=False)
    from experiments.domain.ops.restore import restore_backup

    with tempfile.TemporaryFile() as copy:
        if not file.seekable():  # a zip is read from its end
            shutil.copyfileobj(file, copy)
            file = copy
        contents = restore_backup(file)
    click.echo(f"Restored {contents.rows:,} rows and {contents.files:,} files.")
