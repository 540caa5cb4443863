import click

from laconic.cli.site import open_site
from laconic.core.errors import LaconicError


@click.command()
@click.option("--yes", is_flag=True, help="Do not ask before deleting files.")
def command(yes: bool) -> None:
    """Clear deleted data off the disk now. Players wait while it runs.

    It deletes stored pictures, fitted classifiers and challenges that nothing uses, and rewrites the database without
    its deleted rows."""
    open_site()
    from experiments.domain.base import leftovers, pictures, wiping

    strays, files = pictures.strays(), leftovers.strays()
    if strays or files:
        question = f"Nothing on this site uses {len(strays) + len(files):,} of the stored files. Delete them for good?"
        if not yes:
            click.confirm(question, abort=True)
        pictures.remove_unused(strays)
        leftovers.remove_unused(files)
    if not wiping.wipe(rewrite=True):
        raise LaconicError("The database is in use, perhaps by an export or a backup. Try again when that has ended.")
    waiting = len(set(files) & set(leftovers.strays()))
    click.echo(f"Deleted {len(strays):,} pictures and {len(files) - waiting:,} other files, and rewrote the database.")
    if waiting:
        click.echo(f"A running job may be about to use {waiting:,} more. A worker deletes them afterwards if not.")
