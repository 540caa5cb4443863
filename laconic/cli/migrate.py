import click

from laconic.cli.site import open_site


@click.command()
def command() -> None:
    """Bring a server's database up to date, and give a new site its starter study. `serve` does this by itself."""
    open_site()
    from experiments.checks import refuse_unsafe_settings
    from experiments.domain.design.starter import load_starter

    refuse_unsafe_settings()
    load_starter()
    click.echo("The database is up to date.")
