import sys

import click

from laconic.cli.site import open_site


@click.command()
def command() -> None:
    """Check that this machine reaches the database, Redis and the photo store. Fails if it does not."""
    open_site(migrate=False)
    from experiments.domain.ops.health import NEEDED_TO_PLAY, OK, check_health

    parts = check_health()
    for name, state in parts.items():
        click.echo(f"{name:10}{state}")
    sys.exit(any(parts.get(name, OK) != OK for name in (*NEEDED_TO_PLAY, "redis")))
