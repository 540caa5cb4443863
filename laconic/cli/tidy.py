import click

from laconic.cli.site import open_site
from laconic.core.errors import LaconicError


@click.command()
@click.option("--yes", is_flag=True, help="Do not ask before deleting pictures.")
def command(yes: bool) -> None:
    """Clear deleted data off the disk now. Players wait while it runs.

    It deletes stored pictures that no photo uses, and rewrites the database without its deleted rows."""
    open_site()
    from experiments.domain.base import pictures, wiping

    if strays := pictures.strays():
        question = f"No photo of this site uses {len(strays):,} of the stored pictures. Delete them for good?"
        if not yes:
            click.confirm(question, abort=True)
        pictures.remove_unused(strays)
    if not wiping.wipe(rewrite=True):
        raise LaconicError("The database is in use, perhaps by an export or a backup. Try again when that has ended.")
    click.echo(f"Deleted {len(strays):,} pictures, and rewrote the database.")
